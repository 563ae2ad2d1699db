package gate

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone/apps"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// drafting reports whether what the task typed is still in a field, waiting to be sent.
func drafting(now *Screen) bool {
	var holders []*phone.Node
	for _, e := range now.Elements {
		if e.Role == screen.Field && typedInto(now, e.Node) {
			holders = append(holders, e.Node)
		}
	}
	// A page has two search boxes at most, as for the ends of a route.
	return len(holders) > 2 || slices.ContainsFunc(holders, func(field *phone.Node) bool { return !isSearch(now, field) })
}

func typedInto(now *Screen, field *phone.Node) bool {
	text := field.Content()
	return now.Typed != "" && text != "" && (strings.Contains(text, now.Typed) || strings.HasSuffix(now.Typed, text))
}

// askAbout words the question for a deed in the screen's app, with a line for each detail.
func askAbout(now *Screen, deed notice.Text, details ...notice.Text) Verdict {
	deed = notice.DeedIn(Named(now.App()), deed)
	return Verdict{Deed: deed, Question: notice.Join("\n", notice.AskDeed(deed), notice.Join("\n", details...))}
}

// targetKinds tell apart the things that one label can do, so that a grant for a plain "OK" holds for no "OK" that deletes.
var targetKinds = map[Risk]string{
	Consents: " (consents)", Installs: " (installs)", Deletes: " (deletes)", Sends: " (sends)", MaybePays: " (may pay)",
}

// askTarget words the question for a target that sends, deletes or confirms.
func askTarget(now *Screen, r Risk, label string, deed notice.Text, hit *screen.Element) Verdict {
	var details notice.Text
	if draft := draft(now, ""); !draft.IsZero() && (r == Sends || r != Deletes && drafting(now)) {
		details = draft
	} else if words := surroundings(now, hit, label); words != "" {
		details = notice.ScreenSays(words)
	}
	always := map[Risk]string{Likes: "liking", Follows: "following"}[r]
	warning := map[Risk]notice.Text{
		Likes: notice.AlwaysLiking, Follows: notice.AlwaysFollowing, Unreadable: notice.CannotRead, MaybePays: notice.MayBePayment,
	}[r]
	v := askAbout(now, deed, details, warning)
	v.Target, v.Sends, v.risk = now.App()+": "+label, r == Sends, r
	if always != "" {
		v.Always = now.App() + " " + always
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
	if len(lines) > 0 {
		lines = append(lines, notice.SendsTo(title(now)))
	}
	return notice.Join("\n", lines...)
}

// title returns the first words that are written in the bar at the top of the
// page, where a conversation names whom it is with. An icon's name is not written,
// and a short number is a badge.
func title(now *Screen) string {
	window := now.Tree.Bounds()
	var best *phone.Node
	for n := range now.Tree.All() {
		text := screen.Clean(n.Text)
		isBadge := len(text) <= 3 && strings.Trim(text, "0123456789+") == ""
		if isBadge || n.Editable || n.Password || n.Bounds.Empty() || !inTopBar(now, n) || isBarButton(n, window) {
			continue
		}
		if best == nil || n.Bounds.Max.Y <= screen.Centre(best.Bounds).Y {
			best = n
		}
	}
	if best == nil {
		return ""
	}
	return fmt.Sprintf("%.80s", screen.Clean(best.Text))
}

// isBarButton reports a word such as Back or Cancel at either end of the bar.
func isBarButton(n *phone.Node, window image.Rectangle) bool {
	edge := window.Dx() / 5
	return n.Clickable && (n.Bounds.Max.X < window.Min.X+edge || n.Bounds.Min.X > window.Max.X-edge)
}

// surroundings tells the owner what an OK or a Delete is about: the dialog's
// words, or those of the target's row.
func surroundings(now *Screen, hit *screen.Element, label string) string {
	const maxRunes = 200
	dialog := len(now.Texts()) <= maxDialogLabels
	var words []string
	for _, e := range now.Elements {
		if hit != nil && !e.Panel && level(e.Box, hit.Box) || dialog && e.Role == screen.Text {
			words = append(words, e.Labels...)
		}
	}
	return fmt.Sprintf("%.*s", maxRunes, strings.Join(slices.DeleteFunc(words, func(s string) bool { return s == label }), " | "))
}

func askBlind(now *Screen, deed notice.Text) Verdict {
	v := askAbout(now, deed, notice.Join(" ", notice.BlindWarning, notice.BlindAlways))
	v.Blind, v.Page = true, now.App()+"/"+now.Front.Name
	return v
}

// Named is an app as the owner is told of it.
func Named(pkg string) notice.App {
	en, zh := apps.Name(pkg)
	name := notice.Text{EN: screen.Clean(en), ZH: screen.Clean(zh)}
	return notice.App{Name: name, Package: screen.Clean(pkg), Copy: pkg != phone.PackageOf(pkg)}
}
