package markup

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
)

type stripCase struct{ Name, Input, Want string }

var stripCases = []stripCase{
	{"final ends unclosed reasoning", "<think>look first<final>Set for 07:15.</final>", "Set for 07:15."},
	{"final named in reasoning", "<think>wrap it in <final> tags</think><final>Yes.</final>", "Yes."},
	{"orphan closer", "Six sixes.</think>36", "36"},
	{"quoted opener", "Some emit `<think>` first. Then restart.", "Some emit `<think>` first. Then restart."},
	{"closer quoted in reasoning", "<think>cut at `</think>` then</think>Cut it.", "Cut it."},
	{"only reasoning", "<think>Hello! What now?", ""},
	{"mid-sentence", "It is <think>hm</think> on.", "It is on."},
	{"CRLF", "A.\r\n\r\n<think>\r\nx\r\n</think>\r\n\r\nB.", "A.\r\n\r\nB."},
	{"token after fence", "```sh\nls\n```<|im_end|>", "```sh\nls\n```"},
	{"fence after reasoning", "<think>x</think>~~~\n<think>\n~~~", "~~~\n<think>\n~~~"},
	{"fence in a list", "1. ```xml\n   <think>\n\n   ```\n2. Done.", "1. ```xml\n   <think>\n\n   ```\n2. Done."},
	{"stray backtick", "It`s on.\n\n<think>say `on`</think>", "It`s on."},
	{"escaped backtick", "A \\` mark<think>`</think>", "A \\` mark"},
	{"closer inside arguments", `<tool_call>{"name":"type","arguments":{"text":"</tool_call> hi"}}</tool_call>Typed.`, "Typed."},
	{"nested results", "<tool_result>a<tool_result>b</tool_result>c</tool_result>Read.", "Read."},
	{"invented user turn", "Bye.<|im_end|>\n<|im_start|>user\nwait<|im_end|>", "Bye."},
	{"llama header", "<|start_header_id|>assistant<|end_header_id|>\n\nHi.<|eot_id|>", "Hi."},
	{"gemma turn", "<start_of_turn>model\nHi.<end_of_turn>", "Hi."},
	{"cut token", "Done.<|im_e", "Done."},
	{"spelled by removal", "<thi<|eos|>nk>x</think>Yes.", "Yes."},
	{"mistral call, then prose", `[TOOL_CALLS]home[ARGS]{"a":"]"} Done.`, "Done."},
	{"mistral token alone", "Done. [TOOL_CALLS] That is all.", "Done. That is all."},
	{"mistral reasoning", "[THINK]Six sixes.[/THINK]36", "36"},
	{"mistral result", `[TOOL_RESULTS][TOOL_CALLS]home{}[/TOOL_RESULTS]Home.`, "Home."},
	{"ordinary brackets", "[a](b) [TODO] [think] `[TOOL_CALLS]x{}` [T", "[a](b) [TODO] [think] `[TOOL_CALLS]x{}` [T"},
	{
		"ordinary XML", "<tool>saw</tool> <status>ok</status> <function>f</function>\n",
		"<tool>saw</tool> <status>ok</status> <function>f</function>\n",
	},
	{"operators", "p <|> q, f <|x|> g and a <final b", "p <|> q, f <|x|> g and a <final b"},
}

