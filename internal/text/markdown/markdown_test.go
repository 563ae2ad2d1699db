package markdown

import (
	"fmt"
	"strings"
	"testing"
)

func TestRewriteSparesCodeWhereverItsFenceStands(t *testing.T) {
	const table = "a | b\n--|--\n1 | 2"
	showCells := func(t Table) string { return fmt.Sprint(t.Rows) }
	for text, want := range map[string]string{
		"x\n" + table + "\ny":               "X\n[[a b] [1 2]]\nY",
		"|a\\|b|\n|:-:|":                    "[[a|b]]",
		"a | b\n--|--|--":                   "A | B\n--|--|--",
		"```\n" + table + "\n```\nx":        "```\n" + table + "\n```\nX",
		"- ```go\n  code\n  ```\nx":         "- ```go\n  code\n  ```\nX",
		"> ~~~\n> code\n> ~~~\nx":           "> ~~~\n> code\n> ~~~\nX",
		"````\n```\ncode\n````\nx":          "````\n```\ncode\n````\nX",
		"```span``` x\n\n```\nnever closed": "```SPAN``` X\n\n```\nnever closed",
	} {
		if got := Rewrite(text, strings.ToUpper, showCells); got != want {
			t.Errorf("Rewrite(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzRewriteLosesNothing(f *testing.F) {
	f.Add("x\r\n\r\n|a|b|\n|-|-|\n|1|\n- ```\n|\n```")
	f.Fuzz(func(t *testing.T, text string) {
		sameLine := func(line string) string { return line }
		sameTable := func(t Table) string { return strings.Join(t.Lines, "\n") }
		if got := Rewrite(text, sameLine, sameTable); got != text {
			t.Errorf("Rewrite(%q) = %q", text, got)
		}
	})
}
