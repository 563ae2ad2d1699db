package shortcuts

import (
	"cmp"
	"errors"
	"regexp"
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

// A Selector names a control by what it says and by what it belongs to.
type Selector struct {
	Label string `json:"label,omitempty"`
	// Like makes Label a pattern, in which # is any number and a closing … any further clauses.
	Like bool        `json:"like,omitempty"`
	Role screen.Role `json:"role,omitempty"`
	// ID is a resource id. Beside a label it only settles a tie, since updates change ids.
	ID string `json:"id,omitempty"`
	// In is a whole label of the card or row that holds it.
	In string `json:"in,omitempty"`
	// About are words that its card must show, or its page if it is in no card.
	About string `json:"about,omitempty"`
	// Beside is a label to its left, which serves where rows are not views of their own.
	Beside string `json:"beside,omitempty"`
	// Place tells a control with no name from the others of its group: "tab_bar icon 2/5".
	Place string `json:"place,omitempty"`
	// Layers counts the clickable panels that are drawn over it as a matter of course.
	Layers int `json:"layers,omitempty"`
}

// Find returns the one element of the top layer that fits. It never guesses between two.
func (s Selector) Find(l *screen.Listing) (*screen.Element, error) {
	named := s.namer()
	var found []*screen.Element
	for _, e := range l.Elements {
		if !e.Panel && (s.Role == "" || s.Role == e.Role) && named(e) && s.belongs(l, e) {
			found = append(found, e)
		}
	}
	found = prefer(found, func(e *screen.Element) bool { return !l.Covered(e.Node) || s.Layers > 0 })
	found = prefer(found, func(e *screen.Element) bool { return s.ID != "" && e.Node.ShortID() == s.ID })
	found = prefer(found, func(e *screen.Element) bool { return e.Role != screen.Text })
	found = innermost(found)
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

// innermost drops a control that only wraps another which fits, as web pages nest them.
func innermost(found []*screen.Element) (inner []*screen.Element) {
	for i, e := range found {
		if i+1 == len(found) || !found[i+1].Inside(e) || found[i+1].Box != e.Box {
			inner = append(inner, e)
		}
	}
	return inner
}

func (s Selector) finds(l *screen.Listing, e *screen.Element) bool {
	found, err := s.Find(l)
	return err == nil && found == e
}

// namer returns a test of whether an element has the selector's label, or else its id.
func (s Selector) namer() func(*screen.Element) bool {
	if s.Label == "" {
		return func(e *screen.Element) bool { return s.ID == "" || s.ID == e.Node.ShortID() }
	}
	is := func(name string) bool { return sameLabel(s.Label, name) }
	if s.Like {
		pattern := likePattern(s.Label)
		is = func(name string) bool { return pattern.MatchString(screen.Fold(name)) }
	}
	return func(e *screen.Element) bool {
		return slices.ContainsFunc(namesOf(e), is) || showsAsPlaceholder(e, s.Label)
	}
}

// likePattern lets a counted word be singular or plural, and a closing number be gone.
func likePattern(label string) *regexp.Regexp {
	const number = `(?:#|\d+(?:[.,:]\d+)*)`
	label, open := strings.CutSuffix(screen.Fold(strings.ToValidUTF8(label, "")), "…")
	parts := strings.Split(label, "#")
	pattern := regexp.QuoteMeta(parts[0])
	for i, part := range parts[1:] {
		word := part[:len(part)-len(strings.TrimLeft(strings.TrimPrefix(part, " "), "abcdefghijklmnopqrstuvwxyz"))]
		switch {
		case part == "" && i == len(parts)-2:
			pattern = strings.TrimSuffix(pattern, " ") + `(?: ?` + number + `)?`
		case len(word) > 3:
			pattern += number + strings.TrimSuffix(word, "s") + "s?" + regexp.QuoteMeta(part[len(word):])
		default:
			pattern += number + regexp.QuoteMeta(part)
		}
	}
	if open {
		pattern += `(?: ?[,;|·].*| - .*)?`
	}
	return regexp.MustCompile("^" + pattern + "$")
}

// belongs reports whether e has the selector's context.
func (s Selector) belongs(l *screen.Listing, e *screen.Element) bool {
	return (s.Beside == "" || isBeside(l, e, s.Beside)) &&
		(s.Place == "" || s.Place == placeOf(l, e)) &&
		(s.In == "" || hasLabel(labelsIn(l, cardOf(l, e)), s.In)) &&
		(s.About == "" || len(shownOf(strings.Fields(s.About), surroundings(l, e))) == len(strings.Fields(s.About)))
}

func hasLabel(labels []string, label string) bool {
	return slices.ContainsFunc(labels, func(other string) bool { return sameLabel(label, other) })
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
	if context := cmp.Or(s.In, s.About); context != "" {
		name += " of " + quote(context)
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

// namesOf are the labels that an element may go by: its first, and the next if that is only a badge or a time.
func namesOf(e *screen.Element) []string {
	names := []string{nameOf(e)}
	at := slices.IndexFunc(e.Labels, func(label string) bool { return withoutCounter(label) == names[0] })
	if at < 0 || e.Node.Editable {
		return names
	}
	for _, label := range e.Labels[at+1:] {
		last := screen.Fold(names[len(names)-1])
		if len(names) == 3 || !words().badge.MatchString(last) && (len(last) > 16 || !words().dated.MatchString(last)) {
			break
		}
		names = append(names, withoutCounter(label))
	}
	return names
}

func sameLabel(a, b string) bool {
	return screen.Fold(withoutCounter(a)) == screen.Fold(withoutCounter(b))
}

// leftOf returns the row that holds e and what is level with it on its left, if they have names.
func leftOf(l *screen.Listing, e *screen.Element) (row []*screen.Element) {
	middle := screen.Centre(e.Box).Y
	for _, o := range l.Elements {
		level := o.Box.Min.Y <= middle && middle < o.Box.Max.Y ||
			screen.Centre(o.Box).Y > e.Box.Min.Y && screen.Centre(o.Box).Y < e.Box.Max.Y
		if o.Panel || o.Inside(e) || !level || o.Box.Min.X >= e.Box.Max.X || o.Box.In(e.Box) && !e.Inside(o) {
			continue
		}
		name := nameOf(o)
		if strings.ContainsFunc(name, unicode.IsLetter) && !words().state.MatchString(screen.Fold(name)) {
			row = append(row, o)
		}
	}
	return row
}

func isBeside(l *screen.Listing, e *screen.Element, label string) bool {
	return slices.ContainsFunc(leftOf(l, e), func(o *screen.Element) bool { return sameLabel(label, nameOf(o)) })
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
	if l.Covered(e.Node) {
		return max(count, 1)
	}
	return count
}
