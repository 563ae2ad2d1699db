package markup

import "strings"

const minFence = 3

// A codeIndex finds the end of code spans without reading any text twice.
type codeIndex struct {
	runs         map[int][]int // where the backtick runs of each length start
	paragraphEnd int
}

// skipCode returns the end of the code that the run of backticks or tildes at
// src[at] opens, or the end of the run if it opens none.
func (s *scanner) skipCode(at int) int {
	n := runLength(s.src[at:])
	after := at + n
	if s.growing && after == len(s.src) {
		return undecided
	}
	if n >= minFence && s.startsLine(at) {
		stops := "\n"
		if s.src[at] == '`' {
			stops = "\n`" // with another backtick on its line, it opens a span
		}
		i := strings.IndexAny(s.src[after:], stops)
		switch {
		case i < 0 && s.growing:
			return undecided
		case i < 0:
			return after
		case s.src[after+i] == '\n':
			return s.skipFence(s.src[at:after], after+i+1)
		}
	}
	if s.src[at] == '~' {
		return after
	}
	return s.skipSpan(after, n)
}

// startsLine reports whether only indentation, quote marks and list markers
// stand between src[at] and the start of its line or the markup before it.
func (s *scanner) startsLine(at int) bool {
	before := strings.TrimRight(s.src[s.from:at], " \t>-*+.)0123456789")
	return before == "" || before[len(before)-1] == '\n'
}

// skipFence returns the end of the fenced block whose content starts at src[at].
func (s *scanner) skipFence(fence string, at int) int {
	for line := range strings.Lines(s.src[at:]) {
		rest := strings.TrimLeft(line, " \t>")
		at += len(line)
		if !strings.HasPrefix(rest, fence) {
			continue
		}
		rest = strings.TrimLeft(rest[runLength(rest):], spaces)
		if rest == "" {
			return at
		}
		if rest[0] != '<' {
			continue
		}
		// A model often puts its end token straight after the closing fence.
		if t, ok := lexTag(s.src, at-len(rest)); ok && (t.kind() != prose || t.cut && s.growing) {
			return t.start
		}
	}
	return at
}

// skipSpan returns the end of the span whose n opening backticks end at
// src[after]. As in chat apps, three or more reach past the paragraph.
func (s *scanner) skipSpan(after, n int) int {
	limit := len(s.src)
	if n < minFence {
		limit = s.code.endOfParagraph(s.src, after)
	}
	closer, ok := s.code.nextRun(s.src, after, n)
	ok = ok && closer < limit
	switch {
	case s.growing && (ok && closer+n == len(s.src) || !ok && limit == len(s.src)):
		return undecided
	case ok:
		return closer + n
	}
	return after
}

func (c *codeIndex) nextRun(src string, from, n int) (int, bool) {
	if c.runs == nil {
		c.runs = map[int][]int{}
		for at := from; ; {
			i := strings.IndexByte(src[at:], '`')
			if i < 0 {
				break
			}
			length := runLength(src[at+i:])
			c.runs[length] = append(c.runs[length], at+i)
			at += i + length
		}
	}
	starts := c.runs[n]
	for len(starts) > 0 && starts[0] < from {
		starts = starts[1:]
	}
	c.runs[n] = starts
	if len(starts) == 0 {
		return 0, false
	}
	return starts[0], true
}

// endOfParagraph returns the start of the next blank line or fence.
func (c *codeIndex) endOfParagraph(src string, from int) int {
	if from <= c.paragraphEnd {
		return c.paragraphEnd
	}
	c.paragraphEnd = from
	for line := range strings.Lines(src[from:]) {
		text := strings.TrimLeft(line, " \t\r")
		if c.paragraphEnd > from && (text == "\n" || strings.HasPrefix(text, "```")) {
			break
		}
		c.paragraphEnd += len(line)
	}
	return c.paragraphEnd
}

// runLength counts how often s repeats its first byte.
func runLength(s string) int {
	return len(s) - len(strings.TrimLeft(s, s[:1]))
}
