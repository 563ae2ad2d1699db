package gate

import (
	"image"
	"slices"
	"strings"
	"unicode"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// A control is what a touch reaches, with the words that are its own.
type control struct {
	*screen.Element
	words []string
	// unlabelled reports that the words, if any, come from the view's id.
	unlabelled bool
	// isRow reports an entry with a title and further lines, such as a chat, a mail or a product.
	isRow bool
}

// controlAt needs a point at which the app describes something.
func controlAt(l *screen.Listing, p image.Point) control {
	hit := l.At(p)
	c := control{Element: hit}
	lettered := slices.DeleteFunc(slices.Clone(hit.Labels), func(s string) bool { return !hasLetters(s) })
	// A price beside the verb is part of a button's wording, and makes no row of it.
	lines := slices.DeleteFunc(slices.Clone(lettered), func(s string) bool { return hasPrice(s) && riskOf(s) == Harmless })
	own := slices.DeleteFunc([]string{screen.Clean(hit.Node.Text), screen.Clean(hit.Node.Desc)}, func(s string) bool { return !hasLetters(s) })
	wide := hit.Box.Dx()*4 >= l.Tree.Bounds().Dx()*3
	c.isRow = len(lines) > max(len(own), 1) && (wide || len(lines) > 3)
	switch {
	case hit.Role == screen.Field:
		return c // Its words are content, and a touch only focuses it.
	case c.isRow:
		c.words = lines[:max(len(own), 1)]
	case len(lettered) > 0:
		c.words = lettered
	default:
		c.words = borrowedWords(l, hit, p)
	}
	if len(c.words) == 0 {
		// An icon's id often tells: "btnSend" and "btn_send" both read "btn send".
		id := splitWords(hit.Node.ShortID())
		c.words, c.unlabelled = append([]string{strings.Join(id, " ")}, id...), true
	}
	return c
}

func hasLetters(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }

// borrowedWords are those that are drawn on a control which has none, or that wrap it closely.
func borrowedWords(l *screen.Listing, hit *screen.Element, p image.Point) (words []string) {
	for _, e := range l.Under(p) {
		drawnOn := e.Role == screen.Text && e.Box.In(hit.Box)
		wraps := area(e.Box) <= 4*area(hit.Box) && e.Role != screen.Field
		if e != hit && (drawnOn || wraps) {
			words = append(words, e.Labels...)
		}
	}
	return slices.DeleteFunc(words, func(s string) bool { return !hasLetters(s) })
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// risk returns the gravest of the control's own words, and the label that gave it.
func (c control) risk() (worst Risk, label string) {
	if c.Role == screen.Password {
		return Password, c.Label()
	}
	label = c.Label()
	for _, s := range c.words {
		if r := riskOf(s); r > worst {
			worst, label = r, s
		}
	}
	priced := slices.ContainsFunc(c.Labels, hasPrice)
	switch isWordTile := label == strings.ToLower(label) && label != strings.ToUpper(label) && !c.unlabelled; {
	case worst == Pays && !priced && (c.isRow || isWordTile):
		return MaybePays, label // a chat called 转账, or "buy" in a language lesson
	case priced && !c.isRow && (worst == Confirms || worst == MaybePays) && isShort(label):
		return Pays, label
	}
	return worst, label
}

func (c control) says(words section) bool {
	return slices.ContainsFunc(c.words, func(s string) bool { return says(s, words) })
}

// touchRisk judges a touch at p by the control that it reaches, and by what the page makes of that.
func touchRisk(now *Screen, p image.Point) (Risk, string) {
	c := controlAt(now.Listing, p)
	r, label := c.risk()
	answers := r == Confirms || c.says(continueWords)
	bareButton := c.unlabelled && c.Role == screen.Button && !c.says(navigationWords)
	switch {
	case r >= Captcha:
		return r, label
	case answers && dialogRisk(now.Listing) >= MaybePays:
		return dialogRisk(now.Listing), label
	case r == Confirms && c.says(yesWords) && !drafting(now) && (isPicker(now.Listing) || isBubble(c)):
		return Harmless, label
	case r != Harmless:
		return r, label
	case paysBeneath(now.Listing, c, p):
		return MaybePays, label
	case drafting(now) && (c.unlabelled && c.Role == screen.Button || answers && besideDraft(now, c)):
		return Sends, label // the arrow beside a message box
	case bareButton && showsTotal(now.Listing):
		return Unreadable, label
	}
	return Harmless, label
}

// besideDraft reports a control that is level with the field in which text waits.
func besideDraft(now *Screen, c control) bool {
	field := now.Tree.Focused()
	return field != nil && level(field.Bounds, c.Box)
}

func level(a, b image.Rectangle) bool { return a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y }

// paysBeneath reports a payment's button at the same point, since a dump does not say for sure which is on top.
func paysBeneath(l *screen.Listing, c control, p image.Point) bool {
	return slices.ContainsFunc(l.Under(p), func(e *screen.Element) bool { return e != c.Element && pays(e) })
}

func pays(e *screen.Element) bool {
	return e.Role == screen.Button && !e.Panel && len(e.Labels) <= 2 &&
		slices.ContainsFunc(e.Labels, func(s string) bool { return riskOf(s) == Pays })
}

// isBubble reports a message in a conversation, whose "OK" is somebody's words and no button.
func isBubble(c control) bool {
	return rowOf(c.Node) != nil && !strings.HasSuffix(c.Node.Class, "Button") && (c.Node.LongClickable || c.Role == screen.Text)
}

// rowOf returns the entry of the innermost list that holds n, or nil.
func rowOf(n *phone.Node) *phone.Node {
	for ; n.Parent != nil; n = n.Parent {
		if n.Parent.HoldsRows() || n.Parent.Scrollable {
			return n
		}
	}
	return nil
}

// Risky reports whether a tap on e would need a question, or the owner.
func Risky(l *screen.Listing, e *screen.Element) bool {
	p := l.Aim(e)
	if l.At(p) == nil {
		return false
	}
	r, _ := touchRisk(&Screen{Listing: l}, p)
	return r != Harmless
}

// Dismisser returns a control that closes an advert or a dialog, or nil.
func Dismisser(l *screen.Listing) *screen.Element {
	for _, e := range slices.Backward(l.Elements) {
		// A switch that is off is labelled 关闭 too.
		if e.Role != screen.Button || e.Panel || e.Toggle != nil || len(e.Labels) > 2 {
			continue
		}
		words := e.Labels
		if !slices.ContainsFunc(words, hasLetters) {
			words = slices.Concat(words, splitWords(e.Node.ShortID()))
		}
		closes := func(s string) bool { return says(s, dismissWords) || slices.Contains([]string{"×", "✕", "✖"}, s) }
		if slices.ContainsFunc(words, closes) && !Risky(l, e) {
			return e
		}
	}
	return nil
}
