package discord

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// maxGridWidth is about what a phone shows of a code block before it wraps.
	maxGridWidth = 42
	// A longer heading is given once, not beside each value.
	maxHeadingBytes = 60
)

// Format implements [platforms.Formatter]. Discord shows neither tables nor
// headings below the third level. Code is left as it is.
func (a *Adapter) Format(markdown string) string {
	lines := strings.Split(markdown, "\n")
	out := make([]string, 0, len(lines))
	fence := ""
	for i := 0; i < len(lines); i++ {
		line, bare := lines[i], strings.TrimSpace(lines[i])
		switch {
		case fence != "":
			if strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" {
				fence = ""
			}
		case openingFence(bare) != "":
			fence = openingFence(bare)
		case strings.HasPrefix(line, "####") && strings.HasPrefix(strings.TrimLeft(line, "#"), " "):
			line = "###" + strings.TrimLeft(line, "#")
		default:
			if rows := tableAt(lines[i:]); rows != nil {
				line = renderTable(rows)
				i += len(rows) // the rule under the heading is not among them
			}
		}
		out = append(out, line)
	}
	return strings.Join(out, "\n")
}

// openingFence returns the run of backticks or tildes that opens a code block, after any list marker.
func openingFence(line string) string {
	line = strings.TrimLeft(line, "-*+0123456789.) ")
	for _, mark := range []string{"`", "~"} {
		rest := strings.TrimLeft(line, mark)
		if n := len(line) - len(rest); n >= 3 && !strings.Contains(rest, "`") {
			return line[:n]
		}
	}
	return ""
}

// tableAt returns the heading and rows of a table that starts at the first line, or nil.
func tableAt(lines []string) [][]string {
	if len(lines) < 3 || !strings.Contains(lines[0], "|") || !strings.Contains(lines[1], "|") {
		return nil
	}
	rows, rule := [][]string{cells(lines[0])}, cells(lines[1])
	if len(rule) != len(rows[0]) || slices.ContainsFunc(rule, func(c string) bool {
		return !strings.Contains(c, "-") || strings.Trim(c, ":-") != ""
	}) {
		return nil
	}
	for _, line := range lines[2:] {
		if !strings.Contains(line, "|") || openingFence(line) != "" {
			break
		}
		rows = append(rows, cells(line))
	}
	if len(rows) == 1 {
		return nil
	}
	return rows
}

// cells splits a row at the bars that are not escaped.
func cells(line string) []string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "|")
	var out []string
	start := 0
	for i := range len(line) + 1 {
		if i == len(line) && (start < i || out == nil) || i < len(line) && line[i] == '|' && (i == 0 || line[i-1] != '\\') {
			cell := strings.ReplaceAll(line[start:i], `\|`, "|")
			out = append(out, strings.TrimSpace(strings.ReplaceAll(cell, "<br>", " ")))
			start = i + 1
		}
	}
	return out
}

func renderTable(rows [][]string) string {
	if widths := gridWidths(rows); widths != nil {
		return renderGrid(rows, widths)
	}
	return renderList(rows)
}

// gridWidths returns nil unless the table suits a code block: narrow, with no
// Markdown to lose, and all ASCII, as nothing else lines up in Discord's font.
func gridWidths(rows [][]string) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			if i >= len(widths) || strings.ContainsFunc(cell, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune("*`[<~", r) }) {
				return nil
			}
			widths[i] = max(widths[i], len(cell))
		}
	}
	total := 2 * (len(widths) - 1)
	for _, w := range widths {
		total += w
	}
	if total > maxGridWidth {
		return nil
	}
	return widths
}

func renderGrid(rows [][]string, widths []int) string {
	rule := make([]string, len(widths))
	for i, w := range widths {
		rule[i] = strings.Repeat("-", w)
	}
	lines := []string{"```"}
	for _, row := range slices.Insert(rows, 1, rule) {
		var line strings.Builder
		for i, cell := range row {
			fmt.Fprintf(&line, "%-*s", widths[i]+2, cell)
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
	}
	return strings.Join(append(lines, "```"), "\n")
}

// renderList gives the headings on one line and then a bullet for each row.
// With more than two columns each value is also labelled.
func renderList(rows [][]string) string {
	headings := rows[0]
	var lines []string
	if title := joinCells(headings); title != "" {
		lines = append(lines, bold(title))
	}
	for _, row := range rows[1:] {
		for i := 1; i < min(len(row), len(headings)) && len(headings) > 2; i++ {
			if h := headings[i]; row[i] != "" && h != "" && len(h) <= maxHeadingBytes {
				row[i] = h + ": " + row[i]
			}
		}
		row[0] = bold(row[0])
		lines = append(lines, "- "+joinCells(row))
	}
	return strings.Join(lines, "\n")
}

func joinCells(row []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(row), func(c string) bool { return c == "" }), " · ")
}

func bold(text string) string {
	if text == "" || strings.Contains(text, "*") {
		return text
	}
	return "**" + text + "**"
}
