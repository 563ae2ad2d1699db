package json5

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

var documents = map[string]string{
	`{a: 1, 'b': "x", $c_1: [1,2,], 名: null,}`:     `{"a":1,"b":"x","$c_1":[1,2],"名":null}`,
	"// top\n/* a\nb */ {u: 'http://x' // end\n}":  `{"u":"http://x"}`,
	`[0x2000, -0XfF, .5, 5., +1, 1.e3, 1E-2, -0]`:  `[8192,-255,0.5,5,1,1e3,1e-2,-0]`,
	`[200000000000000001234, 0xFFFFFFFFFFFFFFFFF]`: `[200000000000000001234,295147905179352825855]`,
	`[Infinity, -Infinity, NaN]`:                   `[null,null,null]`,
	`'\x41\u4e2d\uD83D\uDE42\'\"\q\0\v<'`:          `"A中🙂'\"q\u0000\u000b<"`,
	"'one \\\r\ntwo \\\nthree'":                    `"one two three"`,
	"\uFEFF{\u00A0\\u0061b\u3000:\u2028true}":      `{"ab":true}`,
	`{port: ${PORT}}`:                              `{"port":"${PORT}"}`,
	"// nothing":                                   `null`,
}

func TestAllOfJSON5BecomesJSON(t *testing.T) {
	for src, want := range documents {
		if got, err := toJSON(src); err != nil || string(got) != want {
			t.Errorf("toJSON(%q) = %s, %v; want %s", src, got, err, want)
		}
	}
}

func TestAMistakeIsPlacedAndExplained(t *testing.T) {
	for src, want := range map[string]string{
		"{\n a: 1\n b: 2}":       "line 3, column 2: found 'b'; want a comma",
		"{\r a: 1\r b: 2}":       "line 3, column 2",
		"{\n a: [1,\n":           "the ] of what was opened on line 2",
		"{名字: “x”}":              "column 6: found the typographic",
		"{a: sk-secret}":         "found 's'; want a value; text needs quotes",
		"{a: 'x\n}":              "line 1, column 7: the string has no closing '",
		`{a: "C:\users"}`:        `write \\ or /`,
		"{1: 2}":                 "needs quotes",
		"{a-b: 2}":               "needs quotes",
		"[007]":                  "want a value",
		"[1,,2]":                 "want a value",
		"[+-1]":                  "want a value",
		"[${A]":                  "want a value",
		"{}}":                    "a } too many",
		"{} /* x":                "has no */",
		strings.Repeat("[", 1e6): "nested more than 64",
	} {
		if _, err := Parse(src); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.30q): %v; want %q", src, err, want)
		}
	}
}

func TestSetKeepsCommentsAndLayout(t *testing.T) {
	for _, c := range []struct{ src, path, want string }{
		{"{a: /* old */ 1, // why\n}", "a", "{a: /* old */ 7, // why\n}"},
		{"{\n\ta: 1 // why\n}", "b", "{\n\ta: 1, // why\n\t\"b\": 7\n}"},
		{"{\n  a: 1,\n}", "b.c", "{\n  a: 1,\n  \"b\": {\n    \"c\": 7\n  },\n}"},
		{"{ a: 1 }", "b", `{ a: 1, "b": 7 }`},
		{"{a: [1, {b: 2}]}", "a.1.b", "{a: [1, {b: 7}]}"},
		{"// mine", "a", "// mine\n{\n  \"a\": 7\n}\n"},
	} {
		got, err := Set(c.src, strings.Split(c.path, "."), &Value{Kind: Number, Text: "7"})
		if err != nil || got != c.want {
			t.Errorf("Set(%q, %s) = %q, %v; want %q", c.src, c.path, got, err, c.want)
		}
	}
}

// FuzzParse checks the parser against encoding/json, and that an edit reads back.
func FuzzParse(f *testing.F) {
	for src, asJSON := range documents {
		f.Add(src)
		f.Add(asJSON)
	}
	f.Add(`["\uD800\u0041", "\uDC00"]`)
	decode := func(t *testing.T, data []byte) (v any) {
		d := json.NewDecoder(bytes.NewReader(data))
		d.UseNumber()
		if err := d.Decode(&v); err != nil {
			t.Fatalf("%q is not JSON: %v", data, err)
		}
		return v
	}
	f.Fuzz(func(t *testing.T, src string) {
		isJSON := json.Valid([]byte(src)) && utf8.ValidString(src) && strings.Count(src, "[")+strings.Count(src, "{") <= MaxDepth
		v, err := Parse(src)
		if err != nil {
			if _, ok := errors.AsType[*SyntaxError](err); !ok || isJSON {
				t.Fatalf("Parse(%q): %v", src, err)
			}
			return
		}
		got := decode(t, v.JSON())
		if isJSON && !strings.Contains(src, "E") && !reflect.DeepEqual(got, decode(t, []byte(src))) {
			t.Fatalf("%q was read as %s", src, v.JSON())
		}
		if edited, err := Set(src, []string{"a", "b"}, &Value{Kind: String, Text: "new"}); err == nil {
			v, err := Parse(edited)
			if b := v.Member("a").Member("b"); err != nil || b == nil || b.Text != "new" {
				t.Fatalf("%q was edited to %q: %v", src, edited, err)
			}
		}
	})
}

func toJSON(src string) ([]byte, error) {
	v, err := Parse(src)
	if err != nil {
		return nil, err
	}
	return v.JSON(), nil
}
