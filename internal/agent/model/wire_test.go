package model

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
)

func events(data ...string) string {
	return "data: " + strings.Join(data, "\r\n\r\ndata: ") + "\r\n\r\n"
}

func TestOddStreamsOfRealServersAreRead(t *testing.T) {
	const stop = `{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`
	piece := func(function string) string {
		return `{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{` + function + `}}]}}]}`
	}
	for name, tc := range map[string]struct{ api, contentType, body, want string }{
		"calls without index or id": {apiOpenAI, "", events(
			`{"choices":[{"delta":{"tool_calls":[{"function":{"name":"a","arguments":"{}"}},{"function":{"name":"b",`+
				`"arguments":"{\"x\":1}"}}]}}]}`, stop,
		), `a{} b{"x":1}`},
		"one index for every call": {apiOpenAI, "", events(
			`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"1","function":{"name":"a"}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"2","function":{"name":"b.c","arguments":"null"}}]}}]}`, stop,
		), "a{} b_c{}"},
		"many comments": {apiOpenAI, "", strings.Repeat(": PROCESSING\n\n", 500) + okStream, "ok"},
		"error after output": {apiOpenAI, "", events(
			`{"choices":[{"delta":{"content":"Half"}}]}`,
			`{"id":"1","error":{"message":"Upstream died"},"choices":[{"finish_reason":"error"}]}`,
		), "Upstream died"},
		"error after a comment": {apiOpenAI, "", ": hi\n\n" + events(`{"error":{"message":"Gone"}}`), "Gone"},
		"whole calls with one index and no ids": {apiOpenAI, "", events(piece(`"name":"a","arguments":"{\"x\":1}"`),
			piece(`"name":"a","arguments":"{\"x\":2}"`), stop), `a{"x":1} a{"x":2}`},
		"a call said again at the end": {apiOpenAI, "", events(piece(`"name":"a","arguments":"{"`), piece(`"arguments":"}"`),
			piece(`"name":"a","arguments":"{}"`), piece(`"name":"b"`), stop), "a{} b{}"},
		"fields of odd types": {apiOpenAI, "", events(
			`{"id":7,"created":"now","usage":[],"error":null,"choices":[{"delta":{"content":"ok","reasoning":{}},"finish_reason":1}]}`,
			"[DONE]",
		), "ok"},
		"no blank lines, and a ping": {apiOpenAI, "", "\ufeffdata:ping\n\n" + `data:{"choices":[{"delta":{"content":"o"}}]}` + "\n" +
			`data:{"choices":[{"delta":{"content":"k"}}]}` + "\ndata:[DONE]", "ok"},
		"a stream called JSON":     {apiOpenAI, "application/json", okStream, "ok"},
		"an end with no mark":      {apiOpenAI, "", events(`{"choices":[{"delta":{"content":"Half"}}]}`), "cut off"},
		"an error of its own form": {apiOpenAI, "", `{"code":500,"msg":"Out of workers","success":false}`, "Out of workers"},
		"an error in plain words":  {apiOpenAI, "text/plain", "Quota used up", "Quota used up"},
		"llama.cpp's error line":   {apiOpenAI, "", `error: {"code":500,"message":"failed to decode"}` + "\n\n", "failed to decode"},
		"a list of chunks": {
			apiGemini, "", `[{"candidates":[{"content":{"parts":[{"text":"whole"}]},"finishReason":"STOP"}]}]`, "whole",
		},
		"whole response": {
			apiResponses, "", `{"status":"completed","output":[{"type":"message","content":[{"text":"whole"}]}]}`, "whole",
		},
		"items only at the end": {apiResponses, "", events(`{"type":"response.output_text.delta","delta":"On it. "}`,
			`{"type":"response.completed","response":{"output":[{"type":"message","content":[{"text":"On it. "}]},`+
				`{"type":"web_search_call","action":7},{"type":"function_call","name":"a","arguments":{"x":1}}]}}`,
		), `On it. a{"x":1}`},
		"failed response": {apiResponses, "", events(`{"type":"response.failed","response":{"error":{"message":"Broke"}}}`), "Broke"},
		"not streamed":    {apiOpenAI, "application/json", "{\n\"choices\":[{\"message\":{\"content\":\"whole\"}}]}", "whole"},
		"a web page":      {apiOpenAI, "text/html", "<html>", "base URL"},
		"overlapping blocks": {apiAnthropic, "", events(
			`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"1","name":"a"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"1","name":"b"}}`,
			`{"type":"content_block_delta","index":0,"delta":{"partial_json":"{\"x\":1}"}}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`,
		), `a{"x":1} b{}`},
		"window filled": {
			apiAnthropic, "", events(`{"type":"message_delta","delta":{"stop_reason":"model_context_window_exceeded"}}`), "context window",
		},
		"whole message": {
			apiAnthropic, "application/json",
			`{"type":"message","content":[{"type":"text","text":"whole"}],"stop_reason":"end_turn"}`, "whole",
		},
		"blocked": {apiGemini, "", events(`{"candidates":[{"finishReason":"SAFETY"}]}`), "content filter"},
	} {
		t.Run(name, func(t *testing.T) {
			c := offline(t, "p", tc.api, func(*http.Request) (*http.Response, error) {
				return respond(200, http.Header{"Content-Type": {tc.contentType}}, tc.body)
			})
			c.backoff = 0
			resp, err := only(c, "p/m").Call(t.Context(), hi)
			got, ids := outcome(resp, err), map[string]bool{"": true}
			for _, call := range resp.Calls {
				ids[call.ID] = true
			}
			if !strings.Contains(got, tc.want) || len(ids) != len(resp.Calls)+1 {
				t.Errorf("got %q with ids %v, want %q", got, ids, tc.want)
			}
		})
	}
}

