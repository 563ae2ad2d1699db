package device

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A param is one argument of a tool, and its own JSON Schema.
type param struct {
	Type     string   `json:"type"`
	Enum     []string `json:"enum,omitempty"`
	About    string   `json:"description,omitempty"`
	name     string
	required bool
	hidden   bool
}

func text(name string) param  { return param{name: name, Type: "string"} }
func whole(name string) param { return param{name: name, Type: "integer"} }
func flag(name string) param  { return param{name: name, Type: "boolean"} }

func choice[S ~string](name string, values ...S) param {
	p := text(name)
	for _, v := range values {
		p.Enum = append(p.Enum, string(v))
	}
	return p
}

func (p param) needed() param {
	p.required = true
	return p
}

// unlisted keeps a rarely used argument out of the schema, and still accepts it.
func (p param) unlisted() param {
	p.hidden = true
	return p
}

type schema struct {
	Type       string           `json:"type"`
	Properties map[string]param `json:"properties"`
	Required   []string         `json:"required,omitempty"`
}

func (t tool) schema() schema {
	s := schema{Type: "object", Properties: map[string]param{}}
	for _, p := range t.params {
		if !p.hidden {
			s.Properties[p.name] = p
		}
		if p.required {
			s.Required = append(s.Required, p.name)
		}
	}
	return s
}

// checkArgs holds a call's arguments to the schema, and returns them in the
// declared types: models often send "12" for 12, or null for "not given".
func (t tool) checkArgs(raw json.RawMessage) (json.RawMessage, error) {
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, errors.New("the arguments must be a JSON object")
	}
	args, names := map[string]json.RawMessage{}, []string{}
	for _, p := range t.params {
		names = append(names, p.name)
		value := given[p.name]
		if value == nil || bytes.Equal(value, []byte("null")) || p.Enum != nil && bytes.Equal(value, []byte(`""`)) {
			if p.required {
				return nil, fmt.Errorf("%s is required", p.name)
			}
			continue
		}
		var err error
		if args[p.name], err = p.coerce(value); err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if len(names) > 0 && !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s has no argument %.40q: it takes %s", t.name, name, strings.Join(names, ", "))
		}
	}
	return json.Marshal(args)
}

func (p param) coerce(value json.RawMessage) (json.RawMessage, error) {
	var s string
	if json.Unmarshal(value, &s) != nil {
		if s = string(value); strings.ContainsAny(s, "{[") {
			return nil, fmt.Errorf("want a value of type %s", p.Type)
		}
	}
	word := strings.ToLower(strings.TrimSpace(s))
	switch {
	case p.Type == "integer" || p.Type == "number":
		f, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(f) || math.Abs(f) > math.MaxInt32 {
			return nil, errors.New("want a number")
		}
		if p.Type == "integer" {
			return json.Marshal(int(math.Round(f)))
		}
		return json.Marshal(f)
	case p.Type == "boolean":
		b, err := strconv.ParseBool(word)
		if err != nil {
			return nil, errors.New("want true or false")
		}
		return json.Marshal(b)
	case p.Enum != nil:
		i := slices.IndexFunc(p.Enum, func(v string) bool { return strings.EqualFold(v, word) })
		if i < 0 {
			return nil, fmt.Errorf("want one of %s", strings.Join(p.Enum, ", "))
		}
		return json.Marshal(p.Enum[i])
	}
	return json.Marshal(s)
}

// with gives a handler its checked arguments as a struct.
func with[A any](run func(context.Context, *call, A) (*outcome, error)) handler {
	return func(ctx context.Context, c *call) (*outcome, error) {
		var args A
		if err := json.Unmarshal(c.args, &args); err != nil {
			return nil, fmt.Errorf("read arguments: %w", err)
		}
		return run(ctx, c, args)
	}
}
