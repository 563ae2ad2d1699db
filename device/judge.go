package device

import (
	"cmp"
	"errors"
	"image"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

var errNotificationReply = errors.New("refused: replying from a notification is never allowed. Open the app instead")

// judgeTouch judges a finger coming down at p. deed words the touch for a label.
func (c *call) judgeTouch(now *snapshot, p image.Point, deed func(label string) notice.Text) verdict {
	if r := pageRisk(now.Listing); r != harmless {
		return verdict{handOver: r}
	}
	if p.In(now.keyboard) {
		return c.judgeBlind(now, p)
	}
	under := now.Under(p)
	if len(under) == 0 || now.Empty() {
		if r, _ := judge(under); r >= captcha {
			return verdict{handOver: r}
		}
		return c.judgeBlind(now, p)
	}
	hit := now.At(p)
	if now.Tree.Package() != hit.Node.Package {
		if err := offLimits(hit.Node.Package); err != nil {
			return verdict{refusal: err} // a chat app's widget
		}
	}
	r, label := judge(under)
	switch {
	case now.app() == systemUI && (r == sends || hit.Node.Editable):
		return verdict{refusal: errNotificationReply}
	case r >= captcha:
		return verdict{handOver: r}
	case (r == confirms || goesOn(hit)) && asksToPay(now.Listing):
		return verdict{handOver: pays}
	case r == harmless && isBareIcon(hit, under) && c.drafting(now):
		r, label = sends, hit.Label() // the arrow beside a message box
	case r == harmless:
		return verdict{}
	}
	return c.askTarget(now, r, label, deed(label), hit)
}

func isBareIcon(hit *screen.Element, under []*screen.Element) bool {
	return hit.Role == screen.Button && !slices.ContainsFunc(under, func(e *screen.Element) bool { return len(e.Labels) > 0 })
}

func goesOn(e *screen.Element) bool {
	return slices.Contains([]string{"continue", "next", "proceed", "继续", "下一步"}, screen.Fold(e.Label()))
}

// drafting reports whether what the task typed is still in a field, waiting to be sent.
func (c *call) drafting(now *snapshot) bool {
	return slices.ContainsFunc(now.Elements, func(e *screen.Element) bool {
		return e.Role == screen.Field && !isSearch(e.Node) && c.typedInto(e.Node)
	})
}

func (c *call) typedInto(field *screen.Node) bool {
	text := field.Content()
	return c.typed != "" && text != "" && (strings.Contains(text, c.typed) || strings.HasSuffix(c.typed, text))
}

// askTarget words the question for a target that sends, deletes or confirms.
func (c *call) askTarget(now *snapshot, r risk, label string, deed notice.Text, hit *screen.Element) verdict {
	v := verdict{
		question: notice.AskDeedIn(named(now.app()), deed),
		permit:   access.Permit{Kind: access.Target, Value: now.app() + ": " + label},
		sends:    r == sends,
	}
	if draft := c.draft(now, ""); !draft.IsZero() && (r == sends || r == confirms && c.drafting(now)) {
		v.question = notice.Join("\n", v.question, draft)
	} else if words := surroundings(now, hit, label); words != "" {
		v.question = notice.Join("\n", v.question, notice.ScreenSays(words))
	}
	return v
}

// draft tells the owner what a send would send once adding has been typed: what
// the fields hold, or failing that what the task has typed. A text that may be
// only a placeholder is shown apart.
func (c *call) draft(now *snapshot, adding string) notice.Text {
	var held, doubtful []string
	for _, e := range now.Elements {
		switch {
		case e.Role != screen.Field || e.Node.Content() == "":
		case e.Node.Hint != "" || c.typedInto(e.Node):
			held = append(held, e.Node.Text)
		default:
			doubtful = append(doubtful, e.Node.Text)
		}
	}
	var lines []notice.Text
	if text := cmp.Or(strings.Join(held, " | "), c.typed) + adding; text != "" {
		lines = append(lines, notice.WouldSend(text))
	}
	if len(doubtful) > 0 {
		lines = append(lines, notice.FieldShows(strings.Join(doubtful, " | ")))
	}
	return notice.Join("\n", lines...)
}

// surroundings tells the owner what an OK or a Delete is about: the dialog's
// words, or those of the target's row.
func surroundings(now *snapshot, hit *screen.Element, label string) string {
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

// judgeBlind judges a touch on a spot that the app does not describe.
func (c *call) judgeBlind(now *snapshot, p image.Point) verdict {
	v := c.askBlind(now, notice.DeedTouchAt(p.X, p.Y))
	// Outside the window lies the keyboard, or in split screen another app. And
	// a page that could not be read may be any page, so no yes to it is remembered.
	window := now.Tree.Bounds()
	if c.typed != "" || now.unread != nil || p.In(now.keyboard) || !window.Empty() && !p.In(window) {
		v.permit, v.sends = access.Permit{}, true
		v.question = notice.Join("\n", notice.AskDeedIn(named(now.app()), notice.DeedTouchAt(p.X, p.Y)), notice.BlindWarning)
		if c.typed != "" {
			v.question = notice.Join("\n", v.question, notice.WouldSend(c.typed))
		}
	}
	return v
}

func (c *call) askBlind(now *snapshot, deed notice.Text) verdict {
	return verdict{
		blind:    true,
		permit:   access.Permit{Kind: access.Blind, Value: now.app() + "/" + now.front.Name},
		question: notice.Join("\n", notice.AskDeedIn(named(now.app()), deed), notice.Join(" ", notice.BlindWarning, notice.BlindAlways)),
	}
}

// judgeSwipe judges a swipe by the control that it starts on. A quick, long,
// upright one over nothing is a scroll, which no button takes for a tap.
func (c *call) judgeSwipe(now *snapshot, from, to image.Point, drags bool) verdict {
	area := c.screenArea(now)
	minScroll := max(area.Dx(), area.Dy(), 1200) / 8 // a finger that stays on a button presses it
	dx, dy := abs(to.X-from.X), abs(to.Y-from.Y)
	v := c.judgeTouch(now, from, notice.DeedSwipe)
	if track := slideTrack(now.Listing, from); track != nil && dx > dy && v.refusal == nil && v.handOver == harmless {
		return c.judgeTouch(now, screen.Centre(track.Box), notice.DeedSwipe)
	}
	scrolls := dy >= minScroll && dy > 2*dx || dx >= minScroll && !now.Empty() && inList(now.At(from))
	if v.blind && scrolls && !drags && !from.In(now.keyboard) {
		return verdict{blind: true}
	}
	if drags && v.question.IsZero() && v.refusal == nil && v.handOver == harmless && len(now.Under(to)) > 0 {
		return c.judgeTouch(now, to, notice.DeedSwipe) // dropped on "Uninstall"
	}
	return v
}

// slideTrack returns a "Slide to pay", or the like, that is level with p. Its
// thumb, where the finger comes down, has no words of its own.
func slideTrack(l *screen.Listing, p image.Point) *screen.Element {
	for _, e := range l.Elements {
		r, label := judge([]*screen.Element{e})
		if !e.Panel && e.Box.Min.Y <= p.Y && p.Y < e.Box.Max.Y && r != harmless && containsAny(screen.Fold(label), "slide", "swipe", "滑", "拖") {
			return e
		}
	}
	return nil
}

func inList(e *screen.Element) bool {
	for ; e != nil; e = e.Parent {
		if e.Role == screen.List {
			return true
		}
	}
	return false
}

func abs(n int) int { return max(n, -n) }

func (s *snapshot) hasPassword() bool {
	return slices.ContainsFunc(s.Elements, func(e *screen.Element) bool { return e.Role == screen.Password })
}

// judgeKeys judges typing, Delete and Enter, which all go to the focused view.
func (c *call) judgeKeys(now *snapshot, typed string, enter bool) verdict {
	field := now.Tree.Focused()
	switch r := pageRisk(now.Listing); {
	case r != harmless:
		return verdict{handOver: r}
	case field != nil && field.Password, now.hasPassword() && (enter || field == nil):
		// Enter moves the focus on, and what follows it would be typed there.
		return verdict{handOver: password}
	case now.app() == systemUI:
		return verdict{refusal: errNotificationReply}
	case field == nil && (enter || typed != "") && (offersPayment(now.Listing) || asksToPay(now.Listing)):
		return verdict{handOver: pays} // Enter or a space presses the button that has the focus
	case !enter && field == nil && typed != "":
		return c.askBlind(now, notice.DeedType(typed))
	case !enter, field != nil && isSearch(field) && !strings.Contains(strings.TrimSuffix(typed, "\n"), "\n"):
		return verdict{}
	case offersPayment(now.Listing):
		return verdict{handOver: pays}
	}

	v := verdict{
		question: notice.AskDeedIn(named(now.app()), notice.DeedEnter),
		permit:   access.Permit{Kind: access.Target, Value: now.app() + ": Enter"},
		sends:    true,
	}
	if field == nil {
		v.permit, v.blind = access.Permit{}, true // there is no telling what it activates
	}
	if draft := c.draft(now, typed); !draft.IsZero() {
		v.question = notice.Join("\n", v.question, draft)
	}
	return v
}
