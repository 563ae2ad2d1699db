package steps

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Param is a value that the caller gives.
type Param struct {
	Name        string          `json:"name"`
	Type        string          `json:"type,omitempty"` // string (if empty), number, integer or boolean
	Description string          `json:"description,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	// Required, if nil, is true unless there is a Default.
	Required *bool `json:"required,omitempty"`
	Line     int   `json:"-"`
}

// Params are the parameters of a file, in their order.
type Params []Param

// parseParams reads a list of parameters or of bare names, or a map from each
// name to its parameter, type or description.
func parseParams(n *yaml.Node) (Params, error) {
	var params Params
	add := func(p Param, details *yaml.Node) error {
		for key, value := range fields(details) {
			if err := decodeField(&p, key, value, false); err != nil {
				return err
			}
		}
		p.Name, p.Type = strings.TrimSpace(p.Name), strings.ToLower(strings.TrimSpace(p.Type))
		if string(p.Default) == "null" {
			p.Default = nil
		}
		params = append(params, p)
		return nil
	}
	switch {
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			if err := add(Param{Name: item.Value, Line: item.Line}, item); err != nil {
				return nil, err
			}
		}
	case n.Kind == yaml.MappingNode:
		for key, value := range fields(n) {
			p := Param{Name: key.Value, Description: value.Value, Line: key.Line}
			if isType(value.Value) {
				p.Type, p.Description = value.Value, ""
			}
			if err := add(p, value); err != nil {
				return nil, err
			}
		}
	case !isNull(n):
		return nil, faultAt(n.Line, "params: want a list")
	}
	return params, nil
}

func isType(name string) bool {
	return slices.Contains([]string{"string", "number", "integer", "boolean"}, name)
}

func (p Param) kind() string { return cmp.Or(p.Type, "string") }

func (p Param) required() bool { return p.Default == nil && (p.Required == nil || *p.Required) }

// value checks a given value against the parameter's type. It takes "3" for 3
// and 3 for "3", since people and models both mix them up.
func (p Param) value(given json.RawMessage) (value, error) {
	text := string(given)
	if json.Unmarshal(given, &text) != nil && strings.ContainsAny(text, "{[") {
		return value{}, fmt.Errorf("%s: want a %s, not a list or an object", p.Name, p.kind())
	}
	if p.kind() == "string" {
		return value{text: text}, nil
	}
	text = strings.TrimSpace(text)
	var err error
	switch p.kind() {
	case "integer":
		_, err = strconv.ParseInt(text, 10, 64)
	case "number":
		_, err = strconv.ParseFloat(text, 64)
	default:
		err = json.Unmarshal([]byte(text), new(bool))
	}
	if err != nil || text == "null" || !json.Valid([]byte(text)) {
		return value{}, fmt.Errorf("%s: %q is not a valid %s", p.Name, text, p.kind())
	}
	return value{text: text, typed: true}, nil
}

// Schema returns the JSON Schema of the arguments, for offering the file as a tool.
func (ps Params) Schema() json.RawMessage {
	type property struct {
		Type        string          `json:"type"`
		Description string          `json:"description,omitempty"`
		Default     json.RawMessage `json:"default,omitempty"`
	}
	schema := struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required,omitempty"`
	}{Type: "object", Properties: map[string]property{}}
	for _, p := range ps {
		prop := property{Type: p.kind(), Description: p.Description}
		if v, err := p.value(p.Default); p.Default != nil && err == nil {
			prop.Default = v.json()
		}
		schema.Properties[p.Name] = prop
		if p.required() {
			schema.Required = append(schema.Required, p.Name)
		}
	}
	data, _ := json.Marshal(schema) // text and checked values always encode
	return data
}

// Bind checks a call's arguments, a JSON object, and starts a run with them.
func (ps Params) Bind(args json.RawMessage, d Dialect) (*Scope, error) {
	var given map[string]json.RawMessage
	if len(args) > 0 && json.Unmarshal(args, &given) != nil {
		return nil, errors.New("the arguments must be a JSON object")
	}
	scope := &Scope{dialect: d, values: map[string]value{}}
	var names []string
	for _, p := range ps {
		names = append(names, p.Name)
		raw := given[p.Name]
		if raw == nil || string(raw) == "null" {
			raw = p.Default
		}
		var v value
		var err error
		switch {
		case raw != nil:
			v, err = p.value(raw)
		case p.required():
			err = fmt.Errorf("%s is required", p.Name)
		default:
			v.absent = p.kind() != "string"
		}
		if err != nil {
			return nil, err
		}
		scope.values[p.Name] = v
	}
	for name := range given {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no parameter %q: the parameters are %q", name, names)
		}
	}
	return scope, nil
}
