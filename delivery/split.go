package delivery

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/hermesgateway/hermes-gateway/internal/text/markdown"
)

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
	for b := range markdown.Blocks(text) {
		s.add(b)
	}
	s.flush()
	return s.parts
}

func (s *splitter) add(b markdown.Block) {
	size := s.measure(b.Text)
	if size <= s.limit {
		if s.used+size > s.limit {
			s.flush()
		}
		s.write(b.Text)
		return
	}
	reopen, closing := b.Fence.Reopen(), b.Fence.Close()
	text := b.Text[:len(b.Text)-b.Closer] // each piece gets a closing line of its own
	if s.measure(reopen+closing) > s.limit/2 {
		text, reopen, closing = b.Text, "", "" // an absurd fence leaves no room for code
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
		text = text[n:]
		if text == "" {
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
		case markdown.MayOpenFence(text[end:]): // it would, at the start of a part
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
