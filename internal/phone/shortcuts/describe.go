package shortcuts

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

const (
	// ownTitleSize is the length in bytes from which a label names a thing, rather than an action on one.
	ownTitleSize = 24
	// maxBadges is one for each tab of a bar.
	maxBadges = 5
)

// A control is an element that a run acted on.
type control struct {
	*screen.Element
	on      *screen.Listing
	request string
	// risky marks one that sends, deletes or confirms, whose numbers always count.
	risky bool
}

// describe returns a selector that finds the control and nothing else on its screen.
func (c control) describe() (s Selector, ok bool) {
	if c.Element == nil || c.Panel || c.Role == screen.Password {
		return s, false
	}
	s = Selector{Label: c.name(), Role: c.Role, ID: steadyID(c.Node), Layers: layersOver(c.on, c.Element)}
	if c.showsValue(s) && !mentions(c.request, s.Label) {
		if bare := c.placed(Selector{Role: s.Role, ID: s.ID, Layers: s.Layers}); c.foundBy(bare) {
			return bare, true
		}
	}
	s = c.placed(c.inContext(s))
	// In a list a number may be what tells a row from tomorrow's, unless it counts something.
	counts := !within(c.Node, showsContent) || cardOf(c.on, c.Element) == nil || words().count.MatchString(s.Label)
	if loose := c.withoutCount(s); counts && !words().dated.MatchString(screen.Fold(s.Label)) && c.foundBy(loose) {
		s = loose
	}
	return s, c.foundBy(s)
}

// showsValue reports whether the control's label is no name: a search bar's
// suggestion, or the date or time that a button with an id of its own is set to.
func (c control) showsValue(s Selector) bool {
	if isSearchBar(c.on, c.Element) {
		return c.Node.Desc == "" || c.Node.Editable
	}
	byID := Selector{Role: s.Role, ID: s.ID, Layers: s.Layers}
	isDate := hasDigit(s.Label) && words().dated.MatchString(screen.Fold(s.Label))
	return isDate && s.ID != "" && !c.risky && !within(c.Node, (*phone.Node).HoldsRows) && !isItem(c.on, c.Element) && c.foundBy(byID)
}

func (c control) foundBy(s Selector) bool {
	return (s.Label+s.ID+s.Beside+s.In+s.Place != "" || c.Role == screen.Field) && s.finds(c.on, c.Element)
}

// name passes over a badge, and over a time if the request names what follows it.
func (c control) name() string {
	names := namesOf(c.Element)
	first, last := names[0], names[len(names)-1]
	if mentions(c.request, first) || !words().badge.MatchString(first) && len(names) == 1 {
		return first
	}
	// Where many controls begin with a number, as the days of a calendar do, it is their name.
	numbered := slices.DeleteFunc(slices.Clone(c.on.Elements), func(e *screen.Element) bool {
		return e.Role != c.Role || !words().badge.MatchString(nameOf(e))
	})
	isBadge := words().badge.MatchString(first) && len(numbered) <= maxBadges
	switch {
	case strings.ContainsFunc(last, unicode.IsLetter) && (isBadge || mentions(c.request, last) || abbreviates(last, c.request)):
		return last
	case isBadge && hasOnlyBadge(c.Element):
		return ""
	}
	return first
}

// abbreviates reports whether a label is the start of a word of the request, as "Thu" is.
func abbreviates(label, request string) bool {
	label = strings.TrimSuffix(screen.Fold(label), ".")
	return len(label) >= 3 && strings.Contains(" "+screen.Fold(request), " "+label)
}

// hasOnlyBadge reports whether all that e says is a small number away from its middle.
func hasOnlyBadge(e *screen.Element) bool {
	for n := range e.Node.All() {
		if text := wordsOn(n); text != "" && (!words().badge.MatchString(text) || screen.Centre(e.Box).In(n.Bounds)) {
			return false
		}
	}
	return true
}

// withoutCount lets a label's numbers vary, unless one is asked for or is a price, or the control is risky.
func (c control) withoutCount(s Selector) Selector {
	asked := slices.ContainsFunc(numbersIn(s.Label), func(n string) bool { return slices.Contains(numbersIn(c.request), n) })
	if hasDigit(s.Label) && strings.ContainsFunc(s.Label, unicode.IsLetter) && !asked && !c.risky && !words().money.MatchString(s.Label) {
		s.Label, s.Like = withoutNumbers(s.Label), true
	}
	return s
}

