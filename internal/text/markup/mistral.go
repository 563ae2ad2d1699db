package markup

import (
	"encoding/json"
	"strings"
)

// Mistral's control tokens are in square brackets.
const (
	mistralCalls   = "[TOOL_CALLS]"
	mistralResults = "[TOOL_RESULTS]"
	mistralThought = "[THINK]"
)

// stepMistral deals with the '[' at src[at], and returns where to go on.
func (s *scanner) stepMistral(at int) int {
	for _, token := range [...]string{mistralCalls, mistralResults, mistralThought} {
		body, found := strings.CutPrefix(s.src[at:], token)
		if !found {
			if s.growing && strings.HasPrefix(token, s.src[at:]) {
				return undecided
			}
			continue
		}
		s.keep(at)
		var rest string
		if token == mistralCalls {
			rest = s.readMistralCalls(body)
		} else {
			body, rest, _ = strings.Cut(body, "[/"+token[1:])
		}
		if token == mistralThought {
			s.think(body)
		}
		s.changed, s.from = true, len(s.src)-len(rest)
		return s.from
	}
	return at + 1
}

// readMistralCalls reads a JSON list of calls, or name[CALL_ID]id[ARGS]{...}
// with either token left out, and returns the text after it. No token closes a
// call, so one that cannot be read takes the rest of the text with it.
func (s *scanner) readMistralCalls(body string) (rest string) {
	l := lexer{rest: body}
	l.skipSpace()
	name := l.word()
	if l.eat("[CALL_ID]") {
		l.rest = strings.TrimLeftFunc(l.rest, func(r rune) bool { return r != '[' })
	}
	l.eat("[ARGS]")
	l.skipSpace()
	if l.rest != "" && l.rest[0] != '{' && l.rest[0] != '[' && !strings.Contains(body[:len(body)-len(l.rest)], "[") {
		return body // the token alone, before prose
	}
	var value json.RawMessage
	dec := json.NewDecoder(strings.NewReader(l.rest))
	switch {
	case dec.Decode(&value) != nil:
		s.broken = true
		return ""
	case name == "":
		s.readJSON(string(value))
	default:
		s.addCall(name, value)
	}
	return l.rest[dec.InputOffset():]
}
