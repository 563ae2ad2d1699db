package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone/apps"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// drafting reports whether what the task typed is still in a field, waiting to be sent.
func drafting(now *Screen) bool {
	return slices.ContainsFunc(now.Elements, func(e *screen.Element) bool {
		return e.Role == screen.Field && !isSearch(e.Node) && typedInto(now, e.Node)
	})
}

func typedInto(now *Screen, field *phone.Node) bool {
	text := field.Content()
	return now.Typed != "" && text != "" && (strings.Contains(text, now.Typed) || strings.HasSuffix(now.Typed, text))
}

// askTarget words the question for a target that sends, deletes or confirms.
func askTarget(now *Screen, r Risk, label string, deed notice.Text, hit *screen.Element) Verdict {
	v := Verdict{
		Question: notice.AskDeedIn(Named(now.App()), deed),
		Target:   now.App() + ": " + label,
		Sends:    r == Sends,
	}
	if draft := draft(now, ""); !draft.IsZero() && (r == Sends || r == Confirms && drafting(now)) {
		v.Question = notice.Join("\n", v.Question, draft)
	} else if words := surroundings(now, hit, label); words != "" {
		v.Question = notice.Join("\n", v.Question, notice.ScreenSays(words))
	}
	return v
}

// draft tells the owner what a send would send once adding has been typed: what
// the fields hold, or failing that what the task has typed. A text that may be
// only a placeholder is shown apart.
func draft(now *Screen, adding string) notice.Text {
	var held, doubtful []string
	for _, e := range now.Elements {
		switch {
		case e.Role != screen.Field || e.Node.Content() == "":
		case e.Node.Hint != "" || typedInto(now, e.Node):
			held = append(held, e.Node.Text)
		default:
			doubtful = append(doubtful, e.Node.Text)
		}
	}
	var lines []notice.Text
	if text := cmp.Or(strings.Join(held, " | "), now.Typed) + adding; text != "" {
		lines = append(lines, notice.WouldSend(text))
	}
	if len(doubtful) > 0 {
		lines = append(lines, notice.FieldShows(strings.Join(doubtful, " | ")))
	}
	return notice.Join("\n", lines...)
}

// surroundings tells the owner what an OK or a Delete is about: the dialog's
// words, or those of the target's row.
func surroundings(now *Screen, hit *screen.Element, label string) string {
	const maxRunes = 200
	dialog := len(now.Texts()) <= maxDialogLabels
	var words []string
	for _, e := range now.Elements {
		level := hit != nil && !e.Panel && e.Box.Min.Y < hit.Box.Max.Y && hit.Box.Min.Y < e.Box.Max.Y
		if level || dialog && e.Role == screen.Text {
			words = append(words, e.Labels...)
		}
	}
	text := []rune(strings.Join(slices.DeleteFunc(words, func(s string) bool { return s == label }), " | "))
	return string(text[:min(len(text), maxRunes)])
}

func askBlind(now *Screen, deed notice.Text) Verdict {
	return Verdict{
		Blind:    true,
		Page:     now.App() + "/" + now.Front.Name,
		Question: notice.Join("\n", notice.AskDeedIn(Named(now.App()), deed), notice.Join(" ", notice.BlindWarning, notice.BlindAlways)),
	}
}

// Named is an app as the owner is told of it.
func Named(pkg string) notice.App {
	en, zh := apps.Name(pkg)
	name := notice.Text{EN: screen.Clean(en), ZH: screen.Clean(zh)}
	return notice.App{Name: name, Package: screen.Clean(pkg), Copy: pkg != phone.PackageOf(pkg)}
}