// outcome is an answer's text and calls, or the error.
func outcome(resp Response, err error) string {
	if err != nil {
		return err.Error()
	}
	for _, call := range resp.Calls {
		resp.Text += call.Name + string(call.Args) + " "
	}
	return resp.Text
}

// secondRequest returns the body that follows an answer with one call.
func secondRequest(t *testing.T, name, api, id, think, answer string) string {
	var sent []byte
	chain := only(offline(t, name, api, func(r *http.Request) (*http.Response, error) {
		sent = must.Get(io.ReadAll(r.Body))
		return respond(200, nil, answer)
	}), name+"/"+id)
	req := Request{System: "Be brief.", Messages: hi.Messages, Think: think}
	resp := must.Get(chain.Call(t.Context(), req))
	req.Messages = []Message{hi.Messages[0], resp.Message, {Role: ToolResult, Answers: resp.Calls[0], Text: "done"}}
	must.Get(chain.Call(t.Context(), req))
	return string(sent)
}

func TestEachProviderGetsItsOwnFields(t *testing.T) {
	openAI := events(`{"choices":[{"delta":{"tool_calls":[{"id":"1","function":{"name":"a"},` +
		`"extra_content":{"google":{"thought_signature":"SIG"}}}]},"finish_reason":"stop"}]}`)
	openRouter := events(
		`{"choices":[{"delta":{"reasoning":"a","reasoning_details":[{"type":"reasoning.text","text":"a"}]}}]}`,
		`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"b","signature":"SIG"}]}}]}`) + openAI
	anthropic := events(`{"type":"message","stop_reason":"tool_use","content":[{"type":"thinking","thinking":"","signature":"SIG"},` +
		`{"type":"redacted_thinking","data":"X"},{"type":"tool_use","id":"1","name":"a"}]}`)
	gemini := events(`{"candidates":[{"finishReason":"STOP","content":{"parts":[{"functionCall":{"id":"7",` +
		`"name":"a"},"thoughtSignature":"SIG"}]}}]}`)
	for _, tc := range []struct {
		provider, api, id, think, answer string
		want                             []string
	}{
		{"openai", apiOpenAI, "gpt-5", "high", openAI, []string{`"reasoning_effort":"high"`, `"max_completion_tokens":16384`}},
		{"deepseek", apiOpenAI, "deepseek-flash", "off", openAI, []string{`"thinking":{"type":"disabled"}`, `"max_tokens":16384`}},
		{"qwen", apiOpenAI, "qwen3-max", "low", openAI, []string{`"enable_thinking":true`}},
		{"google", apiOpenAI, "gemini-3-pro", "", openAI, []string{`"thought_signature":"SIG"`}},
		{
			"openrouter", apiOpenAI, "anthropic/claude", "low", openRouter,
			[]string{`"reasoning":{"effort":"low"}`, `"signature":"SIG","text":"ab"`, `"cache_control"`},
		},
		{
			"anthropic", apiAnthropic, "claude", "xhigh", anthropic,
			[]string{`"budget_tokens":8192`, `"thinking":"","signature":"SIG"},{"type":"redacted_thinking","data":"X"}`},
		},
		{
			"google", apiGemini, "gemini-3-pro", "high", gemini,
			[]string{`"thinkingLevel":"high"`, `"thoughtSignature":"SIG"`, `"functionResponse":{"id":"7"`},
		},
		{"google", apiGemini, "gemini-2.5-flash", "off", gemini, []string{`"thinkingBudget":0`}},
	} {
		sent := secondRequest(t, tc.provider, tc.api, tc.id, tc.think, tc.answer)
		for _, want := range tc.want {
			if !strings.Contains(sent, want) {
				t.Errorf("%s/%s: no %s in %s", tc.provider, tc.id, want, sent)
			}
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(okStream)
	f.Add(events(`{"choices":[{"delta":{"reasoning_details":[null],"tool_calls":[{"function":{"name":"1.a","arguments":"[]"}}]}}]}`))
	f.Add(events(`{"type":"content_block_start","content_block":{"type":"thinking"}}`,
		`{"type":"content_block_delta","delta":{"thinking":"a"}}`))
	f.Add(events(`{"candidates":[{"content":{"parts":[{"functionCall":{"args":1}}]}}]}`, `{"error":"maximum context length is 4096"}`))
	f.Add(events(`{"type":"response.output_item.done","item":{"type":"function_call"}}`, `{"type":"response.completed"}`))
	name := regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_-]{0,63}$`)
	f.Fuzz(func(t *testing.T, body string) {
		readResponses := func(d *draft, data []byte) error { return (&responsesReader{draft: d}).read(data) }
		for _, read := range []func(*draft, []byte) error{(*draft).readChat, readResponses, (*draft).readAnthropic, (*draft).readGemini} {
			d := &draft{watch: func(string, bool) {}}
			f := asFailure(d.readAnswer(strings.NewReader(body), func(data []byte) error { return read(d, data) }))
			if f != nil && f.stated(windowInWords) < 0 {
				t.Errorf("a negative window from %q", f.message)
			}
			resp := d.response(Model{})
			for _, c := range resp.Calls {
				if !name.MatchString(c.Name) || !json.Valid(c.Args) || c.Args[0] != '{' {
					t.Errorf("a call that no provider would take back: %+v", c)
				}
			}
			if len(encode(responseInput(Model{}, []Message{resp.Message}))) == 0 ||
				!json.Valid(encode(joinDetails(resp.details))) || !json.Valid(encode(anthropicMessages(Model{}, []Message{resp.Message}))) {
				t.Errorf("cannot hand back %+v", resp)
			}
		}
	})
}
