package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/internal/agent/skills"
	"github.com/hermesgateway/hermes-gateway/internal/footnote"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/toolargs"
)

const (
	maxResult = 16 << 10 // bytes of one result that reach the model
	pageSize  = 12 << 10 // bytes of a long text that one call shows
)

// text is a required string.
func text(name, description string) toolargs.Param {
	return toolargs.Param{Name: name, Type: toolargs.String, Description: description, Required: true}
}

func choice(name string, values ...string) toolargs.Param {
	return toolargs.Choice(name, values...).Needed()
}

func optional(p toolargs.Param) toolargs.Param {
	p.Required = false
	return p
}

var offsetArg = toolargs.Param{Name: "offset", Type: toolargs.Integer, Description: "to read on"}

func object(params ...toolargs.Param) json.RawMessage { return toolargs.Params(params).Schema() }

// marshal encodes a value whose type cannot fail to encode.
func marshal[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// typed makes a Run of a function that takes its arguments as a struct and returns text.
func typed[A any](run func(context.Context, Call, A) (string, error)) func(context.Context, Call) (Result, error) {
	return func(ctx context.Context, call Call) (Result, error) {
		var args A
		err := json.Unmarshal(call.Args, &args)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return Result{}, fmt.Errorf("%s: want %s, not %s", wrong.Field, wrong.Type.Kind(), wrong.Value)
		}
		if err != nil {
			return Result{}, fmt.Errorf("read the arguments: %w", err)
		}
		text, err := run(ctx, call, args)
		return Result{Text: text}, err
	}
}

// page returns one page of a long text, and says how to get the next.
// A manifest's next step, which cannot ask for more, gets all the rest.
func (b *Box) page(ctx context.Context, source notice.Text, text string, offset int) (string, error) {
	text = b.cfg.Redact(text) // Secrets are masked first, since a page's edge could cut one in two.
	if offset < 0 || offset > len(text) {
		return "", fmt.Errorf("offset %d is outside the text, which has %d bytes", offset, len(text))
	}
	start, end := runeStart(text, offset), runeStart(text, offset+pageSize)
	if skills.Piped(ctx) {
		end = len(text)
	}
	footnote.Shown(ctx, source, start, end, len(text))
	if end == len(text) {
		return text[start:], nil
	}
	return fmt.Sprintf("%s\n[%d more bytes: call again with offset %d]", text[start:end], len(text)-end, end), nil
}

// cutWithNote cuts text to about size bytes, and says so.
func cutWithNote(text string, size int) string {
	if len(text) <= size {
		return text
	}
	end := runeStart(text, size)
	return fmt.Sprintf("%s\n[%d more bytes are not shown]", text[:end], len(text)-end)
}

// runeStart returns the last place at or before i where text can be cut.
func runeStart[T string | []byte](text T, i int) int {
	if i >= len(text) {
		return len(text)
	}
	for back := 1; back < utf8.UTFMax && i > 0 && !utf8.RuneStart(text[i]); back++ {
		i--
	}
	return i
}
