package device

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// maxTyped keeps the text short enough for an owner to read in a question.
const maxTyped = 2000

// pressing is a key press.
func (c *call) pressing(key phone.Key) action {
	return action{
		op:   access.Op{Tool: "ui.press", Summary: "press " + string(key)},
		done: "Pressed " + string(key) + ".",
		do:   func(ctx context.Context) error { return c.phone.Press(ctx, key) },
		judge: func(now *snapshot) verdict {
			if key != phone.KeyEnter && key != phone.KeyDelete {
				return verdict{}
			}
			return c.judgeKeys(now, "", key == phone.KeyEnter)
		},
	}
}

func press(ctx context.Context, c *call, args struct{ Key phone.Key }) (*outcome, error) {
	a := c.pressing(args.Key)
	if args.Key == phone.KeyBack {
		c.needsNoElements()
	}
	volume := args.Key == phone.KeyVolumeUp || args.Key == phone.KeyVolumeDown
	if args.Key != phone.KeyHome && !volume {
		now, err := c.look(ctx, tierAct)
		if err != nil {
			return nil, err
		}
		return c.act(ctx, now, a)
	}
	// These keys go to the system, so they need no leave for the app in front.
	if err := c.hold(ctx); err != nil {
		return nil, err
	}
	if err := c.actOnApp(ctx, c.launcher(), a); err != nil || volume {
		return &outcome{text: a.done}, err
	}
	return c.resultScreen(ctx, a.done)
}

// typing adds text to the focused field, or with replace puts it in place of what is there.
func (c *call) typing(now *snapshot, text string, replace bool) action {
	field := now.Tree.Focused()
	what := fmt.Sprintf("%.200q", text)
	if looksSecret(field, text) || now.hasPassword() && strings.Contains(text, "\n") {
		c.keepSecret(text)
		what = fmt.Sprintf("%s (%d characters)", masked, utf8.RuneCountInString(text))
	}
	c.audited = what
	return action{
		op:     access.Op{Tool: "ui.input_text", Summary: "type " + what},
		done:   "Typed the text.",
		target: now.Of(field),
		judge:  func(now *snapshot) verdict { return c.judgeKeys(now, text, strings.Contains(text, "\n")) },
		do: func(ctx context.Context) error {
			if replace {
				held := maxTyped
				if field != nil {
					held = utf8.RuneCountInString(field.Text)
				}
				if err := c.phone.Clear(ctx, held); err != nil {
					return err
				}
				c.typed = ""
			}
			if text == "" {
				return nil
			}
			err := c.phone.Type(ctx, text)
			if err == nil {
				c.typed += text[strings.LastIndexByte(text, '\n')+1:]
			} else if replace {
				return phone.Unknown(err)
			}
			return err
		},
	}
}

type typeArgs struct {
	Text  string
	Clear bool
}

func checkTyped(text string, replace bool) error {
	switch {
	case text == "" && !replace:
		return errors.New("text is empty")
	case utf8.RuneCountInString(text) > maxTyped:
		return fmt.Errorf("text is longer than %d characters: type it in parts", maxTyped)
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }):
		return errors.New("text holds a tab or another control character, which would act as a key: use ui.press")
	}
	return nil
}

func inputText(ctx context.Context, c *call, args typeArgs) (*outcome, error) {
	text := strings.ReplaceAll(args.Text, "\r\n", "\n")
	if err := checkTyped(text, args.Clear); err != nil {
		return nil, err
	}
	now, err := c.look(ctx, tierAct)
	if err != nil {
		return nil, err
	}
	if why, lacks := c.status.Missing[phone.CanUnicode]; lacks && args.Clear && strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return nil, fmt.Errorf("not done: %s", why) // before the field is emptied for nothing
	}
	hasField := slices.ContainsFunc(now.Elements, func(e *screen.Element) bool { return e.Role == screen.Field })
	if now.Tree.Focused() == nil && hasField {
		return nil, refuseOn(now, "not done: no text field has the focus. Tap one first")
	}
	if seen := c.view.seen; seen != nil && seen.app() != now.app() {
		return nil, &screenError{errChanged, now}
	}
	return c.typeInto(ctx, now, text, args.Clear)
}

// typeInto types into the focused field, and looks at what became of it.
func (c *call) typeInto(ctx context.Context, now *snapshot, text string, replace bool) (*outcome, error) {
	out, err := c.act(ctx, now, c.typing(now, text, replace))
	if err != nil || strings.Contains(text, "\n") {
		return out, err
	}
	was, is := now.Tree.Focused(), out.after.Tree.Focused()
	if text != "" {
		c.placeholders.Forget(is)
	}
	if !replace {
		c.placeholders.Learn(was, is, text)
	}
	readBack(out, was, text, replace)
	return out, nil
}

// readBack checks that the text arrived: keyboards drop and reorder letters without a word.
func readBack(out *outcome, was *screen.Node, text string, replaced bool) {
	field := out.after.Tree.Focused()
	if field == nil || was == nil || field.ID != was.ID {
		out.text += " The field could not be read back: check the screen."
		return
	}
	// Fields group the digits of phone and card numbers as they please.
	bare := strings.NewReplacer(" ", "", "-", "", "(", "", ")", "").Replace
	arrived := strings.Contains(bare(screen.Fold(field.Text)), bare(screen.Fold(text)))
	if !arrived || !replaced && field.Text == was.Text && bare(screen.Fold(field.Text)) != bare(screen.Fold(text)) {
		out.text, out.failed = "The text was sent to the phone, but the field does not hold it: see the screen. To try again, use clear.", true
	}
}
