package shortcuts

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// widen returns what an earlier run's selector shares with now, which describes the
// control. It reports false if they name different things, or if the rest does not find it alone.
func (c control) widen(old, now Selector) (Selector, bool) {
	wide := old
	wide.Layers = max(old.Layers, now.Layers)
	if wide.finds(c.on, c.Element) {
		return wide, true
	}
	if old.ID != now.ID {
		wide.ID = ""
	}
	if !c.widenLabel(&wide, old, now) || !c.widenContext(&wide, old, now) {
		return old, false
	}
	if c.foundBy(wide) {
		return wide, true
	}
	// This run needed more to tell it from others, and the earlier one says nothing against that.
	return now, old.Label == now.Label && old.Label != "" && old.In+old.Beside+old.About == "" && old.Role == now.Role
}

func (c control) widenLabel(wide *Selector, old, now Selector) bool {
	if old.Label == "" {
		return old.ID == now.ID || old.Place+old.In+old.Beside != ""
	}
	if old.namer()(c.Element) {
		return true
	}
	named := func(s Selector) bool { return s.Like && s.namer()(c.Element) }
	if loose := c.withoutCount(*wide); named(loose) {
		*wide = loose
		return true
	}
	// A row that is read out as one label begins with its name.
	if end := words().clause.FindStringIndex(old.Label); end != nil && end[0] > 0 && !c.risky {
		start := Selector{Label: strings.TrimSpace(old.Label[:end[0]]) + "…", Like: true}
		if named(start) && slices.Equal(askedIn(c.request, old.Label), askedIn(c.request, start.Label)) {
			wide.Label, wide.Like = start.Label, true
			return true
		}
	}
	// Only what shows a suggestion may lose its label: a button that says something else does something else.
	wide.Label, wide.Like = "", false
	isBar := isTopBar(c.on, c.Element)
	if wide.ID == "" && isBar && c.Role != screen.Field {
		wide.Place = placeOf(c.on, c.Element)
	}
	return (c.Role == screen.Field || isBar && !c.risky) && old.ID == now.ID && !mentions(c.request, old.Label)
}

func (c control) widenContext(wide *Selector, old, now Selector) bool {
	around := surroundings(c.on, c.Element)
	kept := shownOf(strings.Fields(old.About), around)
	if old.About != "" && len(kept) == 0 && cardOf(c.on, c.Element) != nil && now.In != "" {
		return false
	}
	wide.About = strings.Join(kept, " ")
	if old.Beside != "" && !isBeside(c.on, c.Element, old.Beside) {
		wide.Beside = ""
		if wide.Label == "" || len(askedIn(c.request, old.Beside)) > 0 {
			return false
		}
	}
	if old.In == "" || hasLabel(labelsIn(c.on, cardOf(c.on, c.Element)), old.In) {
		return true
	}
	// Two cards are one if they hold the same words of the request, or differ only in a number.
	asked := askedIn(c.request, old.In)
	wide.In, wide.About = "", strings.Join(asked, " ")
	if bare := withoutNumbers(old.In); len(asked) == 0 && bare == withoutNumbers(now.In) {
		wide.About = strings.Join(strings.FieldsFunc(bare, func(r rune) bool { return !unicode.IsLetter(r) }), " ")
	}
	return slices.Equal(asked, askedIn(c.request, now.In)) && (wide.About != "" || !c.risky)
}
