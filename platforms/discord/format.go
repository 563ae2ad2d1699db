package discord

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/text/markdown"
)

const (
	// maxGridWidth is about what a phone shows of a code block before it wraps.
	maxGridWidth = 42
	// A longer heading is given once, not beside each value.
	maxHeadingBytes = 60
)

// Format implements [platforms.Formatter]. Discord shows neither tables nor
// headings below the third level. Code is left as it is.
func (a *Adapter) Format(text string) string {
	return markdown.Rewrite(text, raiseHeading, renderTable)
}

func raiseHeading(line string) string {
	title := strings.TrimLeft(line, "#")
	if strings.HasPrefix(line, "####") && strings.HasPrefix(title, " ") {
		return "###" + title
	}
	return line
}

func renderTable(table markdown.Table) string {
	rows := table.Rows
	if len(rows) == 1 {
		return strings.Join(table.Lines, "\n")
	}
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
			if i >= len(widths) || strings.ContainsFunc(cell, spoilsGrid) {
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

func spoilsGrid(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune("*`[<~", r) }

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
