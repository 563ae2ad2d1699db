package delivery

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/hermesgateway/hermes-gateway/internal/text/markdown"
)

func byteLength(s string) int { return len(s) }

func seed(t *testing.T) {
	t.Helper()
	if f := flag.Lookup("rapid.seed"); f.Value.String() == f.DefValue {
		if err := f.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}

// content is text less white space and bare fence lines, which splitting may move or add.
func content(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.Fields(line), ""); strings.Trim(strings.TrimSuffix(line, "go"), "`~") != "" {
			b.WriteString(line)
		}
	}
	return b.String()
}

func checkParts(t rapid.TB, text string, parts []string, limit int, measure func(string) int) {
	t.Helper()
	for _, part := range parts {
		if n := measure(part); n > limit || !utf8.ValidString(part) || strings.TrimSpace(part) == "" {
			t.Fatalf("part of size %d for a limit of %d: %q", n, limit, part)
		}
		for b := range markdown.Blocks(part) {
			if b.Fence != (markdown.Fence{}) && b.Closer == 0 {
				t.Fatalf("part leaves a fence open: %q", part)
			}
		}
	}
	if got, want := content(strings.Join(parts, "\n")), content(text); got != want {
		t.Fatalf("parts hold\n%q, want\n%q", got, want)
	}
}

func TestSplitPartsFitAndLoseNothing(t *testing.T) {
	seed(t)
	clusters := []string{"👩‍👩‍👧‍👦", "🇳🇿", "👍🏽", "e\u0301"}
	word := rapid.SampledFrom(append([]string{"tap", " ", " ", "电量", "。", ". ", "\n", "\n\n", "\r\n", "x`y`z", "a```b", strings.Repeat("w", 90)}, clusters...))
	rapid.Check(t, func(t *rapid.T) {
		text := "start\n"
		for range rapid.IntRange(1, 8).Draw(t, "blocks") {
			body := strings.Join(rapid.SliceOfN(word, 20, 150).Draw(t, "words"), "")
			if marker := rapid.SampledFrom([]string{"", "```", "````", "  ~~~"}).Draw(t, "fence"); marker != "" {
				body = marker + "go\n" + body + "\n" + marker
			}
			text += body + "\n"
		}
		limit, measure := rapid.IntRange(80, 600).Draw(t, "limit"), utf8.RuneCountInString
		if rapid.Bool().Draw(t, "bytes") {
			measure = byteLength
		}
		parts := split(text, limit, measure)
		checkParts(t, text, parts, limit, measure)
		for _, c := range clusters {
			if got, want := strings.Count(strings.Join(parts, "\n"), c), strings.Count(text, c); got != want {
				t.Fatalf("%d of %d %s are whole", got, want, c)
			}
		}
	})
}

func TestReopenedFencesAreCounted(t *testing.T) {
	text := "```go " + strings.Repeat("t", 294) + "\n" + strings.Repeat("\tcall(something)\n", 280) + "```"
	parts := split(text, 2000, utf8.RuneCountInString)
	checkParts(t, text, parts, 2000, utf8.RuneCountInString)
	if len(parts) != 3 || !strings.HasPrefix(parts[1], "```go\n\tcall(something)\n") {
		t.Errorf("want 3 parts that keep the language and the indentation, got %q", parts)
	}
}

func TestSplitBreaksWhereAReaderWould(t *testing.T) {
	for _, want := range [][]string{
		{"One short paragraph.\n", "Another one\nover two lines of text."},
		{"Run this command now:", "```sh\nadb devices\nadb shell\n```"},
		{"This is the first sentence.", "And here comes the second one."},
	} {
		sep := "\n"
		if strings.HasPrefix(want[0], "This") {
			sep = " "
		}
		got := split(strings.Join(want, sep), 40, utf8.RuneCountInString)
		if want[0] = strings.TrimSpace(want[0]); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("```go\n"+strings.Repeat("a 👍🏽\n", 30)+"```\n\ntext", uint8(0))
	f.Add("e"+strings.Repeat("\u0301", 200), uint8(3))
	f.Add(strings.Repeat("`", 90)+"\ncode\n", uint8(9))
	f.Fuzz(func(t *testing.T, text string, extra uint8) {
		text = strings.ToValidUTF8(text, "?")
		limit := 40 + int(extra)
		parts := split(text, limit, byteLength)
		for _, part := range parts {
			if len(part) > limit || !utf8.ValidString(part) {
				t.Fatalf("part %q for a limit of %d", part, limit)
			}
		}
		rest := strings.Join(parts, "")
		for _, r := range strings.Join(strings.Fields(text), "") {
			if r == '`' || r == '~' || r == '>' {
				continue
			}
			var ok bool
			if _, rest, ok = strings.Cut(rest, string(r)); !ok {
				t.Fatalf("lost %q from %q: %q", r, text, parts)
			}
		}
	})
}

func BenchmarkSplit(b *testing.B) {
	for name, unit := range map[string]string{
		"prose":   "电量 is fine 👍🏽. More words follow.\n\n",
		"oneLine": "👩‍👩‍👧‍👦🇳🇿",
		"code":    "```go\n" + strings.Repeat("x := 1\n", 500) + "```\n",
	} {
		for _, size := range []int{20_000, 200_000} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					split(text, 2000, utf8.RuneCountInString)
				}
			})
		}
	}
}
