package discord

import (
	"strings"
	"testing"
	"unicode"
)

const table = "| App | Use |\n|:--|--:|\n| Maps | 12% |\n| a\\|b | 3% |"

func TestTablesBecomeReadable(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"narrow":        {"Battery:\n" + table + "\nDone.", "Battery:\n```\nApp   Use\n----  ---\nMaps  12%\na|b   3%\n```\nDone."},
		"Chinese":       {"应用 | 耗电\n--- | ---\n微信 | 12%", "**应用 · 耗电**\n- **微信** · 12%"},
		"with Markdown": {"|Job|Next|Log|\n|-|-|-|\n|**a**|8:00|[x](https://example.com)|\n|b||`c`|extra|", "**Job · Next · Log**\n- **a** · Next: 8:00 · Log: [x](https://example.com)\n- **b** · Log: `c` · extra"},
		"deep heading":  {"##### Steps\n####tag", "### Steps\n####tag"},
		"after code":    {"```\nx\n```\n|a|\n|-|\n|b|", "```\nx\n```\n```\na\n-\nb\n```"},
	} {
		if got := new(Adapter).Format(c.in); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestFormatLeavesCodeAndProseAlone(t *testing.T) {
	for _, text := range []string{
		"", "a | b\nc | d\ne | f", "a | b\n---\nc | d",
		"```md\n" + table + "\n#### x\n```", "````\n```\n" + table + "\n````", "1. ~~~\n" + table,
	} {
		if got := new(Adapter).Format(text); got != text {
			t.Errorf("Format(%q) = %q, want it unchanged", text, got)
		}
	}
}

func FuzzFormatLosesNoWord(f *testing.F) {
	f.Add(table)
	f.Add("|甲|b|c|\n|-|-|-|\n|1||3|4|\n||\n```\n#### h")
	f.Fuzz(func(t *testing.T, text string) {
		got := new(Adapter).Format(text)
		for _, word := range strings.FieldsFunc(strings.ReplaceAll(text, "<br>", " "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if !strings.Contains(got, word) {
				t.Fatalf("Format(%q) = %q, which lacks %q", text, got, word)
			}
		}
	})
}
