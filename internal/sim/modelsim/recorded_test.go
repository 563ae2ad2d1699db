package modelsim

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
)

// outline returns the framing of a stream, its types of event, and the paths of its members down to a depth.
func outline(stream []byte, depth int) map[string]bool {
	found := map[string]bool{"CRLF": bytes.Contains(stream, []byte("\r\n"))}
	var walk func(path string, value json.RawMessage, depth int)
	walk = func(path string, value json.RawMessage, depth int) {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		found[path] = true
		if json.Unmarshal(value, &list) == nil {
			for _, item := range list {
				walk(path+"[]", item, depth)
			}
		}
		if depth > 0 && json.Unmarshal(value, &object) == nil {
			for name, inner := range object {
				walk(path+"."+name, inner, depth-1)
			}
		}
	}
	for line := range strings.Lines(string(stream)) {
		if data, isJSON := strings.CutPrefix(line, "data: {"); isJSON {
			walk("", json.RawMessage("{"+data), depth)
		} else {
			found[strings.TrimSpace(line)] = true
		}
	}
	return found
}

func TestStreamsHaveTheShapesOfTheRecordedOnes(t *testing.T) {
	dir := testenv.Shared(t, "cases/model-streams")
	// These only echo the request or break a count down further.
	unimportant := []string{".response.", "_details.", ".x_groq.usage", ".promptTokensDetails", ".cache_creation", ".inference_geo"}
	reply := Reply{Reasoning: "Think.", Text: "Adding.", Calls: []Call{{Name: "add", Args: `{"a":2}`}, {Name: "add"}}}
	for _, tc := range []struct {
		recording, model string
		d                dialect
		api              API
	}{
		{"openai-parallel", "gpt-5.6-terra", openAI{}, OpenAI},
		{"deepseek-reasoning-parallel", "deepseek-flash", openAI{}, OpenAI},
		{"glm-reasoning-parallel", "glm-5.3-flash", openAI{}, OpenAI},
		{"qwen-reasoning-call", "qwen3.8-flash", openAI{}, OpenAI},
		{"minimax-reasoning", "MiniMax-M3", openAI{}, OpenAI},
		{"xai-reasoning-parallel", "grok-4.3", openAI{}, OpenAI},
		{"mistral-reasoning", "mistral-small-latest", openAI{}, OpenAI},
		{"mistral-parallel", "mistral-small-latest", openAI{}, OpenAI},
		{"groq-kimi-parallel", "meta-llama/llama-4", openAI{}, OpenAI},
		{"ollama-reasoning-call", "gpt-oss:120b", openAI{}, OpenAI},
		{"openrouter-claude-signed-call", "anthropic/claude-sonnet-5.5", openAI{}, OpenAI},
		{"openai-responses-reasoning-call", "gpt-6-luna", responses{}, Responses},
		{"openai-responses-text", "gpt-6-luna", responses{}, Responses},
		{"anthropic-thinking-call", "claude-sonnet-5-5", anthropic{}, Anthropic},
		{"google-parallel", "gemini-3.8-flash", gemini{}, Gemini},
	} {
		recorded, err := os.ReadFile(filepath.Join(dir, tc.recording+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		req := Request{API: tc.api, Model: tc.model, wantsUsage: true, encrypts: true}
		var simulated bytes.Buffer
		for _, e := range slices.Concat(pair(tc.d.stream(req, complete(reply, req, 1)))...) {
			e.write(&simulated, tc.api)
		}
		ours, theirs := outline(simulated.Bytes(), 4), outline(recorded, 4)
		for part, present := range theirs {
			if ours[part] != present && !isAny(part, unimportant...) {
				t.Errorf("%s has %q, and the simulator has not", tc.recording, part)
			}
		}
		if ours["data: [DONE]"] != theirs["data: [DONE]"] {
			t.Errorf("%s and the simulator end differently", tc.recording)
		}
	}
}

func pair(content, finish []event) [][]event { return [][]event{content, finish} }
