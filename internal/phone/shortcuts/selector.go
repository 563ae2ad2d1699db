package shortcuts

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// These errors say why a selector or a reading gives nothing.
var (
	// ErrAbsent means that it is not on the screen, which a scroll or a wait may change.
	ErrAbsent    = errors.New("it is not on the screen")
	errAmbiguous = errors.New("several things on the screen fit it")
	errCovered   = errors.New("something covers it")
)

// A Selector names an element by what it says, never by where it is.
type Selector struct {
	Label string      `json:"label,omitempty"`
	Role  screen.Role `json:"role,omitempty"`
	// ID is a resource id. Beside a label it only settles a tie, since updates change ids.
	ID string `json:"id,omitempty"`
	// Beside is a label of the same row, which tells one row's button from the next.
	Beside string `json:"beside,omitempty"`
	// Layers counts the clickable panels that are drawn over it as a matter of course.
	Layers int `json:"layers,omitempty"`
}

// describe returns a selector that finds e and nothing else on l.
func describe(l *screen.Listing, e *screen.Element) (s Selector, ok bool) {
	if e == nil || e.Panel || e.Role == screen.Password {
		return s, false
	}
	s = Selector{Label: nameOf(e), Role: e.Role, Layers: layersOver(l, e)}
	if s.Label == "" {
		s.ID = e.Node.ShortID()
	}
	finds := func() bool {
		found, err := s.Find(l)
		return err == nil && found == e
	}
	if row := rowLabels(l, e); len(row) > 0 && (within(e.Node, isList) || s.Label+s.ID == "" || !finds()) {
		s.Beside = row[0]
	}
	if !finds() {
		s.ID = e.Node.ShortID()
	}
	return s, finds() && (s.Label+s.ID+s.Beside != "" || e.Role == screen.Field)
}

// Find returns the one element that fits. It never guesses between two.
func (s Selector) Find(l *screen.Listing) (*screen.Element, error) {
	var found []*screen.Element
	for _, e := range l.Elements {
		if s.fits(l, e) {
			found = append(found, e)
		}
	}
	found = prefer(found, func(e *screen.Element) bool { return s.ID != "" && e.Node.ShortID() == s.ID })
	found = prefer(found, func(e *screen.Element) bool { return e.Role != screen.Text })
	switch {
	case len(found) == 0:
		return nil, ErrAbsent
	case len(found) > 1:
		return nil, errAmbiguous
	case layersOver(l, found[0]) > s.Layers:
		return nil, errCovered
	}
	return found[0], nil
}

func (s Selector) fits(l *screen.Listing, e *screen.Element) bool {
	switch {
	case e.Panel, s.Role != "" && s.Role != e.Role:
		return false
	case s.Label != "" && !sameLabel(s.Label, nameOf(e)) && !showsAsPlaceholder(e, s.Label):
		return false
	case s.Label == "" && s.ID != "" && s.ID != e.Node.ShortID():
		return false
	}
	return s.Beside == "" || slices.ContainsFunc(rowLabels(l, e), func(label string) bool { return sameLabel(s.Beside, label) })
}

// showsAsPlaceholder serves phones whose dumps have no hint, where an empty field's text is its only name.
func showsAsPlaceholder(e *screen.Element, label string) bool {
	return e.Role == screen.Field && nameOf(e) == "" && sameLabel(label, e.Node.Text)
}

func (s Selector) String() string {
	name := "the " + cmp.Or(s.ID, string(s.Role), "element")
	if s.Label != "" {
		name = quote(s.Label)
	}
	if s.Beside != "" {
		name += " beside " + quote(s.Beside)
	}
	return name
}

// prefer keeps the items that are better, if there are any.
func prefer[T any](items []T, better func(T) bool) []T {
	if !slices.ContainsFunc(items, better) {
		return items
	}
	return slices.DeleteFunc(items, func(item T) bool { return !better(item) })
}

// nameOf is an element's first label, which is never a field's content or a switch's state.
func nameOf(e *screen.Element) string {
	if e.Node.Editable {
		return screen.Clean(cmp.Or(e.Node.Hint, e.Node.Desc))
	}
	for _, label := range e.Labels {
		if e.Toggle == nil || !words().state.MatchString(screen.Fold(label)) {
			return withoutCounter(label)
		}
	}
	return ""
}

func sameLabel(a, b string) bool {
	return screen.Fold(withoutCounter(a)) == screen.Fold(withoutCounter(b))
}

// rowLabels are the names of the row that holds e and of what is level with it.
func rowLabels(l *screen.Listing, e *screen.Element) (labels []string) {
	middle := screen.Centre(e.Box).Y
	for _, o := range l.Elements {
		level := o.Box.Min.Y <= middle && middle < o.Box.Max.Y ||
			screen.Centre(o.Box).Y > e.Box.Min.Y && screen.Centre(o.Box).Y < e.Box.Max.Y
		if o.Panel || o.Inside(e) || !level || o.Box.Min.X >= e.Box.Max.X || o.Box.In(e.Box) && !e.Inside(o) {
			continue
		}
		name := nameOf(o)
		if strings.ContainsFunc(name, unicode.IsLetter) && !words().state.MatchString(screen.Fold(name)) {
			labels = append(labels, name)
		}
	}
	return labels
}

// layersOver counts the clickable panels drawn after e that would take a touch
// meant for it, as the scrim of a pop-up inside the app's own window does.
func layersOver(l *screen.Listing, e *screen.Element) (count int) {
	p := l.Aim(e)
	for _, o := range l.Elements[e.Index+1:] {
		if o.Panel && o.Role == screen.Button && p.In(o.Box) && !o.Inside(e) {
			count++
		}
	}
	return count
}
