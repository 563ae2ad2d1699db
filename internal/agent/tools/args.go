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
)

const (
	maxResult = 16 << 10 // bytes of one result that reach the model
	pageSize  = 12 << 10 // bytes of a long text that one call shows
)

// An arg is one property of a tool's schema.
type arg struct {
	name     string
	optional bool

	Type        string   `json:"type"`
	Description string   `json:"description,omitempty"`
	Enum        []string `json:"enum,omitempty"`
}

func text(name, description string) arg {
	return arg{name: name, Type: "string", Description: description}
}

func choice(name string, values ...string) arg { return arg{name: name, Type: "string", Enum: values} }

func optional(a arg) arg {
	a.optional = true
	return a
}

var offsetArg = arg{name: "offset", optional: true, Type: "integer", Description: "to read on"}

type objectSchema struct {
	Type       string         `json:"type"`
	Properties map[string]arg `json:"properties"`
	Required   []string       `json:"required,omitempty"`
}

func object(args ...arg) json.RawMessage {
	schema := objectSchema{Type: "object", Properties: map[string]arg{}}
	for _, a := range args {
		schema.Properties[a.name] = a
		if !a.optional {
			schema.Required = append(schema.Required, a.name)
		}
	}
	return marshal(schema)
}

// marshal encodes a value whose type cannot fail to encode.
func marshal[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// checkRequired refuses a call that lacks an argument which its schema requires.
func checkRequired(schema, args json.RawMessage) error {
	var given map[string]json.RawMessage
	if json.Unmarshal(args, &given) != nil {
		return errors.New("the arguments must be a JSON object")
	}
	var s struct{ Required []string }
	_ = json.Unmarshal(schema, &s) // a plugin with an odd schema checks for itself
	for _, name := range s.Required {
		if given[name] == nil || string(given[name]) == "null" {
			return fmt.Errorf("%s is required", name)
		}
	}
	return nil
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

// window returns one page of a long text, and says how to get the next.
// A manifest's next step, which cannot ask for more, gets all the rest.
func (b *Box) window(ctx context.Context, source notice.Text, text string, offset int) (string, error) {
	text = b.cfg.Redact(text) // before a page's edge can cut a secret in two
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

// clip cuts text to about size bytes, and says so.
func clip(text string, size int) string {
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
