package shortcuts

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// maxGroup is the most labels that are still one row or card.
const maxGroup = 4

// Where a value lies, seen from its label.
const (
	atAfter  = "after"
	atBefore = "before"
	atInside = "inside" // the label has # in the place of each number
	atState  = "state"  // the label's switch
)

// errNotNumber means that the value's place holds something else, such as "--" during a load.
var errNotNumber = errors.New("its value is not a number")

// A Reading says how to read a value: the arguments of ui.read.
type Reading struct {
	Label  string `json:"label"`
	At     string `json:"at,omitempty"`
	Number bool   `json:"number,omitempty"`
}

// A Value is what a replay found.
type Value struct {
	Label string `json:"label"`
	Text  string `json:"text"`
	// Known marks a label or a text of ours, such as battery_percent or on, which can be translated.
	Known bool `json:"known,omitempty"`
}

// SwitchValue is the state of a switch.
func SwitchValue(label string, on bool) Value {
	return Value{Label: label, Text: state(on), Known: true}
}

func state(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// Read returns the value that the screen shows now.
func (r Reading) Read(l *screen.Listing) (Value, error) {
	var found []Value
	for _, p := range pairsOn(l) {
		if p.At == cmp.Or(r.At, atAfter) && sameLabel(p.Label, r.Label) {
			found = append(found, p.value)
		}
	}
	found = slices.Compact(found)
	switch {
	case len(found) == 0:
		return Value{}, ErrAbsent
	case len(found) > 1:
		return Value{}, errAmbiguous
	case r.Number && !hasDigit(found[0].Text):
		return Value{}, errNotNumber
	}
	return found[0], nil
}

// A pair is a value on a screen, with the way to read it.
type pair struct {
	Reading
	value Value
}

// pairsOn lists every value that has a label, the likelier readings first.
func pairsOn(l *screen.Listing) []pair {
	var pairs []pair
	for _, e := range l.Elements {
		if name := nameOf(e); e.Toggle != nil && name != "" {
			pairs = append(pairs, pair{Reading{Label: name, At: atState}, SwitchValue(name, e.On())})
		}
	}
	var nodes []*phone.Node
	held := map[*phone.Node]int{}
	for n := range l.Tree.All() {
		if wordsOn(n) != "" && !n.Editable && !n.Password && n.Bounds.Overlaps(l.Tree.Bounds()) {
			nodes = append(nodes, n)
			for up := n; up != nil; up = up.Parent {
				held[up]++
			}
		}
	}
	add := func(label, at, text string) {
		if strings.ContainsFunc(label, unicode.IsLetter) {
			shown := strings.TrimRight(label, ":： ")
			if at == atInside {
				shown = ""
			}
			pairs = append(pairs, pair{Reading{label, at, hasDigit(text)}, Value{Label: shown, Text: text}})
		}
	}
	for _, at := range []string{atAfter, atBefore} {
		for i := 1; i < len(nodes); i++ {
			label, value := wordsOn(nodes[i-1]), wordsOn(nodes[i])
			if at == atBefore {
				label, value = value, label
			} else if i+1 < len(nodes) {
				value += unitAfter(nodes[i], nodes[i+1])
			}
			if together(nodes[i-1], nodes[i], held) && !hasDigit(label) {
				add(label, at, value)
			}
		}
	}
	for _, n := range nodes {
		if text := wordsOn(n); hasDigit(text) {
			add(withoutNumbers(text), atInside, text)
		}
	}
	return pairs
}

// unitAfter returns the unit of a bare number, where an app draws it as a view of its own.
func unitAfter(number, next *phone.Node) string {
	unit := wordsOn(next)
	level := next.Bounds.Min.Y < number.Bounds.Max.Y && number.Bounds.Min.Y < next.Bounds.Max.Y
	switch {
	case !level || withoutNumbers(wordsOn(number)) != "#" || !words().unit.MatchString(unit):
		return ""
	case unit[0] < unicode.MaxASCII && unit != "%":
		return " " + unit
	}
	return unit
}

// together reports whether two neighbouring labels belong to one row or card.
// held counts the labels inside each view.
func together(a, b *phone.Node, held map[*phone.Node]int) bool {
	group := func(n *phone.Node) *phone.Node {
		for n.Parent != nil && held[n] < 2 {
			n = n.Parent
		}
		return n
	}
	g := group(a)
	if g != group(b) {
		return false
	}
	if g.Parent != nil && !isList(g) && held[g] <= maxGroup {
		return true
	}
	middle := screen.Centre(b.Bounds).Y
	return a.Bounds.Min.Y <= middle && middle < a.Bounds.Max.Y && a.Bounds.Max.X <= b.Bounds.Min.X
}

func hasDigit(s string) bool { return strings.ContainsFunc(s, unicode.IsDigit) }
