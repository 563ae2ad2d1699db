package screen

import (
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

// maxScrims bounds the work on a screen of many nested clickable panels.
const maxScrims = 8

// findLayers notes what lies under a scrim: a clickable view over most of the
// window, with which a pop-up or a page keeps touches from what is behind it.
func (l *Listing) findLayers() {
	for _, e := range l.Elements {
		if e.Role == Button && !e.Node.HoldsRows() && !e.Node.Scrolls() && e.Box.Dy() > 600 && area(e.Box)*10 >= area(l.window)*7 {
			l.scrims = append(l.scrims, e)
		}
	}
	if len(l.scrims) == 0 {
		return
	}
	l.covered = map[*phone.Node]bool{}
	for _, scrim := range l.scrims[:min(len(l.scrims), maxScrims)] {
		l.coverWith(scrim)
	}
	// A bare scrim over everything is a pane of glass, and no pop-up.
	if !slices.ContainsFunc(l.Elements, func(e *Element) bool { return !e.Panel && !l.covered[e.Node] }) {
		l.covered = nil
	}
}

func (l *Listing) coverWith(scrim *Element) {
	for branch := scrim.Node; branch.Parent != nil; branch = branch.Parent {
		listedLater := true
		for _, other := range branch.Parent.Children {
			if other == branch {
				listedLater = false
				continue
			}
			// A dump lists views by position, so its order is only the last resort.
			above := listedLater
			switch {
			case branch.DrawingOrder != other.DrawingOrder:
				above = branch.DrawingOrder > other.DrawingOrder
			case listedLater:
				above = namedAsOverlay(branch) || !l.holdsOverlay(other)
			case !namedAsOverlay(other):
				above = namedAsOverlay(branch) && l.holdsMoreThan(branch, scrim)
			}
			for n := range other.All() {
				if above && Centre(n.Bounds).In(scrim.Box) {
					l.covered[n] = true
				}
			}
		}
	}
}

// holdsOverlay reports whether n is named as an overlay and is a whole pop-up with a scrim of its own.
func (l *Listing) holdsOverlay(n *phone.Node) bool {
	return namedAsOverlay(n) && slices.ContainsFunc(l.scrims, func(scrim *Element) bool {
		return n.Holds(scrim.Node) && l.holdsMoreThan(n, scrim)
	})
}

// holdsMoreThan tells a whole pop-up from a bare scrim, whose pop-up is a view beside it.
func (l *Listing) holdsMoreThan(n *phone.Node, scrim *Element) bool {
	return slices.ContainsFunc(l.Elements, func(e *Element) bool { return e != scrim && n.Holds(e.Node) })
}

func namedAsOverlay(n *phone.Node) bool {
	name := strings.ToLower(n.ShortID() + " " + n.Class)
	return slices.ContainsFunc([]string{"overlay", "dialog", "popup", "modal", "sheet"}, func(word string) bool {
		return strings.Contains(name, word)
	})
}

// Covered reports whether n lies under another layer, as far as a dump tells.
func (l *Listing) Covered(n *phone.Node) bool { return l.covered[n] }

// Layered reports whether a layer covers something that could be read or touched.
func (l *Listing) Layered() bool {
	return slices.ContainsFunc(l.Elements, func(e *Element) bool { return !e.Panel && l.covered[e.Node] })
}

// Scrims counts the innermost of the clickable views that span most of the window. A pop-up adds one, wherever the dump lists it.
func (l *Listing) Scrims() (count int) {
	for i, scrim := range l.scrims {
		if i+1 == len(l.scrims) || !l.scrims[i+1].Inside(scrim) {
			count++
		}
	}
	return count
}