// inContext adds what the control belongs to. One that is part of a card gets
// the card's name even if it is the only one in sight, since another card's may be tomorrow.
func (c control) inContext(s Selector) Selector {
	card := cardOf(c.on, c.Element)
	byName := Selector{Label: s.Label, Role: s.Role, Layers: s.Layers}
	if s.Label == "" {
		byName.ID = s.ID
	}
	hasTwins := !byName.finds(c.on, c.Element)
	longest := !slices.ContainsFunc(labelsIn(c.on, card), func(label string) bool {
		return len(label) > len(s.Label) && !hasDigit(label) && !hasLabel(c.Labels, label)
	})
	isTitle := len(s.Label) >= ownTitleSize && longest || namedAsTitle(c.Node.ShortID())
	item := isItem(c.on, c.Element)
	if card != nil && (hasTwins || !item && !isTitle && repeats(card)) {
		s.In = c.cardName(s)
	}
	if s.In != "" && (s.Label == "" || c.foundBy(s)) {
		return s
	}
	s.In = ""
	s.Beside = c.rowName(s)
	if c.Role != screen.Field && !isSearchBar(c.on, c.Element) && (!item || !mentions(c.request, s.Label)) {
		around := slices.DeleteFunc(surroundings(c.on, c.Element), func(label string) bool { return sameLabel(label, s.Label) })
		s.About = c.askedBeyond(s.Label, around...)
	}
	return s
}

// askedBeyond returns the words of the request that the labels hold and the control's own does not.
func (c control) askedBeyond(own string, labels ...string) string {
	asked := slices.DeleteFunc(askedIn(c.request, labels...), func(word string) bool { return mentions(own, word) })
	return strings.Join(asked, " ")
}

// rowName is the label to the left of the control, where that tells one row's control from the next.
func (c control) rowName(s Selector) string {
	row := slices.DeleteFunc(leftOf(c.on, c.Element), func(e *screen.Element) bool {
		return c.on.Covered(e.Node) != c.on.Covered(c.Node)
	})
	inList := within(c.Node, showsContent)
	switch {
	case len(row) == 0, s.Label == "" && !inList && c.Toggle == nil:
		return ""
	case !c.foundBy(s), s.Label == "" && inList && c.Role != screen.Field:
		return nameOf(row[0])
	}
	// A control to its left is only a neighbour, but a text in the same view is what the row is about.
	text := row[0]
	if inList && c.Role != screen.Field && text.Role == screen.Text && text.Node.Parent == c.Node.Parent && !text.Box.Overlaps(c.Box) {
		return nameOf(text)
	}
	return ""
}

func namedAsTitle(id string) bool {
	id = strings.ToLower(id)
	return strings.HasSuffix(id, "name") || strings.HasSuffix(id, "title") && !strings.HasSuffix(id, "subtitle")
}

// cardName picks the label that best tells the control's card from any other:
// one with words of the request, its title, what stands left of the control, or the longest.
func (c control) cardName(s Selector) string {
	card := cardOf(c.on, c.Element)
	taken, named := map[string]bool{screen.Fold(s.Label): true}, s.namer()
	for _, twin := range c.on.Elements {
		if twin.Role == c.Role && !twin.Panel && !card.Holds(twin.Node) && named(twin) {
			for _, label := range labelsIn(c.on, cardOf(c.on, twin)) {
				taken[screen.Fold(withoutCounter(label))] = true
			}
		}
	}
	labels := slices.DeleteFunc(labelsIn(c.on, card), func(label string) bool {
		folded := screen.Fold(withoutCounter(label))
		names := strings.ContainsFunc(label, unicode.IsLetter) || mentions(c.request, label)
		return !names || taken[folded] || words().state.MatchString(folded)
	})
	if len(labels) == 0 {
		return ""
	}
	var titles []string
	for n := range card.All() {
		if namedAsTitle(n.ShortID()) {
			titles = append(titles, wordsOn(n))
		}
	}
	asked := func(label string) int { return len(c.askedBeyond(s.Label, label)) }
	most := asked(slices.MaxFunc(labels, func(a, b string) int { return asked(a) - asked(b) }))
	labels = prefer(labels, func(label string) bool { return mentions(c.request, label) && asked(label) == most })
	labels = prefer(labels, func(label string) bool { return asked(label) == most })
	labels = prefer(labels, func(label string) bool { return slices.Contains(titles, label) })
	if row := leftOf(c.on, c.Element); len(row) > 0 && card.Bounds.Dy() < card.Bounds.Dx()/3 {
		labels = prefer(labels, func(label string) bool { return sameLabel(label, nameOf(row[0])) })
	}
	labels = prefer(labels, func(label string) bool { return len(numbersIn(label)) <= 1 && !words().money.MatchString(label) })
	return withoutCounter(slices.MaxFunc(labels, func(a, b string) int { return len(a) - len(b) }))
}

// placed numbers a control that has no name. In a list that would name whatever has come to lie there.
func (c control) placed(s Selector) Selector {
	inFeed := within(c.Node, holdsNativeRows) || within(c.Node, isWeb)
	if s.Label == "" && !c.foundBy(s) && (!inFeed || s.In != "" || c.Role == screen.Field) {
		s.Place = placeOf(c.on, c.Element)
	}
	return s
}
