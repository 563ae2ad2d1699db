package markup

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const (
	tapSchema = `{"properties":{"x":{"type":"integer"},"text":{"type":"string"}}}`
	tap       = `tap{"text":"007","x":5}`
	tapJSON   = `{"x":5,"text":"007"}`
)

// Each of these is the call tap.
var dialects = map[string]string{
	"hermes":           `<tool_call>` + "\n" + `{"name":"tap","arguments":` + tapJSON + "}\n</tool_call>",
	"quoted arguments": `<tool_call>{"function":{"name":"tap","arguments":"{\"x\":5,\"text\":\"007\"}"}}</tool_call>`,
	"array":            `<tool_calls>[{"name":"tap","parameters":` + tapJSON + `}]</tool_calls>`,
	"fenced arguments": "<tool_call>```json\n" + `{"name":"tap","arguments":` + tapJSON + "}\n```</tool_call>",
	"invoke": `<function_calls><invoke name="tap"><parameter name="x">5</parameter> <parameter name="text">007</parameter>` +
		`</invoke></function_calls>`,
	"minimax": `<minimax:tool_call><invoke name="tap"><parameter name="x">5</parameter>` +
		`<parameter name='text'>007</parameter></invoke></minimax:tool_call>`,
	"named tool": `<tool name="tap"><param name="x">5</param><param name="text"><![CDATA[007]]></param></tool>`,
	"qwen": "<tool_call>\n<function=tap>\n<parameter=x>\n5\n</parameter>\n" +
		"<parameter=text>\n007\n</parameter>\n</function>\n</tool_call>",
	"glm": "<tool_call>tap\n<arg_key>x</arg_key><arg_value>5</arg_value>\n<arg_key>text</arg_key>" +
		"<arg_value>007</arg_value></tool_call>",
	"dsml": `<｜DSML｜tool_calls><｜DSML｜invoke name="tap"><｜DSML｜parameter name="x" string="false">5</｜DSML｜parameter>` +
		`<｜｜DSML｜｜parameter name="text" string="true">007</｜｜DSML｜｜parameter></｜DSML｜invoke></｜DSML｜tool_calls>`,
	"deepseek v3": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>tap<｜tool▁sep｜>" + tapJSON + "<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
	"deepseek r1": "<｜tool▁calls▁begin｜>" +
		"<｜tool▁call▁begin｜>function<｜tool▁sep｜>tap\n```json\n" + tapJSON + "\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
	"kimi": "<|tool_calls_section_begin|><|tool_call_begin|>functions.tap:0<|" +
		"tool_call_argument_begin|>" + tapJSON + "<|tool_call_end|><|tool_calls_section_end|>",
	"mistral list":    `[TOOL_CALLS] [{"name":"tap","arguments":` + tapJSON + `,"id":"a1"}]`,
	"mistral":         "[TOOL_CALLS]tap[ARGS]" + tapJSON,
	"mistral with id": "[TOOL_CALLS]tap[CALL_ID]0aB3cD4eF[ARGS]" + tapJSON,
	"mistral bare":    "[TOOL_CALLS]tap" + tapJSON,
	"harmony":         "<|start|>assistant<|channel|>commentary to=functions.tap <|constrain|>json<|message|>" + tapJSON + "<|call|>",
}

func describe(calls []Call) string {
	var all []string
	for _, c := range calls {
		all = append(all, fmt.Sprintf("%s%s", c.Name, c.Typed(json.RawMessage(tapSchema))))
	}
	return strings.Join(all, " ")
}

func TestCallsAreRecoveredInEveryDialect(t *testing.T) {
	for name, call := range dialects {
		raw := "Tapping.\n" + call + "\n" + call
		if got := describe(Calls(raw)); got != tap+" "+tap || HasBrokenCall(raw) || Strip(raw) != "Tapping." {
			t.Errorf("%s: calls %s, broken %v, text %q", name, got, HasBrokenCall(raw), Strip(raw))
		}
		checkEveryPrefix(t, raw)
	}
	for _, raw := range []string{
		`<tool name="home"/>`, `<tool_call>home</tool_call>`, `<tool_call><invoke name="home"></invoke></tool_call>`,
		`<tool_call>{"name":"home"}</tool_call>`,
	} {
		if got := describe(Calls(raw)); got != "home{}" {
			t.Errorf("Calls(%q) = %s", raw, got)
		}
	}
}

func TestQuotedCallsNeverRun(t *testing.T) {
	for name, call := range dialects {
		for _, frame := range []string{
			"Write ````%s```` for that.", "````\n%s\n````", "~~~xml\n%s", "<think>%s</think>", "<think>%s", "%s</think>",
			"<tool_result>%s</tool_result>", "<tool_result><tool_result></tool_result>%s</tool_result>",
			"<tool_use><tool_result>%s</tool_result></tool_use>",
		} {
			if calls := Calls(fmt.Sprintf(frame, call)); len(calls) > 0 {
				t.Errorf("%s in %q runs %s", name, frame, describe(calls))
			}
		}
	}
}

func TestACutCallNeverRunsWithPartOfItsArguments(t *testing.T) {
	for name, call := range dialects {
		for n := range len(call) {
			raw := call[:n]
			got := describe(Calls(raw))
			if got != "" && got != tap {
				t.Errorf("%s: %q runs %s", name, raw, got)
			}
			if got == "" && strings.Contains(raw, "5") && !HasBrokenCall(raw) {
				t.Errorf("%s: %q is not reported", name, raw)
			}
		}
	}
}

func TestTypedFollowsTheSchema(t *testing.T) {
	schema := `{"properties":{"on":{"type":"boolean"},"ids":{"type":["null","array"]},"n":{"anyOf":[{"type":"number"}]},
		"either":{"type":["string","integer"]},"bad":{"type":"integer"},"free":true}}`
	c := Call{Arguments: []byte(`{"on":"True","ids":"[1]","n":" 1.5 ","either":"2","bad":"two","free":"3"}`)}
	if got, want := string(c.Typed([]byte(schema))), `{"bad":"two","either":"2","free":"3","ids":[1],"n":1.5,"on":true}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
