package delivery

import (
	"iter"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// maxLanguage bounds the info string that a reopened fence repeats.
const maxLanguage = 24

// A splitter packs Markdown into parts of at most limit, by measure. It breaks
// between paragraphs where it can, then lines, sentences, words and characters.
type splitter struct {
	limit   int
	measure func(string) int

	parts []string
	part  strings.Builder
	used  int
}

func split(text string, limit int, measure func(string) int) []string {
	if measure(text) <= limit {
		return []string{text}
	}
	s := splitter{limit: limit, measure: measure}
	for b := range blocks(text) {
		s.add(b)
	}
	s.flush()
	return s.parts
}

func (s *splitter) add(b block) {
	size := s.measure(b.text)
	if size <= s.limit {
		if s.used+size > s.limit {
			s.flush()
		}
		s.write(b.text)
		return
	}
	reopen, closing := b.fence.reopen(), b.fence.close()
	text := b.text[:len(b.text)-b.closer] // each piece gets a closing line of its own
	if s.measure(reopen+closing) > s.limit/2 {
		text, reopen, closing = b.text, "", "" // an absurd fence leaves no room for code
	}
	if opening, _, _ := strings.Cut(text, "\n"); s.used > s.limit/4 || closing != "" && s.measure(opening) > s.limit/4 {
		s.flush()
	}
	for {
		n := s.cut(text, s.limit-s.used-s.measure(closing))
		if closing == "" {
			s.write(text[:n])
		} else {
			s.write(strings.TrimSuffix(text[:n], "\n") + closing)
		}
		if text = text[n:]; text == "" {
			return
		}
		s.flush()
		s.write(reopen)
	}
}

func (s *splitter) write(text string) {
	s.part.WriteString(text)
	s.used += s.measure(text)
}

func (s *splitter) flush() {
	if part := strings.TrimRight(strings.TrimLeft(s.part.String(), "\r\n"), " \t\r\n"); strings.TrimSpace(part) != "" {
		s.parts = append(s.parts, part)
	}
	s.part.Reset()
	s.used = 0
}

// cut returns the length of the best prefix of text that fits room. It is never
// zero, so that splitting always ends.
func (s *splitter) cut(text string, room int) int {
	most := longestFit(text, room, s.measure)
	if most == len(text) {
		return most
	}
	var line, sentence, word, character int
	for chars := graphemes.FromString(text[:min(len(text), most+utf8.UTFMax)]); chars.Next() && chars.End() <= most; {
		end := chars.End()
		switch c := chars.Value(); {
		case c == "\n" || c == "\r\n":
			line = end
		case mayOpenFence(text[end:]): // it would, at the start of a part
			continue
		case c == "。" || c == "！" || c == "？" || c == " " && end > 1 && strings.IndexByte(".!?", text[end-2]) >= 0:
			sentence = end
		case c == " " || c == "，" || c == "、":
			word = end
		}
		character = end
	}
	for _, end := range [...]int{line, sentence, word} {
		if end > most/2 {
			return end
		}
	}
	if character > 0 {
		return character
	}
	_, first := utf8.DecodeRuneInString(text) // one character is longer than a message
	return max(most, first)
}

// longestFit returns the length of the longest prefix of whole runes that fits
// room. It reads only about as much of text as fits.
func longestFit(text string, room int, measure func(string) int) int {
	whole := func(n int) int {
		for back := n; back > 0 && back > n-utf8.UTFMax && back < len(text); back-- {
			if utf8.RuneStart(text[back]) {
				return back
			}
		}
		return n
	}
	tooLong := func(n int) bool { return measure(text[:whole(n)]) > room }
	bound := max(room, 1)
	for bound < len(text) && !tooLong(bound) {
		bound *= 2
	}
	return whole(sort.Search(min(bound, len(text)), func(n int) bool { return tooLong(n + 1) }))
}

// A block is a paragraph with the blank lines after it, or one fenced block.
type block struct {
	text   string
	fence  fence
	closer int // the length of the closing line at the end of text, if any
}

func blocks(text string) iter.Seq[block] {
	return func(yield func(block) bool) {
		for text != "" {
			b := firstBlock(text)
			if !yield(b) {
				return
			}
			text = text[len(b.text):]
		}
	}
}

func firstBlock(text string) block {
	var b block
	end, afterBlank := 0, false
	for line := range strings.Lines(text) {
		opened, blank := openingFence(line), strings.TrimSpace(line) == ""
		if end == 0 {
			b.fence = opened
		} else if b.fence.marker == "" && (opened.marker != "" || afterBlank && !blank) {
			break
		} else if b.fence.closedBy(line) {
			b.closer = len(line)
			end += len(line)
			break
		}
		end, afterBlank = end+len(line), blank
	}
	b.text = text[:end]
	return b
}

// A fence is the opening line of a code block. The zero value is no fence.
type fence struct{ indent, marker, language string }

// beforeFence is what may precede a fence: indentation, quote and list marks.
const beforeFence = " \t>-*+.)0123456789"

func mayOpenFence(text string) bool {
	text = strings.TrimLeft(text[:min(len(text), 32)], beforeFence)
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

func openingFence(line string) fence {
	if !mayOpenFence(line) {
		return fence{}
	}
	rest := strings.TrimLeft(line, beforeFence)
	info := strings.TrimLeft(rest, rest[:1])
	if rest[0] == '`' && strings.Contains(info, "`") {
		return fence{}
	}
	f := fence{marker: rest[:len(rest)-len(info)]}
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

func (f fence) closedBy(line string) bool {
	line = strings.TrimSpace(strings.TrimLeft(line, " \t>"))
	return f.marker != "" && strings.HasPrefix(line, f.marker) && strings.Trim(line, f.marker[:1]) == ""
}

func (f fence) reopen() string {
	if f.marker == "" {
		return ""
	}
	return f.indent + f.marker + f.language + "\n"
}

func (f fence) close() string {
	if f.marker == "" {
		return ""
	}
	return "\n" + f.indent + f.marker + "\n"
}
