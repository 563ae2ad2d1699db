package markup

import (
	"encoding/json"
	"slices"
	"strings"
)

// Typed returns c's arguments with the types that the tool's JSON schema asks
// for. Parameters written as tags are all strings, so "4" becomes 4 where the
// schema wants a number. What does not fit is left for the tool to refuse.
func (c Call) Typed(schema json.RawMessage) json.RawMessage {
	var object struct {
		Properties map[string]json.RawMessage `json:"properties"`
	}
	var args map[string]json.RawMessage
	if json.Unmarshal(schema, &object) != nil || json.Unmarshal(c.Arguments, &args) != nil {
		return c.Arguments
	}
	for key, value := range args {
		var text string
		types := typesOf(object.Properties[key])
		if slices.Contains(types, "string") || json.Unmarshal(value, &text) != nil {
			continue
		}
		text = strings.TrimSpace(text)
		if lower := strings.ToLower(text); lower == "true" || lower == "false" { // Python's True
			text = lower
		}
		if json.Valid([]byte(text)) && slices.Contains(types, typeOf(text)) {
			args[key] = json.RawMessage(text)
		}
	}
	typed, _ := json.Marshal(args) // each value is valid JSON
	return typed
}

// typesOf lists the types that a schema allows, with "number" for "integer".
func typesOf(schema json.RawMessage) []string {
	var s struct {
		Type  json.RawMessage   `json:"type"`
		AnyOf []json.RawMessage `json:"anyOf"`
		OneOf []json.RawMessage `json:"oneOf"`
	}
	if json.Unmarshal(schema, &s) != nil {
		return nil
	}
	types := make([]string, 1)
	if json.Unmarshal(s.Type, &types[0]) != nil {
		_ = json.Unmarshal(s.Type, &types) // a list, or absent
	}
	if i := slices.Index(types, "integer"); i >= 0 {
		types[i] = "number"
	}
	for _, choice := range slices.Concat(s.AnyOf, s.OneOf) {
		types = append(types, typesOf(choice)...)
	}
	return types
}

func typeOf(validJSON string) string {
	switch validJSON[0] {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	return "number"
}
