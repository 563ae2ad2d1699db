package model

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
)

const (
	minThinkingBudget = 1024
	adaptiveThinking  = "adaptive"
	ephemeral         = `{"type":"ephemeral"}`
)

type anthropicBlock struct {
	Type      string           `json:"type"`
	Text      string           `json:"text,omitempty"`
	Thinking  *string          `json:"thinking,omitempty"`
	Signature string           `json:"signature,omitempty"`
	Data      string           `json:"data,omitempty"` // of redacted thinking
	ID        string           `json:"id,omitempty"`
	Name      string           `json:"name,omitempty"`
	Input     json.RawMessage  `json:"input,omitempty"`
	ToolUseID string           `json:"tool_use_id,omitempty"`
	Content   []anthropicBlock `json:"content,omitempty"`
	IsError   bool             `json:"is_error,omitempty"`
	Source    *anthropicSource `json:"source,omitempty"`
	Cache     json.RawMessage  `json:"cache_control,omitempty"`

	index int
}

type anthropicSource struct {
	Type string `json:"type"`
	MIME string `json:"media_type"`
	Data []byte `json:"data"`
}

type anthropicMessage struct {
	Role    Role             `json:"role"`
	Content []anthropicBlock `json:"content"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
}

type anthropicRequest struct {
	Model     string             `json:"model"`
	MaxTokens int                `json:"max_tokens"`
	Stream    bool               `json:"stream"`
	Tools     []anthropicTool    `json:"tools,omitempty"`
	System    []anthropicBlock   `json:"system,omitempty"`
	Messages  []anthropicMessage `json:"messages"`
	Thinking  struct {
		Type   string `json:"type"`
		Budget int    `json:"budget_tokens,omitempty"`
	} `json:"thinking,omitzero"`
}

func (c *Client) callAnthropic(ctx context.Context, m Model, req Request, d *draft) error {
	wire := anthropicRequest{Model: m.ID, MaxTokens: req.MaxTokens, Stream: true, System: anthropicSystem(req), Messages: anthropicMessages(m, req.Messages)}
	for _, t := range req.Tools {
		wire.Tools = append(wire.Tools, anthropicTool(t))
	}
	if budget := min(thinkingBudget(req.Think), req.MaxTokens/2); budget >= minThinkingBudget && mayThink(m, req.Messages) {
		wire.Thinking.Type = adaptiveThinking
		if m.Compat.ThinkingFormat != adaptiveThinking {
			wire.Thinking.Type, wire.Thinking.Budget = "enabled", budget
		}
	}
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	if !m.Provider.AuthHeader {
		header.Set("X-Api-Key", m.Provider.APIKey)
	}
	return c.post(ctx, m, "/v1/messages", header, encode(wire), d.readAnthropic)
}

func thinkingBudget(level string) int {
	switch level {
	case "minimal":
		return minThinkingBudget
	case "low":
		return 2048
	case "medium":
		return 8192
	case "high":
		return 16384
	case "xhigh":
		return 24576
	default:
		return 0
	}
}

// mayThink is false in a turn that began without this model's thinking, where the API refuses to switch it on.
func mayThink(m Model, messages []Message) bool {
	first := slices.IndexFunc(messages, func(msg Message) bool { return len(msg.Calls) > 0 })
	return !m.Compat.NoReasoningEffort && (first < 0 || messages[first].author == m.Ref && len(messages[first].thinking) > 0)
}

func anthropicSystem(req Request) []anthropicBlock {
	blocks := anthropicContent(req.System, nil)
	if len(blocks) > 0 {
		blocks[0].Cache = json.RawMessage(ephemeral)
	}
	return append(blocks, anthropicContent(req.Context, nil)...)
}

func anthropicContent(text string, images []Image) []anthropicBlock {
	var blocks []anthropicBlock
	if strings.TrimSpace(text) != "" {
		blocks = append(blocks, anthropicBlock{Type: "text", Text: text})
	}
	for _, img := range images {
		blocks = append(blocks, anthropicBlock{Type: "image", Source: &anthropicSource{"base64", img.MIME, img.Data}})
	}
	return blocks
}

func anthropicMessages(m Model, messages []Message) []anthropicMessage {
	var out []anthropicMessage
	for _, msg := range messages {
		role, blocks := msg.Role, anthropicContent(msg.Text, msg.Images)
		if role == ToolResult {
			role, blocks = User, []anthropicBlock{{Type: "tool_result", ToolUseID: identifier(msg.Answers.ID), Content: blocks, IsError: msg.Failed}}
		}
		if msg.author == m.Ref {
			blocks = slices.Concat(msg.thinking, blocks)
		}
		for _, c := range msg.Calls {
			blocks = append(blocks, anthropicBlock{Type: "tool_use", ID: identifier(c.ID), Name: c.Name, Input: c.Args})
		}
		if n := len(out) - 1; n >= 0 && out[n].Role == role {
			out[n].Content = append(out[n].Content, blocks...)
		} else {
			out = append(out, anthropicMessage{role, blocks})
		}
	}
	// The next step starts with all of this one.
	if n := len(out) - 1; n >= 0 && len(out[n].Content) > 0 {
		out[n].Content[len(out[n].Content)-1].Cache = json.RawMessage(ephemeral)
	}
	return out
}

type anthropicUsage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

func (d *draft) readAnthropic(data []byte) error {
	var e struct {
		Type    string
		Index   int
		Error   *json.RawMessage
		Block   anthropicBlock `json:"content_block"`
		Message struct{ Usage anthropicUsage }
		Usage   anthropicUsage
		Content []anthropicBlock // of an answer that was not streamed
		Stop    string           `json:"stop_reason"`
		Delta   struct {
			Text, Thinking, Signature string
			JSON                      string `json:"partial_json"`
			Stop                      string `json:"stop_reason"`
		}
	}
	if json.Unmarshal(data, &e) != nil {
		return errCutOff()
	}
	if e.Error != nil {
		return classify(0, nil, data)
	}
	u := cmp.Or(e.Usage, e.Message.Usage)
	d.usage.output = max(d.usage.output, u.Output)
	if input := u.Input + u.CacheRead + u.CacheWrite; input > d.usage.input {
		d.usage.input, d.usage.cacheRead, d.usage.cacheWrite = input, u.CacheRead, u.CacheWrite
	}
	switch e.Type {
	case "message":
		for i, b := range e.Content {
			d.startAnthropic(i, b)
		}
	case "content_block_start":
		d.startAnthropic(e.Index, e.Block)
	case "content_block_delta":
		// Blocks may overlap, so each is found by its index.
		d.write(e.Delta.Text)
		d.think(e.Delta.Thinking)
		if c := d.call(e.Index); c != nil {
			c.args = append(c.args, e.Delta.JSON...)
		}
		if i := slices.IndexFunc(d.thinking, func(b anthropicBlock) bool { return b.index == e.Index && b.Thinking != nil }); i >= 0 {
			*d.thinking[i].Thinking += e.Delta.Thinking
			d.thinking[i].Signature += e.Delta.Signature
		}
	case "message_stop":
		return io.EOF
	}
	switch stop := cmp.Or(e.Delta.Stop, e.Stop); stop {
	case "":
	case "model_context_window_exceeded":
		return &failure{kind: overflow, message: stop}
	case "refusal":
		return &failure{message: "stopped by the provider's content filter"}
	default:
		d.finished, d.truncated = true, stop == "max_tokens"
	}
	return nil
}

func (d *draft) startAnthropic(index int, b anthropicBlock) {
	switch b.index = index; b.Type {
	case "text":
		d.write(b.Text)
	case "thinking":
		b.Thinking = cmp.Or(b.Thinking, new(""))
		d.think(*b.Thinking)
		d.thinking = append(d.thinking, b)
	case "redacted_thinking":
		d.thinking = append(d.thinking, b)
	case "tool_use":
		if c := d.addCall(index, Call{ID: b.ID, Name: b.Name}); string(b.Input) != "{}" {
			c.args = b.Input
		}
	}
}
