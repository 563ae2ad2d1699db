package tui

import (
	"iter"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// characters yields what a reader takes for one character each, with its width in columns.
func characters(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for rest := text; rest != ""; {
			char, width := ansi.FirstGraphemeCluster(rest, ansi.WcWidth)
			rest = rest[len(char):]
			if !yield(char, width) {
				return
			}
		}
	}
}

// wrap breaks text into rows of at most width columns, which is at least 2:
// after a space or beside a wide character if it can, since Chinese has no spaces.
func wrap(text string, width int) (rows []string) {
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "    "), "\n") {
		// The current row begins at start and has used columns so far. It may break at cut, where it had usedAtCut columns.
		var start, at, used, cut, usedAtCut int
		for char, w := range characters(line) {
			if w > 1 && !strings.Contains("，。、；：！？）》」”", char) {
				cut, usedAtCut = at, used
			}
			for used+w > width && char != " " && at > start {
				if cut <= start {
					cut, usedAtCut = at, used
				}
				rows = append(rows, strings.TrimRight(line[start:cut], " "))
				start, used = cut, used-usedAtCut
			}
			at += len(char)
			used += w
			if char == " " {
				cut, usedAtCut = at, used
			}
		}
		rows = append(rows, strings.TrimRight(line[start:], " "))
	}
	return rows
}

// fit cuts or pads a row to exactly width columns.
func fit(row string, width int) string {
	// TruncateWc alone also cuts a row that just fits, if it has an emoji such as ⚠️.
	if ansi.StringWidthWc(row) > width {
		row = ansi.TruncateWc(row, width, "…")
	}
	return row + strings.Repeat(" ", max(width-ansi.StringWidthWc(row), 0))
}

// cutToWidth cuts a row to width columns, and leaves no mark.
func cutToWidth(row string, width int) string { return ansi.TruncateWc(row, width, "") }
