package screen

import (
	"image"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

// A Mode says how closely a label must match the text sought.
type Mode string

// Case, character width and the kind of hyphen never matter.
const (
	Best     Mode = ""         // whole labels if there are any, else parts
	Exact    Mode = "exact"    // a whole label
	Contains Mode = "contains" // any part of a label
)

// Fold reduces text to the form in which labels are compared.
func Fold(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Pd, r):
			return '-'
		case r == '’':
			return '\''
		}
		return unicode.ToLower(r)
	}, width.Fold.String(Clean(s)))
}

func (m Mode) matches(labels []string, folded string) bool {
	return folded != "" && slices.ContainsFunc(labels, func(s string) bool {
		if m == Exact {
			return Fold(s) == folded
		}
		return strings.Contains(Fold(s), folded)
	})
}

// Find returns the visible elements that text could mean. A control wins over
// plain text with the same words, an element over one that holds it, and the top layer over the rest.
func (l *Listing) Find(text string, mode Mode) []*Element {
	if mode == Best {
		if found := l.Find(text, Exact); len(found) > 0 {
			return found
		}
	}
	text = Fold(text)
	var controls, others []*Element
	for _, e := range l.Elements {
		switch {
		case !mode.matches(e.Labels, text):
		case e.Role == Text || e.Panel:
			others = append(others, e)
		default:
			controls = append(controls, e)
		}
	}
	if len(controls) == 0 {
		controls = others
	}
	if top := slices.DeleteFunc(slices.Clone(controls), func(e *Element) bool { return l.covered[e.Node] }); len(top) > 0 {
		controls = top
	}
	var found []*Element
	for i, e := range controls {
		if i+1 == len(controls) || !controls[i+1].Inside(e) {
			found = append(found, e)
		}
	}
	return found
}

// OffScreen reports whether text is on a view that is scrolled out of sight.
func (l *Listing) OffScreen(text string, mode Mode) bool { return mode.matches(l.hidden, Fold(text)) }

// Inside reports whether e is outer or is held by it.
func (e *Element) Inside(outer *Element) bool {
	for ; e != nil; e = e.Parent {
		if e == outer {
			return true
		}
	}
	return false
}

// At returns the element that a touch at p would most likely reach, or nil.
// Plain text lets a touch through to a control beneath it.
func (l *Listing) At(p image.Point) *Element {
	if top := l.at(p, l.covered); l.covered == nil || top != nil && !top.Panel {
		return top
	}
	return l.at(p, nil) // a scrim may be one that lets touches through
}

func (l *Listing) at(p image.Point, skipped map[*phone.Node]bool) *Element {
	var passive *Element
	for _, e := range slices.Backward(l.Elements) {
		switch {
		case !p.In(e.Box), skipped[e.Node]:
		case e.Role != Text && !e.Panel:
			return e
		case passive == nil || passive.Panel && !e.Panel:
			passive = e
		}
	}
	return passive
}

// Under returns everything that tells what a touch at p would do: each element
// there, since a dump does not say for sure which is on top, and the text drawn
// within the control that is hit. It is empty where the app describes nothing.
func (l *Listing) Under(p image.Point) []*Element {
	hit := l.At(p)
	var under []*Element
	for _, e := range l.Elements {
		here := p.In(e.Box) && (!e.Panel || e == hit && e.Role == Button && len(e.Labels) > 0)
		if here || hit != nil && !hit.Panel && e.Role == Text && e.Box.In(hit.Box) {
			under = append(under, e)
		}
	}
	return under
}

// Centre is the middle of r.
func Centre(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }

// Aim returns a point at which a touch reaches e rather than a control inside
// or above it, and the centre if there is none.
func (l *Listing) Aim(e *Element) image.Point {
	for _, y := range [...]int{4, 2, 6} {
		for _, x := range [...]int{4, 2, 6, 1, 7} {
			if p := e.Box.Min.Add(image.Pt(e.Box.Dx()*x/8, e.Box.Dy()*y/8)); l.At(p) == e {
				return p
			}
		}
	}
	return Centre(e.Box)
}

// Of returns the element made from n, or nil.
func (l *Listing) Of(n *phone.Node) *Element {
	for _, e := range l.Elements {
		if e.Node == n {
			return e
		}
	}
	return nil
}

// MainList is the largest list, or the one inside it that fills most of it.
func (l *Listing) MainList() (main *Element) {
	size := func(e *Element) int { return e.Box.Dx() * e.Box.Dy() }
	for _, e := range l.Elements {
		if e.Node.Scrollable && (main == nil || size(e) > size(main) || e.Inside(main) && size(e) > size(main)/2) {
			main = e
		}
	}
	return main
}
