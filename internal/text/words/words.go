// Package words cuts plain text.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clip shortens text to at most limit characters, of which the last is then an ellipsis.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// Cut splits off the first word. The wide space that Chinese keyboards type ends a word too.
func Cut(text string) (word, rest string) {
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}
