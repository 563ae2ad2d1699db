package gate

import (
	"image"
	"slices"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

var errNotificationReply = Refuse("replying from a notification is never allowed. Open the app instead")

// A Tap is a tap or a long press.
type Tap struct {
	At image.Point
	// ByPoint reports that the caller gave coordinates, and may mean something that no listing shows.
	ByPoint bool
}

func (t Tap) judge(now *Screen, off OffLimits) Verdict {
	v := judgeTouch(now, off, t.At, notice.DeedTap)
	if v.Passes() && t.ByPoint && mayBeKeyboard(now, t.At) {
		return judgeBlind(now, t.At)
	}
	return askIfForeign(now, v, t.At, notice.DeedTap)
}

// mayBeKeyboard is for phones that do not say where the keyboard is, whose Send key may lie over anything.
func mayBeKeyboard(now *Screen, p image.Point) bool {
	return now.Keyboard.Empty() && drafting(now) && p.Y > now.Area().Dy()*11/20 && now.At(p).Role != screen.Field
}

// judgeTouch judges a finger coming down at p. deed words the touch for a label.
func judgeTouch(now *Screen, off OffLimits, p image.Point, deed func(label string) notice.Text) Verdict {
	if r := pageRisk(now.Listing); r != Harmless {
		return Verdict{HandOver: r}
	}
	hit := now.At(p)
	if p.In(now.Keyboard) || hit == nil {
		return judgeBlind(now, p)
	}
	r, label := touchRisk(now, p)
	if r < Captcha && (len(now.Under(p)) == 0 || now.Empty()) {
		return judgeBlind(now, p)
	}
	if now.Tree.Package() != hit.Node.Package {
		if err := off.CheckApp(hit.Node.Package); err != nil {
			return Verdict{Refusal: err} // a chat app's widget
		}
	}
	switch {
	case now.App() == SystemUI && (r == Sends || hit.Node.Editable):
		return Verdict{Refusal: errNotificationReply}
	case r >= Captcha:
		return Verdict{HandOver: r}
	case r == Harmless:
		return Verdict{}
	case r == Unreadable:
		// No grant holds this, since one unlabelled button cannot be told from the next.
		v := askAbout(now, notice.DeedTouchAt(p.X, p.Y), notice.UnlabelledBesideTotal)
		v.Blind = true
		return v
	}
	v := askTarget(now, r, label, deed(label), hit)
	if riskOf(label) < r && (r != Sends || !drafting(now)) {
		v.Target += targetKinds[r]
	}
	return v
}

// askIfForeign raises a verdict that passes only because the gate has no words for what is written.
func askIfForeign(now *Screen, v Verdict, p image.Point, deed func(label string) notice.Text) Verdict {
	if !v.Passes() || v.Blind || now.At(p).Role == screen.Field {
		return v
	}
	c := controlAt(now.Listing, p)
	if (now.Locale == "" || Reads(now.Locale)) && (c.isRow || !slices.ContainsFunc(c.words, isForeign)) {
		return v
	}
	return askTarget(now, Unreadable, c.Label(), deed(c.Label()), c.Element)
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
	hit := now.At(from)
	if dx > dy && v.Refusal == nil && v.HandOver == Harmless && !from.In(now.Keyboard) && hit != nil && slidesAside(now, hit, from) {
		return askTarget(now, Deletes, "swipe "+hit.Label(), notice.DeedSwipeAside(hit.Label()), hit)
	}
	if v.Blind && scrolls && !s.Drags && !from.In(now.Keyboard) {
		return Verdict{Blind: true}
	}
	if !scrolls {
		v = askIfForeign(now, v, from, notice.DeedSwipe)
	}
	if s.Drags && v.Passes() && len(now.Under(to)) > 0 {
		return judgeTouch(now, off, to, notice.DeedSwipe) // dropped on "Uninstall"
	}
	return v
}

// slidesAside reports a row of an upright list, which a sideways swipe may delete or archive.
func slidesAside(now *Screen, hit *screen.Element, p image.Point) bool {
	row := rowOf(hit.Node)
	if hit.Role == screen.List {
		i := slices.IndexFunc(hit.Node.Children, func(n *phone.Node) bool { return p.In(n.Bounds) })
		if i < 0 {
			return false
		}
		row = hit.Node.Children[i]
	}
	window := now.Area()
	if row == nil && hit.Role == screen.Button {
		row = hit.Node // A list that fits its page does not say that it scrolls.
	}
	return row != nil && hit.Role != screen.Slider && row.Bounds.Dx()*4 >= window.Dx()*3 && row.Bounds.Dy() < window.Dy()/3
}

// slideTrack returns a "Slide to pay", or the like, that is level with p. Its
// thumb, where the finger comes down, has no words of its own.
func slideTrack(l *screen.Listing, p image.Point) *screen.Element {
	for _, e := range l.Elements {
		isLevel := e.Box.Min.Y <= p.Y && p.Y < e.Box.Max.Y
		if isLevel && !e.Panel && slideWords.match(folded(e.Label())) && riskOf(e.Label()) != Harmless {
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
