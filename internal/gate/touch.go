package gate

import (
	"image"
	"slices"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

var errNotificationReply = Refuse("replying from a notification is never allowed. Open the app instead")

// A Tap is a tap or a long press.
type Tap struct{ At image.Point }

func (t Tap) judge(now *Screen, off OffLimits) Verdict {
	return judgeTouch(now, off, t.At, notice.DeedTap)
}

// judgeTouch judges a finger coming down at p. deed words the touch for a label.
func judgeTouch(now *Screen, off OffLimits, p image.Point, deed func(label string) notice.Text) Verdict {
	if r := pageRisk(now.Listing); r != Harmless {
		return Verdict{HandOver: r}
	}
	if p.In(now.Keyboard) {
		return judgeBlind(now, p)
	}
	under := now.Under(p)
	if len(under) == 0 || now.Empty() {
		if r, _ := gravest(under); r >= Captcha {
			return Verdict{HandOver: r}
		}
		return judgeBlind(now, p)
	}
	hit := now.At(p)
	if now.Tree.Package() != hit.Node.Package {
		if err := off.CheckApp(hit.Node.Package); err != nil {
			return Verdict{Refusal: err} // a chat app's widget
		}
	}
	r, label := gravest(under)
	switch {
	case now.App() == SystemUI && (r == Sends || hit.Node.Editable):
		return Verdict{Refusal: errNotificationReply}
	case r >= Captcha:
		return Verdict{HandOver: r}
	case (r == Confirms || continueWords.match(screen.Fold(hit.Label()))) && asksToPay(now.Listing):
		return Verdict{HandOver: Pays}
	case r == Harmless && isBareIcon(hit, under) && drafting(now):
		r, label = Sends, hit.Label() // the arrow beside a message box
	case r == Harmless:
		return Verdict{}
	}
	return askTarget(now, r, label, deed(label), hit)
}

func isBareIcon(hit *screen.Element, under []*screen.Element) bool {
	return hit.Role == screen.Button && !slices.ContainsFunc(under, func(e *screen.Element) bool { return len(e.Labels) > 0 })
}

// judgeBlind judges a touch on a spot that the app does not describe.
func judgeBlind(now *Screen, p image.Point) Verdict {
	v := askBlind(now, notice.DeedTouchAt(p.X, p.Y))
	// Outside the window lies the keyboard, or in split screen another app. And
	// a page that could not be read may be any page, so no yes to it is remembered.
	window := now.Tree.Bounds()
	if now.Typed != "" || now.Unread != nil || p.In(now.Keyboard) || !window.Empty() && !p.In(window) {
		var sends notice.Text
		if now.Typed != "" {
			sends = notice.WouldSend(now.Typed)
		}
		v = askAbout(now, notice.DeedTouchAt(p.X, p.Y), notice.BlindWarning, sends)
		v.Blind, v.Sends = true, true
	}
	return v
}

// A Swipe is a finger that moves.
type Swipe struct {
	From, To image.Point
	Drags    bool // it is slow enough to pick something up
}

// judge goes by the control that the swipe starts on. A quick, long,
// upright one over nothing is a scroll, which no button takes for a tap.
func (s Swipe) judge(now *Screen, off OffLimits) Verdict {
	from, to, area := s.From, s.To, now.Area()
	minScroll := max(area.Dx(), area.Dy(), 1200) / 8 // a finger that stays on a button presses it
	dx, dy := abs(to.X-from.X), abs(to.Y-from.Y)
	v := judgeTouch(now, off, from, notice.DeedSwipe)
	if track := slideTrack(now.Listing, from); track != nil && dx > dy && v.Refusal == nil && v.HandOver == Harmless {
		return judgeTouch(now, off, screen.Centre(track.Box), notice.DeedSwipe)
	}
	scrolls := dy >= minScroll && dy > 2*dx || dx >= minScroll && !now.Empty() && inList(now.At(from))
	if v.Blind && scrolls && !s.Drags && !from.In(now.Keyboard) {
		return Verdict{Blind: true}
	}
	if s.Drags && v.Passes() && len(now.Under(to)) > 0 {
		return judgeTouch(now, off, to, notice.DeedSwipe) // dropped on "Uninstall"
	}
	return v
}

// slideTrack returns a "Slide to pay", or the like, that is level with p. Its
// thumb, where the finger comes down, has no words of its own.
func slideTrack(l *screen.Listing, p image.Point) *screen.Element {
	for _, e := range l.Elements {
		r, label := gravest([]*screen.Element{e})
		level := e.Box.Min.Y <= p.Y && p.Y < e.Box.Max.Y
		if level && !e.Panel && r != Harmless && slideWords.match(screen.Fold(label)) {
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
