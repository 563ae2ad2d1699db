package markup

import (
	"strings"
)

// undecided stands for a position that only more text can settle.
const undecided = -1

// maxHeader bounds the header of a Harmony or Llama message.
const maxHeader = 256

// A scanner makes one pass over a model's text.
type scanner struct {
	src     string
	growing bool // more text may follow
	from    int  // where the prose that is not yet in out begins
	code    codeIndex

	out      []byte
	gap      string // the white space to put where markup was
	gapLines int
	changed  bool

	thoughts     []string
	calls        []Call
	broken       bool
	retracted    bool
	noStatusEnds bool // remembers a failed search, so that it is made once
}

func scan(src string, growing bool) *scanner {
	s := &scanner{src: src, growing: growing}
	for at := 0; ; {
		i := strings.IndexAny(s.src[at:], "<[`~\\")
		if i < 0 {
			break
		}
		at += i
		next := s.step(at)
		if next == undecided {
			s.src = s.src[:at]
			break
		}
		at = next
	}
	if s.changed {
		s.keep(len(s.src))
	}
	return s
}

func (s *scanner) text() string {
	if s.changed {
		return string(s.out)
	}
	return s.src
}

// step deals with the special character at src[at], and returns where to go on.
func (s *scanner) step(at int) int {
	switch s.src[at] {
	case '\\':
		if rest := s.src[at+1:]; rest != "" && (rest[0] == '`' || rest[0] == '\\') {
			return at + 2
		}
		return at + 1
	case '`', '~':
		return s.skipCode(at)
	case '[':
		return s.stepMistral(at)
	}
	t, ok := lexTag(s.src, at)
	switch {
	case ok && t.cut && s.growing:
		return undecided
	case !ok || t.kind() == prose || t.cut && isComparison(s.src[at:]):
		return at + 1
	}
	s.keep(at)
	s.changed = true
	s.from = s.skipMarkup(t)
	return s.from
}

// isComparison reports whether the end of a text, such as "<final b", is a comparison and not a tag that was cut off.
func isComparison(tail string) bool {
	return len(strings.Fields(tail)) > 1 && !strings.ContainsAny(tail, "=_|｜")
}

// keep adds the prose up to src[to] to the output. Of the white space on the two
// sides of removed markup, the side with more line breaks survives.
func (s *scanner) keep(to int) {
	text := s.src[s.from:to]
	s.from = to
	body := strings.TrimLeft(text, spaces)
	s.widenGap(text[:len(text)-len(body)])
	if body == "" {
		return
	}
	if len(s.out) > 0 {
		s.out = append(s.out, s.gap...)
	}
	words := strings.TrimRight(body, spaces)
	s.out = append(s.out, words...)
	s.gap, s.gapLines = "", 0
	s.widenGap(body[len(words):])
}

func (s *scanner) widenGap(space string) {
	if n := strings.Count(space, "\n"); space != "" && n >= s.gapLines {
		s.gap, s.gapLines = space, n
	}
}

// skipMarkup returns the end of the markup that begins with t.
func (s *scanner) skipMarkup(t tag) int {
	k := t.kind()
	switch {
	case t.cut:
		s.broken = s.broken || !t.closing && (k == callList || k == oneCall || t.dsml)
	case k == thought && t.closing:
		s.retract()
	case k == oneCall && !t.closing, k == callList && !t.closing && !t.empty:
		return s.skipCalls(t)
	case t.closing || t.empty:
	case k == thought:
		return s.skipThought(t)
	case k == result:
		return s.skipResult(t)
	case k == status:
		return s.skipStatus(t)
	case k == header:
		return s.skipHeader(t)
	}
	return t.end
}

// retract handles a closing tag with no opening one: the chat template had
// opened the block, so all that came before was reasoning.
func (s *scanner) retract() {
	s.retracted = s.retracted || len(s.out) > 0
	s.think(string(s.out))
	s.out, s.calls, s.broken = s.out[:0], nil, false
}

