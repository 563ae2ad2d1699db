package json5

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"
)

// A Kind is the type of a value.
type Kind int

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "text", "a list", "an object"}[k]
}

// A Value is one value of a document.
type Value struct {
	Kind     Kind
	Key      string   // its key, in an object
	Text     string   // a string's contents, or a number or boolean as written
	Children []*Value // of an array or object, in order, repeated keys included
	Line     int      // of its key if it has one, from 1

	keyStart, start, end int // byte offsets
}

// Member returns the last member of an object with the given key, or nil.
func (v *Value) Member(key string) *Value {
	if v == nil || v.Kind != Object {
		return nil
	}
	for _, child := range slices.Backward(v.Children) {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// JSON returns v as compact JSON. Infinity and NaN, which JSON lacks, become null.
func (v *Value) JSON() []byte { return v.appendJSON(nil) }

func (v *Value) appendJSON(b []byte) []byte {
	switch {
	case v == nil || v.Kind == Null:
		return append(b, "null"...)
	case v.Kind == Bool:
		return append(b, v.Text...)
	case v.Kind == Number:
		number, _ := jsonNumber(v.Text)
		return append(b, number...)
	case v.Kind == String:
		return append(b, Quote(v.Text)...)
	}
	brackets := "[]"
	if v.Kind == Object {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, child := range v.Children {
		if i > 0 {
			b = append(b, ',')
		}
		if v.Kind == Object {
			b = append(b, Quote(child.Key)+":"...)
		}
		b = child.appendJSON(b)
	}
	return append(b, brackets[1])
}

// Quote returns s as a JSON string.
func Quote(s string) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}

// maxHexDigits bounds the one conversion that is not linear.
const maxHexDigits = 256

// jsonNumber respells a JSON5 number for JSON, losing no digit.
func jsonNumber(text string) (string, bool) {
	sign, body := "", strings.TrimPrefix(text, "+")
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		sign, body = "-", rest
	}
	if body == "Infinity" || body == "NaN" {
		return "null", true
	}
	body = strings.ToLower(body)
	if digits, hex := strings.CutPrefix(body, "0x"); hex {
		if digits == "" || len(digits) > maxHexDigits || strings.Trim(digits, "0123456789abcdef") != "" {
			return "", false
		}
		n, _ := new(big.Int).SetString(digits, 16)
		return sign + n.String(), true
	}
	mantissa, _, _ := strings.Cut(body, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	if digits := whole + fraction; digits == "" || strings.Trim(digits, "0123456789") != "" {
		return "", false
	}
	if whole == "" {
		whole = "0"
	}
	if fraction != "" {
		fraction = "." + fraction
	}
	number := sign + whole + fraction + body[len(mantissa):]
	return number, json.Valid([]byte(number))
}
