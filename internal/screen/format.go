package screen

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Format says how a listing is written. The zero value numbers from 0 and
// keeps the phone's pixels.
type Format struct {
	FirstRef   int     // the reference of the first element
	Scale      float64 // multiplies coordinates; 0 means 1
	Bounds     bool    // give each element's box
	NoText     bool    // leave out plain text
	NoControls bool    // leave out everything but plain text
}

// maxIndent bounds the indent, which would otherwise grow with the square of the depth.
const maxIndent = 4

// Format writes one line for each element:
//
//	7 switch "Wi-Fi" off
//
// A line is the reference, the role, the labels in quotes and the states,
// indented under the element that holds it.
func (l *Listing) Format(f Format) string {
	var b strings.Builder
	for _, e := range l.Elements {
		if e.Role == Text && f.NoText || e.Role != Text && f.NoControls {
			continue
		}
		for p, depth := e.Parent, 0; p != nil && depth < maxIndent; p, depth = p.Parent, depth+1 {
			b.WriteByte(' ')
		}
		e.write(&b, f)
		b.WriteByte('\n')
	}
	return b.String()
}

// Line is the element's line of the listing, without indent or newline.
func (e *Element) Line(f Format) string {
	var b strings.Builder
	e.write(&b, f)
	return b.String()
}

func (e *Element) write(b *strings.Builder, f Format) {
	b.WriteString(strconv.Itoa(f.FirstRef + e.Index))
	b.WriteByte(' ')
	b.WriteString(string(e.Role))
	for _, s := range e.Labels {
		b.WriteByte(' ')
		b.WriteString(strconv.Quote(s))
	}
	if len(e.Labels) == 0 && e.Node.ID != "" {
		b.WriteString(" #" + strings.Map(idRune, e.Node.ShortID()))
	}
	state := func(on bool, word string) {
		if on {
			b.WriteString(word)
		}
	}
	state(e.On(), " on")
	state(e.Toggle != nil && !e.On(), " off")
	state(e.Node.Scrollable && e.Role != List, " scrolls")
	state(e.Role == Field && len(e.Labels) > 0 && e.Node.Content() == "", " empty")
	state(e.Node.Focused && e.Node.Editable, " focused")
	state(e.Node.Selected, " selected")
	state(e.Node.Disabled, " disabled")
	switch {
	case f.Bounds:
		fmt.Fprintf(b, " [%d,%d,%d,%d]", f.scale(e.Box.Min.X), f.scale(e.Box.Min.Y), f.scale(e.Box.Max.X), f.scale(e.Box.Max.Y))
	case len(e.Labels) == 0 && e.Node.ID == "" && !e.Panel:
		// Its place is all that tells a nameless icon from the next one.
		fmt.Fprintf(b, " @%d,%d", f.scale(Centre(e.Box).X), f.scale(Centre(e.Box).Y))
	}
}

func (f Format) scale(v int) int {
	if f.Scale == 0 {
		return v
	}
	return int(math.Round(float64(v) * f.Scale))
}

// idRune keeps an id to one bare word: a web page chooses its own ids.
func idRune(r rune) rune {
	if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
		return r
	}
	return '_'
}