func (s *scanner) think(text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		s.thoughts = append(s.thoughts, text)
	}
}

// skipThought ends reasoning at its closing tag or, if it has none, at <final>.
func (s *scanner) skipThought(open tag) int {
	stop := tag{start: len(s.src), end: len(s.src)}
	closer, ok := nextTag(s.src, open.end, func(t tag) bool {
		if s.src[t.start-1] == '`' && strings.HasPrefix(s.src[t.end:], "`") {
			return false
		}
		if t.name == "final" && !t.closing && !s.growing {
			stop = t
		}
		return t.closing && t.kind() == thought
	})
	if ok {
		stop = closer
	}
	s.think(s.src[open.end:stop.start])
	return stop.end
}

// skipResult returns the end of an echoed tool result. It counts depth, since one result may quote another.
func (s *scanner) skipResult(open tag) int {
	depth := 1
	return s.skipTo(open.end, func(t tag) bool {
		if t.closes(open) {
			depth--
		} else if t.name == open.name && !t.empty {
			depth++
		}
		return depth == 0
	}).end
}

func (s *scanner) skipStatus(open tag) int {
	if !s.noStatusEnds {
		if closer, ok := closerOf(s.src, open); ok {
			return closer.end
		}
		s.noStatusEnds = true
	}
	if s.growing {
		return len(s.src)
	}
	return open.end
}

// skipTo is nextTag, with the end of the text standing in for a missing tag.
func (s *scanner) skipTo(from int, match func(tag) bool) tag {
	if t, ok := nextTag(s.src, from, match); ok {
		return t
	}
	return tag{start: len(s.src), end: len(s.src), cut: true}
}

// skipHeader skips the header of a chat template's message, and its body too
// unless that is the assistant speaking to the user.
func (s *scanner) skipHeader(open tag) int {
	head, body := s.readHeader(open)
	if body == undecided {
		return len(s.src)
	}
	s.widenGap("\n\n")
	var recipient string
	var analysis, foreign bool
	for i, word := range strings.FieldsFunc(head, func(r rune) bool { return strings.ContainsRune(spaces+"<|>", r) }) {
		if to, ok := strings.CutPrefix(word, "to="); ok {
			recipient = to
		}
		analysis = analysis || word == "analysis"
		foreign = foreign || i == 0 && isOtherRole(word)
	}
	if !foreign && !analysis && recipient == "" {
		return body
	}
	end := s.skipTo(body, endsMessage).start
	switch {
	case foreign:
	case recipient != "":
		s.addCall(recipient, []byte(s.src[body:end]))
	default:
		s.think(s.src[body:end])
	}
	return end
}

// readHeader returns the header that open begins, and where the body starts.
func (s *scanner) readHeader(open tag) (head string, body int) {
	window := s.src[:min(len(s.src), open.end+maxHeader)]
	mayGrow := len(window) == len(s.src) && s.growing
	if open.name != "im_start" && open.name != "start_of_turn" {
		t, ok := nextTag(window, open.end, func(t tag) bool {
			return t.token && (t.name == "message" || t.name == "end_header_id")
		})
		if ok {
			return s.src[open.end:t.start], t.end
		}
		if mayGrow {
			return "", undecided
		}
	}
	l := lexer{rest: window[open.end:]}
	word := l.word()
	switch {
	case l.rest == "" && mayGrow:
		return "", undecided
	case isOtherRole(word), word == "assistant", word == "model", open.name == "channel":
		return word, open.end + len(word)
	}
	return "", open.end
}

func isOtherRole(word string) bool {
	switch word {
	case "user", "system", "developer", "tool", "ipython":
		return true
	}
	return strings.HasPrefix(word, "functions.")
}

func endsMessage(t tag) bool {
	switch t.name {
	case "end", "call", "return", "im_end", "eot_id":
		return t.token
	}
	return t.name == "end_of_turn" || t.kind() == header
}
