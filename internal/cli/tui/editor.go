package tui

import (
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
)

// An editor is the message being typed, in two parts round the cursor.
type editor struct{ before, after string }

func (e *editor) text() string { return e.before + e.after }

func (e *editor) press(key tea.KeyPressMsg) {
	switch key.String() {
	case "alt+enter", "shift+enter", "ctrl+j":
		e.before += "\n"
	case "backspace", "shift+backspace", "ctrl+h":
		e.before = strings.TrimSuffix(e.before, lastCharacter(e.before))
	case "delete", "ctrl+d":
		e.after = e.after[len(firstCharacter(e.after)):]
	case "left", "ctrl+b":
		e.moveTo(len(e.before) - len(lastCharacter(e.before)))
	case "right", "ctrl+f":
		e.moveTo(len(e.before) + len(firstCharacter(e.after)))
	case "alt+left", "ctrl+left", "alt+b":
		e.moveTo(e.wordStart())
	case "alt+right", "ctrl+right", "alt+f":
		rest := strings.TrimLeftFunc(strings.TrimLeftFunc(e.after, unicode.IsSpace), inWord)
		e.moveTo(len(e.text()) - len(rest))
	case "home", "ctrl+a":
		e.moveTo(0)
	case "end", "ctrl+e":
		e.moveTo(len(e.text()))
	case "ctrl+w", "alt+backspace":
		e.before = e.before[:e.wordStart()]
	case "ctrl+u":
		e.before = ""
	case "ctrl+k":
		e.after = ""
	default:
		e.before += key.Text
	}
}

func (e *editor) moveTo(offset int) {
	text := e.text()
	e.before, e.after = text[:offset], text[offset:]
}

func (e *editor) wordStart() int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.before, unicode.IsSpace), inWord))
}

func inWord(r rune) bool { return !unicode.IsSpace(r) }

func firstCharacter(text string) string {
	for char := range characters(text) {
		return char
	}
	return ""
}

func lastCharacter(text string) (last string) {
	for char := range characters(text) {
		last = char
	}
	return last
}

// layout returns up to height rows round the cursor, and the cursor's place in them.
func (e *editor) layout(width, height int) (rows []string, x, y int) {
	var row strings.Builder
	used := 0
	newRow := func() {
		rows, used = append(rows, row.String()), 0
		row.Reset()
	}
	write := func(text string) {
		for char, w := range characters(strings.ReplaceAll(text, "\t", "    ")) {
			if char == "\n" || used+w > width {
				newRow()
			}
			if char != "\n" {
				row.WriteString(char)
				used += w
			}
		}
	}
	write(e.before)
	x, y = used, len(rows)
	write(e.after)
	newRow()
	top := max(y-height+1, 0)
	return rows[top:min(top+height, len(rows))], x, y - top
}
