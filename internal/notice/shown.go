package notice

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Text that is being approved comes from a screen or a model. No part of it may hide, pass for our words or act as Markdown.

// shown sets it off as a block of code.
func shown(text string) string {
	// Discord ends a block at any three backticks, however long its fence.
	return "```\n" + strings.ReplaceAll(spellOut(text), "```", "``\\u0060") + "\n```"
}

// shownInline keeps it on one line and in quotes, and as code unless it is plain words.
func shownInline(text string) string {
	quoted := strconv.Quote(text)
	if !strings.ContainsAny(text, "*_~`|<>[]@&\\\"") {
		return quoted
	}
	return "`" + strings.ReplaceAll(quoted, "`", `\u0060`) + "`"
}

// spellOut writes invisible characters as escapes, as strconv.Quote does, but keeps lines and tabs.
func spellOut(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}