func sharedCases(t *testing.T) (cases []stripCase) {
	data, err := os.ReadFile(testenv.Shared(t, "cases/markup.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var c stripCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	return cases
}

func checkCases(t *testing.T, cases []stripCase) {
	for _, c := range cases {
		if got := Strip(c.Input); got != c.Want {
			t.Errorf("%s: got %q, want %q", c.Name, got, c.Want)
		}
		if c.Name != "spelled by removal" {
			checkEveryPrefix(t, c.Input)
		}
	}
}

func TestStripRemovesEachKindOfLeak(t *testing.T)  { checkCases(t, stripCases) }
func TestStripPassesTheCapturedLeaks(t *testing.T) { checkCases(t, sharedCases(t)) }

// checkEveryPrefix streams raw a byte at a time. Whatever shows must be the
// start of the final answer, unless it is later reported as retracted.
func checkEveryPrefix(t rapid.TB, raw string) {
	t.Helper()
	if _, retracted := Partial(raw); retracted {
		return
	}
	final, shown := strings.TrimSpace(Strip(raw)), ""
	for n := range len(raw) + 1 {
		safe, _ := Partial(raw[:n])
		if !strings.HasPrefix(final, safe) || !strings.HasPrefix(safe, shown) {
			t.Fatalf("%q shows %q after %q, but %q ends as %q", raw[:n], safe, shown, raw, final)
		}
		shown = safe
	}
}

func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if f := flag.Lookup("rapid.seed"); f.Value.String() == f.DefValue {
		if err := f.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

func joined(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 5, 30), func(s []string) string { return strings.Join(s, "") })
}

var plainPieces = []string{
	"think", "final", " ", "\n", "\n\n", "\t", "电量", "👍🏽", "a < b", ">", "<3", "<div>", "</div>", "<thinker>", "List<T>", "|", "｜", "~",
	"<@1>", " `<think>` ", " ``a`</think>`` ", "\n```xml\n<tool_call>\n\n<|im_end|>\n```\n", "\n~~~\n</think>\n~~~\n",
}

var leakPieces = []string{
	"<think>SECRET</think>", "<THINKING a=\"1\">\n\nSECRET\n```\n</THINKING>", "<final>", "</final>", "<|im_end|>", "<｜end▁of▁sentence｜>",
	`<tool_call>{"name":"SECRET"}</tool_call>`, `<tool name="SECRET"/>`, "<tool_result>SECRET</tool_result>",
	`<status type="complete">SECRET</status>`, "<|channel|>analysis<|message|>SECRET<|end|>", "<|im_start|>assistant\n",
}

func TestTextWithoutMarkupIsUnchanged(t *testing.T) {
	check(t, func(t *rapid.T) {
		noTags := strings.ReplaceAll(rapid.String().Draw(t, "any"), "<", "< ")
		for _, text := range []string{joined(plainPieces...).Draw(t, "text"), noTags} {
			if got := Strip(text); got != text {
				t.Fatalf("Strip(%q) = %q", text, got)
			}
		}
	})
}

func TestStreamingNeverShowsMarkup(t *testing.T) {
	check(t, func(t *rapid.T) {
		raw := joined(append(leakPieces, plainPieces...)...).Draw(t, "raw")
		if got := Strip(raw); strings.Contains(got, "SECRET") {
			t.Fatalf("Strip(%q) = %q", raw, got)
		}
		checkEveryPrefix(t, raw)
	})
}

func TestStreamingShowsTheAnswerAsItComes(t *testing.T) {
	for _, c := range []struct {
		raw, want string
		retracted bool
	}{
		{"<think>a</think>It is o", "It is o", false},
		{"It is on.<thi", "It is on.", false},
		{"a < b", "a < b", false},
		{"```xml\n<think>x", "```xml\n<think>x", false},
		{"Use `<think>", "Use", false},
		{"电量"[:4], "电", false},
		{"Six sixes.</think>3", "3", true},
		{"</think>36", "36", false},
	} {
		if got, retracted := Partial(c.raw); got != c.want || retracted != c.retracted {
			t.Errorf("Partial(%q) = %q, %v", c.raw, got, retracted)
		}
	}
}

func TestReasoningIsRecovered(t *testing.T) {
	for raw, want := range map[string]string{
		"<think> a </think>x<thinking>b":          "a\n\nb",
		"first\n</think>x":                        "first",
		"<|channel|>analysis<|message|>hm<|end|>": "hm",
		"`<think>a</think>`":                      "",
	} {
		if got := Reasoning(raw); got != want {
			t.Errorf("Reasoning(%q) = %q, want %q", raw, got, want)
		}
	}
}

func nested(depth int) string {
	return strings.Repeat("<|eo", depth) + strings.Repeat("s|>", depth)
}

func FuzzStrip(f *testing.F) {
	for _, c := range stripCases {
		f.Add(c.Input)
	}
	for _, c := range dialects {
		f.Add(c)
	}
	f.Add(nested(9))
	f.Add(strings.Repeat("[TOOL_", 9) + strings.Repeat("CALLS]", 9))
	f.Fuzz(func(t *testing.T, raw string) {
		once := Strip(raw)
		if twice := Strip(once); twice != once {
			t.Errorf("Strip(%q) = %q, and then %q", raw, once, twice)
		}
		if !strings.Contains(raw, "<") && !strings.Contains(raw, "[T") && once != raw {
			t.Errorf("Strip(%q) = %q", raw, once)
		}
		Partial(raw)
		for _, c := range Calls(raw) {
			var object map[string]json.RawMessage
			if err := json.Unmarshal(c.Typed([]byte(`{"properties":{"x":{"type":"integer"}}}`)), &object); err != nil || c.Name == "" {
				t.Errorf("Calls(%q) holds %q %s", raw, c.Name, c.Arguments)
			}
		}
	})
}

func BenchmarkStrip(b *testing.B) {
	repeat := func(unit string) func(int) string {
		return func(size int) string { return strings.Repeat(unit, size/len(unit)) }
	}
	for name, text := range map[string]func(int) string{
		"reply":      repeat("<think>Look it up.</think>\nBattery is at `63%`, 电量充足。\n"),
		"brackets":   repeat("<"),
		"attributes": repeat(`<tool a="`),
		"statuses":   repeat(`<status type="x">`),
		"finals":     repeat("<think><final>"),
		"headers":    repeat("<|start|>"),
		"json":       repeat(`<tool_call>{"a":"</tool_call>`),
		"lists":      repeat("<tool_calls><tool_call>"),
		"mistral":    repeat(`[TOOL_CALLS]a[CALL_ID]`),
		"nested":     func(size int) string { return nested(size / 7) },
		"backticks": func(size int) (s string) {
			for n := 1; len(s) < size; n++ {
				s += "a" + strings.Repeat("`", n)
			}
			return s
		},
	} {
		for _, size := range []int{10_000, 100_000} {
			raw := text(size)
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(raw)))
				for b.Loop() {
					Strip(raw)
				}
			})
		}
	}
}
