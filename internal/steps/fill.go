package steps

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

const (
	prevOutput   = "prev_output"
	literalBrace = "{{}"
)

// Escape returns text that filling turns back into the given text. Use it on
// whatever is written into a step from a screen or a model.
func Escape(text string) string { return strings.ReplaceAll(text, "{", literalBrace) }

// A Scope is one run's arguments and the results of its steps so far.
type Scope struct {
	dialect Dialect
	values  map[string]value
	results []string
}

type value struct {
	text   string
	typed  bool // a number or a boolean
	absent bool // an optional one that was not given
}

func (v value) json() json.RawMessage {
	switch {
	case v.absent:
		return json.RawMessage("null")
	case v.typed:
		return json.RawMessage(v.text)
	}
	return quote(v.text)
}

// Record notes the result of the next step. Call it for every step, in order.
func (s *Scope) Record(result string) { s.results = append(s.results, result) }

// Args returns the run's arguments as a JSON object, with defaults filled in.
func (s *Scope) Args() json.RawMessage {
	args := map[string]json.RawMessage{}
	for name, v := range s.values {
		args[name] = v.json()
	}
	data, _ := json.Marshal(args) // the values were checked by Bind
	return data
}

// Text fills the placeholders of a text. What it puts in is never read again,
// so a value that looks like a placeholder stays as it is.
func (s *Scope) Text(text string) string {
	return s.dialect.replace(text, func(name string) string { return s.lookup(name).text })
}

func (s *Scope) lookup(name string) value {
	i, err := strconv.Atoi(name)
	if name == prevOutput {
		i, err = len(s.results)-1, nil
	}
	if err == nil && i >= 0 && i < len(s.results) {
		return value{text: s.results[i]}
	}
	return s.values[name]
}

// Fill returns the step with its arguments and extra fields filled in. Values
// go inside JSON strings, so they cannot add or change a field. An argument
// that is only the placeholder of a number or a boolean takes that type.
func (s Step[X]) Fill(scope *Scope) (Step[X], error) {
	args, err := s.argsNode()
	if err != nil {
		return s, err
	}
	extra, err := toNode(s.Extra)
	if err != nil {
		return s, err
	}
	eachText(args, func(n *yaml.Node) {
		if name, size := scope.dialect.placeholder(n.Value); size > 0 && size == len(n.Value) {
			if v := scope.lookup(name); v.typed || v.absent {
				n.Tag, n.Value = "", string(v.json())
				return
			}
		}
		n.Value = scope.Text(n.Value)
	})
	eachText(extra, func(n *yaml.Node) { n.Value = scope.Text(n.Value) })
	filled := Step[X]{Tool: s.Tool, Args: toJSON(args), Line: s.Line}
	if err := json.Unmarshal(toJSON(extra), &filled.Extra); err != nil {
		return s, fmt.Errorf("fill the step at line %d: %w", s.Line, err)
	}
	return filled, nil
}

// eachText visits every string in a tree, keys excepted.
func eachText(n *yaml.Node, visit func(*yaml.Node)) {
	if n.Tag == "!!str" {
		visit(n)
	}
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 1 {
			eachText(child, visit)
		}
	}
}

// replace puts with(name) in the place of each placeholder.
func (d Dialect) replace(text string, with func(name string) string) string {
	var b strings.Builder
	for {
		i := strings.IndexByte(text, '{')
		if i < 0 {
			return b.String() + text
		}
		b.WriteString(text[:i])
		text = text[i:]
		name, size := d.placeholder(text)
		switch {
		case size > 0:
			b.WriteString(with(name))
		case d == Shortcut && strings.HasPrefix(text, literalBrace):
			b.WriteByte('{')
			size = len(literalBrace)
		default:
			b.WriteByte('{')
			size = 1
		}
		text = text[size:]
	}
}

// placeholder returns the name and length of the placeholder that starts text,
// or a length of 0.
func (d Dialect) placeholder(text string) (name string, size int) {
	var rest, end string
	switch {
	case strings.HasPrefix(text, "{{"):
		rest, end = strings.TrimLeft(text[2:], " "), "}}"
	case strings.HasPrefix(text, "{") && d == Shortcut:
		rest, end = text[1:], "}"
	default:
		return "", 0
	}
	after := strings.TrimLeftFunc(rest, isNameRune)
	name = rest[:len(rest)-len(after)]
	if end == "}}" {
		after = strings.TrimLeft(after, " ")
	}
	if name == "" || !strings.HasPrefix(after, end) {
		return "", 0
	}
	return name, len(text) - len(after) + len(end)
}

func isNameRune(r rune) bool {
	return r == '_' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r)
}
