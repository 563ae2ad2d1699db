package modelsim

import (
	"cmp"
	"encoding/json"
	"fmt"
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
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   anBlocks        `json:"content,omitempty"`
	Cache     *struct{}       `json:"cache_control,omitempty"`
	Source    struct {
		MIME string `json:"media_type"`
		Data string `json:"data"`
	} `json:"source,omitzero"`
}

type anThinking struct {
	Type, Display string
	Budget        int `json:"budget_tokens"`
	Binding       *struct {
		OnMismatch string `json:"prefix_mismatch_behavior"`
	} `json:"block_binding"`
}

func (t anThinking) read(req *Request, header http.Header, effort string) *Error {
	const instead = `Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.`
	adaptiveOnly := isAny(req.Model, "sonnet-5", "opus-5", "haiku-5", "fable-5", "opus-4-7", "opus-4-8")
	alwaysThinks := isAny(req.Model, "sonnet-5-5", "opus-5-5", "fable-5")
	switch {
	case t.Type == "enabled" && adaptiveOnly, t.Type == "disabled" && alwaysThinks:
		return invalid(`"thinking.type.%s" is not supported for this model. %s`, t.Type, instead)
	case t.Binding != nil && !strings.Contains(header.Get("Anthropic-Beta"), "thinking-binding-controls-2026-08-01"):
		return invalid("thinking.block_binding: Extra inputs are not permitted")
	case effort == "minimal" || effort == "none":
		return invalid("This model does not support effort level '%s'.", effort)
	case t.Type == "enabled" && (t.Budget < 1024 || t.Budget >= req.MaxTokens):
		return invalid("thinking.budget_tokens must be at least 1024 and less than max_tokens")
	case t.Type == "enabled":
		req.Thinking = strconv.Itoa(t.Budget)
	case t.Type == "disabled":
		req.Thinking = "off"
	default:
		req.Thinking = cmp.Or(effort, t.Type)
	}
	req.hidesThinking = adaptiveOnly && t.Display != "summarized"
	req.dropsThinking = t.Binding != nil && t.Binding.OnMismatch == "drop_block"
	return nil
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
		Thinking anThinking
		Output   struct{ Effort string } `json:"output_config"`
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
	}
	if refusal := in.Thinking.read(&req, r.Header, in.Output.Effort); refusal != nil {
		return req, refusal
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
			if i != 0 || b.Thinking == nil || b.Cache != nil {
				return m, invalid("Invalid `signature` in `thinking` block")
			}
			m.Reasoning, m.signature, m.signed = *b.Thinking, b.Signature, true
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

func (anthropic) errorBody(_ Request, e *Error) []byte {
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	return encode(struct {
		Type  string `json:"type"`
		Error detail `json:"error"`
	}{"error", detail{cmp.Or(e.Code, "api_error"), e.Message}})
}

// An anOutput is one block of an answer: as it starts, what is then streamed of it, and whole.
type anOutput struct {
	start, whole string
	deltas       []string
}

func anOutputs(req Request, reply Reply) (blocks []anOutput) {
	deltas := func(template string, pieces []string) (filled []string) {
		for _, p := range pieces {
			filled = append(filled, fill(template, p))
		}
		return filled
	}
	if reply.signature != "" {
		text, signature := onlyIf(!req.hidesThinking, reply.Reasoning), fill(`"signature":$`, reply.signature)
		pieces := deltas(`"type":"thinking_delta","thinking":$`, append(chunks(text, 24), ""))
		blocks = append(blocks, anOutput{
			start:  `"type":"thinking","thinking":"","signature":""`,
			whole:  fill(`"type":"thinking","thinking":$,`, text) + signature,
			deltas: append(pieces, `"type":"signature_delta",`+signature),
		})
	}
	if reply.Text != "" {
		blocks = append(blocks, anOutput{
			start: `"type":"text","text":""`, whole: fill(`"type":"text","text":$`, reply.Text),
			deltas: deltas(`"type":"text_delta","text":$`, chunks(reply.Text, 16)),
		})
	}
	for _, c := range reply.Calls {
		use := fmt.Sprintf(`"type":"tool_use","id":%q,"name":%q,"caller":{"type":"direct"},"input":`, c.ID, c.Name)
		// The first piece is empty, and a call with no arguments has no other.
		pieces := append([]string{""}, tokens(onlyIf(c.Args != "{}", c.Args))...)
		blocks = append(blocks, anOutput{
			start: use + "{}", whole: use + string(object(c.Args)),
			deltas: deltas(`"type":"input_json_delta","partial_json":$`, pieces),
		})
	}
	return blocks
}

func (anthropic) whole(req Request, reply Reply) []byte {
	var content []string
	for _, block := range anOutputs(req, reply) {
		content = append(content, "{"+block.whole+"}")
	}
	return []byte(anMessage(req, members(content...), strconv.Quote(anStop(reply)), reply.Usage))
}

func (anthropic) stream(req Request, reply Reply) (content, finish []event) {
	// Each event is padded with blanks before its last brace.
	wrap := func(kind, rest string) event {
		return event{name: kind, data: []byte("{" + members(fill(`"type":$`, kind), rest) + "    }")}
	}
	begun := Usage{Input: reply.Usage.Input, Cached: reply.Usage.Cached, Output: 1}
	content = []event{wrap("message_start", `"message":`+anMessage(req, "", "null", begun))}
	for i, block := range anOutputs(req, reply) {
		index := fmt.Sprintf(`"index":%d`, i)
		content = append(content, wrap("content_block_start", index+`,"content_block":{`+block.start+`}`), wrap("ping", ""))
		for _, delta := range block.deltas {
			content = append(content, wrap("content_block_delta", index+`,"delta":{`+delta+`}`))
		}
		content = append(content, wrap("content_block_stop", index))
	}
	stop := fill(`"delta":{"stop_reason":$,"stop_sequence":null},`, anStop(reply))
	return content, []event{wrap("message_delta", stop+anUsage(reply.Usage)), wrap("message_stop", "")}
}

func anMessage(req Request, content, stop string, usage Usage) string {
	return fmt.Sprintf(`{"model":%q,"id":"msg_sim","type":"message","role":"assistant","content":[%s],`+
		`"stop_reason":%s,"stop_sequence":null,%s}`, req.Model, content, stop, anUsage(usage))
}

func anUsage(u Usage) string {
	return fmt.Sprintf(`"usage":{"input_tokens":%d,"cache_creation_input_tokens":0,"cache_read_input_tokens":%d,`+
		`"output_tokens":%d,"service_tier":"standard"}`, u.Input-u.Cached, u.Cached, u.Output)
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
