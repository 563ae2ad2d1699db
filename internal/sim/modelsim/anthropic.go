package modelsim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
)

type anthropic struct{}

// anBlocks is content, which the API takes as a string or as a list.
type anBlocks []anBlock

func (b *anBlocks) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*b = anBlocks{{Type: "text", Text: &text}}
		return nil
	}
	return json.Unmarshal(data, (*[]anBlock)(b))
}

type anBlock struct {
	Type      string          `json:"type,omitempty"`
	Text      *string         `json:"text,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	Partial   string          `json:"partial_json,omitempty"`
	Stop      string          `json:"stop_reason,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   anBlocks        `json:"content,omitempty"`
	Cache     *struct{}       `json:"cache_control,omitempty"`
	Source    struct {
		MIME string `json:"media_type"`
		Data string `json:"data"`
	} `json:"source,omitzero"`
}

type anUsage struct {
	Input  int `json:"input_tokens,omitempty"`
	Cached int `json:"cache_read_input_tokens,omitempty"`
	Output int `json:"output_tokens"`
}

type anMessage struct {
	ID      string    `json:"id"`
	Type    string    `json:"type"`
	Role    string    `json:"role"`
	Model   string    `json:"model"`
	Content []anBlock `json:"content"`
	Stop    string    `json:"stop_reason,omitempty"`
	Usage   anUsage   `json:"usage"`
}

type anEvent struct {
	Type    string     `json:"type"`
	Index   *int       `json:"index,omitempty"`
	Message *anMessage `json:"message,omitempty"`
	Block   *anBlock   `json:"content_block,omitempty"`
	Delta   *anBlock   `json:"delta,omitempty"`
	Usage   *anUsage   `json:"usage,omitempty"`
}

func (anthropic) key(r *http.Request) string {
	return cmp.Or(r.Header.Get("X-Api-Key"), openAI{}.key(r))
}

