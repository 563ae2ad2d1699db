package feishu

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A cardPart is any part of a card that was asked for as it was sent, in schema 1.0 or 2.0.
type cardPart struct {
	Tag, Content                        string
	Header, Title, Subtitle, Body, Text *cardPart
	Elements, Columns, Fields           []cardPart
	Locales                             map[string][]cardPart `json:"i18n_elements"`

	// A table's columns have names, by which its rows hold their cells.
	Name    string
	Heading string `json:"display_name"`
	Rows    []map[string]json.RawMessage
}

// cardText returns what a card says, without its buttons. It is empty for the
// flat shape in which Feishu gives a card by default, which is read as a post.
func cardText(raw []byte) string {
	// A field of an unexpected type is left empty, and the rest is still read.
	var card cardPart
	_ = json.Unmarshal(raw, &card)
	return strings.Join(card.appendLines(nil), "\n")
}

func (p *cardPart) appendLines(lines []string) []string {
	switch {
	case p == nil, p.Tag == "button":
		return lines
	case p.Tag == "table":
		return p.appendTable(lines)
	case p.Content != "":
		lines = append(lines, strings.ReplaceAll(p.Content, zeroWidthSpace, ""))
	}
	for _, part := range []*cardPart{p.Header, p.Title, p.Subtitle, p.Body, p.Text} {
		lines = part.appendLines(lines)
	}
	elements := p.Elements
	if len(elements) == 0 && len(p.Locales) > 0 {
		elements = p.Locales[slices.Sorted(maps.Keys(p.Locales))[0]]
	}
	for _, part := range slices.Concat(p.Fields, p.Columns, elements) {
		lines = part.appendLines(lines)
	}
	return lines
}

func (p *cardPart) appendTable(lines []string) []string {
	cells := make([]string, len(p.Columns))
	for i, column := range p.Columns {
		cells[i] = cmp.Or(column.Heading, column.Name)
	}
	lines = append(lines, strings.Join(cells, " | "))
	for _, row := range p.Rows {
		for i, column := range p.Columns {
			if json.Unmarshal(row[column.Name], &cells[i]) != nil {
				cells[i] = string(row[column.Name])
			}
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return lines
}
