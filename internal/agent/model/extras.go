package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// fields are members of a JSON object.
type fields map[string]json.RawMessage

// extras are what OpenAI-compatible providers add to the API, and go-openai cannot send.
type extras struct {
	body     fields
	messages map[int]fields
	// tools go round the library, which would encode every schema three times in each call.
	tools json.RawMessage
}

// encode marshals this package's own types, whose raw parts were checked on the way in.
func encode[T any](v T) json.RawMessage {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	_ = e.Encode(v)
	return bytes.TrimSpace(b.Bytes())
}

func (x *extras) set(message int, name string, value json.RawMessage) {
	if x.messages == nil {
		x.messages = map[int]fields{}
	}
	if x.messages[message] == nil {
		x.messages[message] = fields{}
	}
	x.messages[message][name] = value
}

// think sets the provider's own switch for thinking, or returns a reasoning_effort.
func (x *extras) think(m Model, level string) string {
	if level == "" || m.Compat.NoReasoningEffort {
		return ""
	}
	effort, state := level, "enabled"
	if level == "off" {
		effort, state = openai.ReasoningEffortNone, "disabled"
	}
	switch cmp.Or(m.Compat.ThinkingFormat, m.Provider.Name) {
	case "deepseek", "zai":
		x.body = fields{"thinking": encode(map[string]string{"type": state})}
	case "qwen":
		x.body = fields{"enable_thinking": encode(level != "off")}
	case "openrouter":
		x.body = fields{"reasoning": encode(map[string]string{"effort": effort})}
	default:
		if m.Reasoning {
			return effort
		}
	}
	return ""
}

// cacheSystem marks the stable prefix for Claude behind OpenRouter, which caches nothing unasked.
func (x *extras) cacheSystem(m Model, req Request) {
	if strings.HasPrefix(m.ID, "anthropic/") {
		x.set(0, "content", encode(anthropicSystem(req)))
	}
}

// handBack adds what the provider demands to see again of its own tool calls.
func (x *extras) handBack(m Model, at int, msg Message) {
	if len(msg.Calls) == 0 {
		return
	}
	own := msg.author == m.Ref
	if (!own || msg.Reasoning == "") && containsAny(m.Ref+m.Compat.ThinkingFormat, "deepseek") {
		x.set(at, "reasoning_content", encode("")) // it must be there even when empty
	}
	if own && len(msg.details) > 0 {
		x.set(at, "reasoning_details", encode(joinDetails(msg.details)))
	}
	if len(msg.details) == 0 && thoughtSignature(m, msg, 0) != "" {
		calls := make([]openAICall, len(msg.Calls))
		for i, c := range openAIAssistant(m, msg).ToolCalls {
			calls[i].ToolCall, calls[i].Extra.Google.Signature = c, thoughtSignature(m, msg, i)
		}
		x.set(at, "tool_calls", encode(calls))
	}
}

// joinDetails puts streamed pieces of reasoning text back into the blocks that were signed.
func joinDetails(pieces []json.RawMessage) []fields {
	var blocks []fields
	for _, raw := range pieces {
		var piece fields
		if json.Unmarshal(raw, &piece) != nil || piece == nil {
			continue
		}
		const text = `"reasoning.text"`
		n := len(blocks) - 1
		if n < 0 || string(piece["type"]) != text || string(blocks[n]["type"]) != text || !bytes.Equal(piece["index"], blocks[n]["index"]) {
			blocks = append(blocks, piece)
			continue
		}
		var before, more string
		// A piece that carries only the signature has no text.
		_ = json.Unmarshal(blocks[n]["text"], &before)
		_ = json.Unmarshal(piece["text"], &more)
		maps.Copy(blocks[n], piece)
		blocks[n]["text"] = encode(before + more)
	}
	return blocks
}

// apply rewrites the request's body, if there is anything to add.
func (x *extras) apply(req *http.Request) error {
	if x.body == nil && x.messages == nil && x.tools == nil {
		return nil
	}
	data := make([]byte, req.ContentLength)
	_, err := io.ReadFull(req.Body, data)
	if err == nil && (x.body != nil || x.messages != nil) {
		data, err = x.merge(data)
	}
	if err != nil {
		return fmt.Errorf("extend request: %w", err)
	}
	if x.tools != nil {
		data = slices.Concat(bytes.TrimSuffix(data, []byte("}")), []byte(`,"tools":`), x.tools, []byte("}"))
	}
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(data)), int64(len(data))
	return nil
}

func (x *extras) merge(data []byte) ([]byte, error) {
	var body fields
	var messages []fields
	if err := json.Unmarshal(data, &body); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(body["messages"], &messages); err != nil {
		return nil, err
	}
	for at, more := range x.messages {
		maps.Copy(messages[at], more)
	}
	maps.Copy(body, x.body)
	body["messages"] = encode(messages)
	return encode(body), nil
}
