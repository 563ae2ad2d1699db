// Package markdown finds the paragraphs, code blocks and tables of a finished
// text, so that the splitter and every adapter agree on where they are.
package markdown

import (
	"iter"
	"strings"
)

// maxLanguage bounds the info string that a reopened fence repeats.
const maxLanguage = 24

// A Block is a paragraph with the blank lines after it, or one block of code.
type Block struct {
	Text  string
	Fence Fence
	// Closer is the length of the closing line at the end of Text, if there is one.
	Closer int
}

// Blocks yields the whole of text.
func Blocks(text string) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for text != "" {
			b := firstBlock(text)
			if !yield(b) {
				return
			}
			text = text[len(b.Text):]
		}
	}
}

func firstBlock(text string) Block {
	var b Block
	end, afterBlank := 0, false
	for line := range strings.Lines(text) {
		opened, blank := openingFence(line), strings.TrimSpace(line) == ""
		if end == 0 {
			b.Fence = opened
		} else if b.Fence.marker == "" && (opened.marker != "" || afterBlank && !blank) {
			break
		} else if b.Fence.closedBy(line) {
			b.Closer = len(line)
			end += len(line)
			break
		}
		end, afterBlank = end+len(line), blank
	}
	b.Text = text[:end]
	return b
}

// A Fence is the opening line of a code block. The zero value is no fence.
type Fence struct{ indent, marker, language string }

// beforeFence is what may precede a fence: indentation, quote and list marks.
const beforeFence = " \t>-*+.)0123456789"

// MayOpenFence reports whether text could open a code block if it began a line.
func MayOpenFence(text string) bool {
	text = strings.TrimLeft(text[:min(len(text), 32)], beforeFence)
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

func openingFence(line string) Fence {
	if !MayOpenFence(line) {
		return Fence{}
	}
	rest := strings.TrimLeft(line, beforeFence)
	info := strings.TrimLeft(rest, rest[:1])
	if rest[0] == '`' && strings.Contains(info, "`") {
		return Fence{}
	}
	f := Fence{marker: rest[:len(rest)-len(info)]}
	f.indent = strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, line[:len(line)-len(rest)])
	if language, _, _ := strings.Cut(strings.TrimSpace(info), " "); len(language) <= maxLanguage {
		f.language = language
	}
	return f
}

func (f Fence) closedBy(line string) bool {
	line = strings.TrimSpace(strings.TrimLeft(line, " \t>"))
	return f.marker != "" && strings.HasPrefix(line, f.marker) && strings.Trim(line, f.marker[:1]) == ""
}

// Reopen returns the line that carries the block on in another message.
func (f Fence) Reopen() string {
	if f.marker == "" {
		return ""
	}
	return f.indent + f.marker + f.language + "\n"
}

// Close returns what ends the block after a line of code that has no line end.
func (f Fence) Close() string {
	if f.marker == "" {
		return ""
	}
	return "\n" + f.indent + f.marker + "\n"
}
