package markup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// A Call is a tool call that a model wrote as text.
type Call struct {
	Name      string
	Arguments json.RawMessage // always a JSON object
}

// skipCalls records the calls in the block that open begins, and returns its end.
func (s *scanner) skipCalls(open tag) int {
	if open.empty {
		s.addCall(open.label, []byte("{}"))
		return open.end
	}
	closer := s.skipTo(s.skipJSON(open.end), func(t tag) bool { return t.closes(open) })
	body := s.src[open.end:closer.start]
	if open.kind() == oneCall {
		s.readCall(open, body, closer.cut)
	} else {
		s.readList(body, closer.cut)
	}
	return closer.end
}

// skipJSON steps over a JSON object at src[at], whose strings may hold any tag.
func (s *scanner) skipJSON(at int) int {
	if !strings.HasPrefix(strings.TrimLeft(s.src[at:], spaces), "{") {
		return at
	}
	dec := json.NewDecoder(strings.NewReader(s.src[at:]))
	err := dec.Decode(new(json.RawMessage))
	switch {
	case err == nil:
		return at + int(dec.InputOffset())
	case s.growing && errors.Is(err, io.ErrUnexpectedEOF):
		return len(s.src)
	}
	return at
}

// readList reads the content of a block such as <tool_call> or <function_calls>.
func (s *scanner) readList(body string, cut bool) {
	body = strings.TrimSpace(body)
	switch {
	case body == "":
		s.broken = s.broken || cut
	case body[0] == '<':
		s.readTagged(body, cut)
	case body[0] == '{', body[0] == '[', body[0] == '`':
		s.readJSON(unfence(body))
	case cut:
		s.broken = true
	default: // GLM: the name, then the arguments
		l := lexer{rest: body}
		name := l.word()
		s.readCall(tag{label: name}, l.rest, false)
	}
}

// readTagged reads a list in which each call has tags of its own.
func (s *scanner) readTagged(body string, cut bool) {
	found := false
	for at := 0; ; {
		open, ok := nextTag(body, at, func(t tag) bool {
			k := t.kind()
			return !t.closing && (k == oneCall || k == callList || k == result || k == thought)
		})
		if !ok {
			s.broken = s.broken || !found || cut && strings.TrimSpace(body[at:]) != ""
			return
		}
		at = open.end
		var inner string
		if !open.empty {
			closer, ok := closerOf(body, open)
			if !ok {
				s.broken = true
				return
			}
			inner, at = body[open.end:closer.start], closer.end
		}
		switch open.kind() {
		case oneCall:
			s.readCall(open, inner, false)
		case callList:
			// A list holds only lists of another name, so the recursion is shallow.
			s.readList(inner, false)
		default:
			continue
		}
		found = true
	}
}

// readCall reads the arguments of the call that open names.
func (s *scanner) readCall(open tag, body string, cut bool) {
	name := open.label
	if open.token {
		name, body = splitTokenCall(body)
	}
	body = unfence(body)
	switch {
	case cut:
		s.broken = true
	case body == "" || body[0] == '<':
		s.addCall(name, parameters(body))
	default:
		s.addCall(name, []byte(body))
	}
}

// splitTokenCall splits DeepSeek's and Kimi's "name<|separator|>arguments".
func splitTokenCall(body string) (name, arguments string) {
	sep, ok := nextTag(body, 0, func(t tag) bool { return t.token })
	if !ok {
		return "", ""
	}
	name, arguments = strings.TrimSpace(body[:sep.start]), body[sep.end:]
	if name == "function" { // DeepSeek R1 gives the type first
		name, arguments, _ = strings.Cut(arguments, "\n")
	}
	name, _, _ = strings.Cut(name, ":") // Kimi numbers its calls
	return name, arguments
}

// parameters turns a run of parameter tags into a JSON object, or returns nil
// if body holds anything else: half a call must not run.
func parameters(body string) []byte {
	args := map[string]json.RawMessage{}
	var key string
	for body != "" {
		if body[0] != '<' {
			return nil
		}
		open, ok := lexTag(body, 0)
		if !ok || open.cut || open.closing {
			return nil
		}
		value, end := "", open.end
		if !open.empty {
			closer, ok := closerOf(body, open)
			if !ok {
				return nil
			}
			value, end = unwrap(body[open.end:closer.start]), closer.end
		}
		body = strings.TrimLeft(body[end:], spaces)
		if open.name == "arg_key" {
			key = strings.TrimSpace(value)
			continue
		}
		encoded := []byte(value)
		if !open.holdsJSON || !json.Valid(encoded) {
			encoded, _ = json.Marshal(value) // a string always encodes
		}
		args[cmp.Or(key, open.label, open.name)], key = encoded, ""
	}
	if key != "" {
		return nil
	}
	object, _ := json.Marshal(args) // each value is valid JSON
	return object
}

// unwrap removes the layout around a parameter's value, and no other space.
func unwrap(value string) string {
	if inner, ok := strings.CutPrefix(strings.TrimSpace(value), "<![CDATA["); ok {
		return strings.TrimSuffix(inner, "]]>")
	}
	for _, newline := range [...]string{"\r\n", "\n"} {
		if inner, ok := strings.CutPrefix(value, newline); ok {
			return strings.TrimSuffix(inner, newline)
		}
	}
	return value
}

// unfence removes the code fence that some models put around JSON arguments.
func unfence(body string) string {
	body = strings.TrimSpace(body)
	if inner, ok := strings.CutPrefix(body, "```"); ok {
		return strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(inner, "json"), "```"))
	}
	return body
}

type jsonCall struct {
	Name       string          `json:"name"`
	Arguments  json.RawMessage `json:"arguments"`
	Parameters json.RawMessage `json:"parameters"`
	Input      json.RawMessage `json:"input"`
	Args       json.RawMessage `json:"args"`
	Function   *jsonCall       `json:"function"`
}

// readJSON reads calls written as JSON objects, in an array or one after another.
func (s *scanner) readJSON(body string) {
	dec := json.NewDecoder(strings.NewReader(body))
	if strings.HasPrefix(body, "[") {
		_, _ = dec.Token() // the bracket just seen
	}
	for first := true; first || dec.More(); first = false {
		var c jsonCall
		if dec.Decode(&c) != nil {
			s.broken = true
			return
		}
		if c.Function != nil {
			c = *c.Function
		}
		args := cmp.Or(string(c.Arguments), string(c.Parameters), string(c.Input), string(c.Args), "{}")
		if args == "null" {
			args = "{}"
		}
		_ = json.Unmarshal([]byte(args), &args) // unquotes arguments given as a string, as in OpenAI's API
		s.addCall(c.Name, []byte(args))
	}
}

func (s *scanner) addCall(name string, arguments []byte) {
	name = strings.TrimPrefix(strings.TrimSpace(name), "functions.")
	arguments = bytes.TrimSpace(arguments)
	if name == "" || !bytes.HasPrefix(arguments, []byte("{")) || !json.Valid(arguments) {
		s.broken = true
		return
	}
	s.calls = append(s.calls, Call{Name: name, Arguments: arguments})
}