func (anthropic) parse(r *http.Request, body []byte) (Request, *Error) {
	var in struct {
		Model     string
		Stream    bool
		System    anBlocks
		MaxTokens int `json:"max_tokens"`
		Messages  []struct {
			Role    Role
			Content anBlocks
		}
		Tools []struct {
			Name, Description string
			Schema            json.RawMessage `json:"input_schema"`
			Cache             *struct{}       `json:"cache_control"`
		}
		Thinking struct {
			Type   string
			Budget int `json:"budget_tokens"`
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, invalid("could not parse the JSON body: %v", err)
	}
	req := Request{API: Anthropic, Model: in.Model, Stream: in.Stream, MaxTokens: in.MaxTokens}
	switch {
	case r.Header.Get("Anthropic-Version") == "":
		return req, invalid("anthropic-version: header is required")
	case in.MaxTokens < 1:
		return req, invalid("max_tokens: Field required")
	case len(in.Messages) == 0 || in.Messages[0].Role != User:
		return req, invalid("messages: the first message must use the user role")
	case in.Thinking.Type == "enabled" && (in.Thinking.Budget < 1024 || in.Thinking.Budget >= in.MaxTokens):
		return req, invalid("thinking.budget_tokens must be at least 1024 and less than max_tokens")
	case in.Thinking.Type == "enabled":
		req.Thinking = strconv.Itoa(in.Thinking.Budget)
	case in.Thinking.Type == "disabled":
		req.Thinking = "off"
	default:
		req.Thinking = in.Thinking.Type
	}
	for _, t := range in.Tools {
		req.Tools = append(req.Tools, ToolSpec{t.Name, t.Description, t.Schema})
		if t.Cache != nil {
			req.CacheMarks++
		}
	}
	system, refusal := in.System.read(&req, "system")
	if refusal != nil {
		return req, refusal
	}
	req.System = system.Text
	ids := map[string]bool{}
	for _, wire := range in.Messages {
		m, refusal := wire.Content.read(&req, wire.Role)
		if refusal != nil {
			return req, refusal
		}
		if signature, signed := signatureOf(m); signed && in.Thinking.Type == "enabled" && signature != sign(m.Reasoning) {
			return req, invalid("Expected `thinking` or `redacted_thinking`, but found `tool_use`")
		}
		for _, c := range m.Calls {
			if ids[c.ID] || !validName("id"+c.ID, Anthropic) {
				return req, invalid("tool_use ids must be unique and match '^[a-zA-Z0-9_-]+$'")
			}
			ids[c.ID] = true
		}
		onlyResults := len(wire.Content) > 0 && wire.Content[len(wire.Content)-1].Type == "tool_result"
		if !onlyResults {
			req.Messages = append(req.Messages, m)
		}
	}
	if req.CacheMarks > 4 {
		return req, invalid("A maximum of 4 blocks with cache_control may be provided. Found %d.", req.CacheMarks)
	}
	return req, nil
}

// read returns the blocks as one message, and adds tool results to req.
func (blocks anBlocks) read(req *Request, role Role) (Message, *Error) {
	m := Message{Role: role}
	var texts []string
	for i, b := range blocks {
		if b.Cache != nil {
			req.CacheMarks++
		}
		switch b.Type {
		case "text":
			if b.Text == nil || strings.TrimSpace(*b.Text) == "" {
				return m, invalid("text content blocks must contain non-whitespace text")
			}
			texts = append(texts, *b.Text)
		case "image":
			img, refusal := decodeImage(b.Source.MIME, b.Source.Data)
			if refusal != nil {
				return m, refusal
			}
			m.Images = append(m.Images, img)
		case "thinking":
			if i != 0 || b.Thinking == nil || b.Cache != nil || b.Signature != sign(*b.Thinking) {
				return m, invalid("Invalid `signature` in `thinking` block")
			}
			m.Reasoning = *b.Thinking
		case "tool_use":
			m.Calls = append(m.Calls, Call{b.ID, b.Name, string(b.Input)})
		case "tool_result":
			if role != User || len(texts)+len(m.Images) > 0 {
				return m, invalid("tool_result blocks must come first in a user message")
			}
			result, refusal := b.Content.read(req, Tool)
			if refusal != nil {
				return m, refusal
			}
			result.CallID = b.ToolUseID
			req.Messages = append(req.Messages, result)
		default:
			return m, invalid("unknown content block type %q", b.Type)
		}
	}
	m.Text = strings.Join(texts, "\n")
	return m, nil
}

func (anthropic) overflow(req Request, window int) *Error {
	switch {
	case req.Tokens > window:
		return invalid("prompt is too long: %d tokens > %d maximum", req.Tokens, window)
	case req.Tokens+req.MaxTokens > window:
		return invalid("input length and `max_tokens` exceed context limit: %d + %d > %d", req.Tokens, req.MaxTokens, window)
	default:
		return nil
	}
}

func (anthropic) errorBody(e *Error) []byte {
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	return encode(struct {
		Type  string `json:"type"`
		Error detail `json:"error"`
	}{"error", detail{cmp.Or(e.Code, "api_error"), e.Message}})
}

func (anthropic) whole(req Request, reply Reply) []byte {
	m := anStart(req, reply)
	if reply.Reasoning != "" {
		m.Content = append(m.Content, anBlock{Type: "thinking", Thinking: &reply.Reasoning, Signature: sign(reply.Reasoning)})
	}
	if reply.Text != "" {
		m.Content = append(m.Content, anBlock{Type: "text", Text: &reply.Text})
	}
	for _, c := range reply.Calls {
		m.Content = append(m.Content, anBlock{Type: "tool_use", ID: c.ID, Name: c.Name, Input: object(c.Args)})
	}
	m.Stop, m.Usage.Output = anStop(reply), reply.Usage.Output
	return encode(m)
}

func (anthropic) stream(req Request, reply Reply) (content, finish []event) {
	wrap := func(e anEvent) event { return event{e.Type, encode(e)} }
	content = []event{wrap(anEvent{Type: "message_start", Message: anStart(req, reply)}), wrap(anEvent{Type: "ping"})}
	index := 0
	block := func(start anBlock, text string, delta func(string) anBlock, last ...anBlock) {
		content = append(content, wrap(anEvent{Type: "content_block_start", Index: &index, Block: &start}))
		var deltas []anBlock
		for _, p := range pieces(text) {
			deltas = append(deltas, delta(p))
		}
		for _, d := range append(deltas, last...) {
			content = append(content, wrap(anEvent{Type: "content_block_delta", Index: &index, Delta: &d}))
		}
		content = append(content, wrap(anEvent{Type: "content_block_stop", Index: &index}))
		index++
	}
	if reply.Reasoning != "" {
		block(anBlock{Type: "thinking", Thinking: new("")}, reply.Reasoning,
			func(p string) anBlock { return anBlock{Type: "thinking_delta", Thinking: &p} },
			anBlock{Type: "signature_delta", Signature: sign(reply.Reasoning)})
	}
	if reply.Text != "" {
		block(anBlock{Type: "text", Text: new("")}, reply.Text,
			func(p string) anBlock { return anBlock{Type: "text_delta", Text: &p} })
	}
	for _, c := range reply.Calls {
		if c.Args == "{}" {
			c.Args = "" // a call with no arguments streams none
		}
		block(anBlock{Type: "tool_use", ID: c.ID, Name: c.Name, Input: object("")}, c.Args,
			func(p string) anBlock { return anBlock{Type: "input_json_delta", Partial: p} })
	}
	return content, []event{
		wrap(anEvent{Type: "message_delta", Delta: &anBlock{Stop: anStop(reply)}, Usage: &anUsage{Output: reply.Usage.Output}}),
		wrap(anEvent{Type: "message_stop"}),
	}
}

func anStart(req Request, reply Reply) *anMessage {
	usage := anUsage{Input: reply.Usage.Input - reply.Usage.Cached, Cached: reply.Usage.Cached, Output: 1}
	return &anMessage{ID: "msg_sim", Type: "message", Role: "assistant", Model: req.Model, Content: []anBlock{}, Usage: usage}
}

func anStop(reply Reply) string {
	switch {
	case reply.Truncated:
		return "max_tokens"
	case len(reply.Calls) > 0:
		return "tool_use"
	default:
		return "end_turn"
	}
}
