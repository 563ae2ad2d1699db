package steps

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermesgateway/hermes-gateway/internal/toolargs"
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
	return slices.Contains(toolargs.Types, name)
}

func (p Param) kind() string { return cmp.Or(p.Type, "string") }

// checked returns the parameter as a tool's argument, and an error if its default is not of its type.
func (p Param) checked() (arg toolargs.Param, err error) {
	arg = toolargs.Param{Name: p.Name, Type: p.kind(), Description: p.Description}
	arg.Required = p.Default == nil && (p.Required == nil || *p.Required)
	if p.Default != nil {
		arg.Default, err = arg.Coerce(p.Default)
	}
	return arg, err
}

// Args returns the parameters as those of a tool.
func (ps Params) Args() toolargs.Params {
	args := make(toolargs.Params, len(ps))
	for i, p := range ps {
		args[i], _ = p.checked() // Check has reported a bad default.
	}
	return args
}

// Bind checks a call's arguments, a JSON object, and starts a run with them.
func (ps Params) Bind(raw json.RawMessage, d Dialect) (*Scope, error) {
	args, err := ps.Args().Check(raw)
	if err != nil {
		return nil, err
	}
	scope := &Scope{dialect: d, values: map[string]value{}}
	for _, p := range ps {
		var v value
		if p.kind() == toolargs.String {
			_ = json.Unmarshal(args[p.Name], &v.text) // One that is not given stays empty.
		} else {
			v = value{text: string(args[p.Name]), typed: true, absent: !args.Has(p.Name)}
		}
		scope.values[p.Name] = v
	}
	return scope, nil
}
