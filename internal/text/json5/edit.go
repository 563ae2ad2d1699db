package json5

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Set returns src with the value at path replaced or added, and every other
// byte, comments included, kept. Missing objects on the way are made; in a
// list, a step of the path is an index.
func Set(src string, path []string, value *Value) (string, error) {
	v, err := Parse(src)
	if err != nil {
		return "", err
	}
	if len(path) == 0 || len(path) > MaxDepth {
		return "", errors.New("the key is empty or too deep")
	}
	if v == nil {
		if src != "" && !strings.HasSuffix(src, "\n") {
			src += "\n"
		}
		return Set(src+"{}\n", path, value)
	}
	for i, step := range path {
		child := v.Step(step)
		switch {
		case child != nil:
			v = child
		case v.Kind == Object:
			return insert(src, v, path[i:], value), nil
		case v.Kind == Null:
			return src[:v.start] + nest(path[i:], value, indentAt(src, v.start)) + src[v.end:], nil
		default:
			return "", fmt.Errorf("%s is %s with no %q in it", strings.Join(path[:i], "."), v.Kind, step)
		}
	}
	return src[:v.start] + value.literal() + src[v.end:], nil
}

// Step returns the member with the given key or the item with the given index, or nil.
func (v *Value) Step(step string) *Value {
	if i, err := strconv.Atoi(step); err == nil && v != nil && v.Kind == Array && 0 <= i && i < len(v.Children) {
		return v.Children[i]
	}
	return v.Member(step)
}

// literal spells a value for the file. A number keeps its spelling, since 1e3 may be a password.
func (v *Value) literal() string {
	if v.Kind == Number {
		return v.Text
	}
	return string(v.JSON())
}

// insert adds a last member to object, laid out like its neighbours.
func insert(src string, object *Value, path []string, value *Value) string {
	closer := object.end - 1
	// What follows the last member on its line, such as a comment, stays with it.
	at := len(strings.TrimRight(src[:closer], " \t\r\n"))
	outer := indentAt(src, object.start)
	member := func(indent string) string { return Quote(path[0]) + ": " + nest(path[1:], value, indent) }
	if len(object.Children) == 0 {
		return src[:at] + "\n" + outer + "  " + member(outer+"  ") + "\n" + outer + src[closer:]
	}

	last := object.Children[len(object.Children)-1]
	p := &parser{src: src, pos: last.end}
	_ = p.space() // it has been parsed once already
	before, after := ",", ""
	if p.take(",") {
		before, after = "", ","
	}
	indent, gap := indentAt(src, last.keyStart), " "
	if strings.ContainsFunc(src[at:closer], isLineBreak) {
		gap = "\n" + indent
	}
	return src[:last.end] + before + src[last.end:at] + gap + member(indent) + after + src[at:]
}

// nest wraps value in one object for each step of path.
func nest(path []string, value *Value, indent string) string {
	if len(path) == 0 {
		return value.literal()
	}
	inner := indent + "  "
	return "{\n" + inner + Quote(path[0]) + ": " + nest(path[1:], value, inner) + "\n" + indent + "}"
}

// indentAt returns the white space that starts the line holding offset.
func indentAt(src string, offset int) string {
	line := src[strings.LastIndexByte(src[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
