package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

type chatChunk struct {
	errorMembers
	Choices []struct {
		errorMembers
		Delta, Message *chatDelta
		Finish         string    `json:"finish_reason"`
		Usage          chatUsage // Kimi's place for it
	}
	Usage chatUsage
	Groq  struct {
		errorMembers
		Usage chatUsage
	} `json:"x_groq"`
}

type chatDelta struct {
	Content            chatContent
	Refusal, Reasoning string
	ReasoningContent   string            `json:"reasoning_content"`
	Details            []json.RawMessage `json:"reasoning_details"`
	ToolCalls          []chatCallPiece   `json:"tool_calls"`
}

// chatContent comes as a string or, from Mistral, as a list of text and thinking.
type chatContent struct{ text, thinking string }

func (c *chatContent) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.text) == nil {
		return nil
	}
	var parts []struct {
		Text     string
		Thinking []struct{ Text string }
	}
	decode(data, &parts)
	for _, part := range parts {
		c.text += part.Text
		for _, thought := range part.Thinking {
			c.thinking += thought.Text
		}
	}
	return nil
}

type chatCallPiece struct {
	Index    int
	ID       string
	Function struct {
		Name      string
		Arguments jsonText
	}
	Extra callExtra `json:"extra_content"`
}

type chatUsage struct {
	Prompt     int                               `json:"prompt_tokens"`
	Completion int                               `json:"completion_tokens"`
	Total      int                               `json:"total_tokens"`
	Cached     int                               `json:"cached_tokens"`
	Details    openai.ResponseInputTokensDetails `json:"prompt_tokens_details"`
	Cost       float64
}

func (d *draft) countChat(u chatUsage) {
	if u.Prompt == 0 && u.Completion == 0 {
		return
	}
	d.usage = usage{
		input: u.Prompt, output: u.Completion, dollars: u.Cost,
		cacheRead: cmp.Or(u.Details.CachedTokens, u.Cached), cacheWrite: u.Details.CacheWriteTokens,
	}
	if u.Prompt > 0 {
		// xAI and Gemini count reasoning in the total alone.
		d.usage.output = max(u.Completion, u.Total-u.Prompt)
	}
}

func (d *draft) readChat(data []byte) error {
	var chunk chatChunk
	if !decode(data, &chunk) {
		return errCutOff()
	}
	d.countChat(cmp.Or(chunk.Usage, chunk.Groq.Usage))
	switch {
	case chunk.failed():
		return classify(0, nil, data)
	case chunk.Groq.failed():
		return classify(0, nil, chunk.Groq.Error)
	case len(chunk.Choices) == 0:
		return nil
	}
	choice := chunk.Choices[0]
	if choice.failed() {
		return classify(0, nil, choice.Error)
	}
	d.countChat(choice.Usage)
	if choice.Delta != nil {
		d.addChat(choice.Delta)
	}
	// Some servers follow the pieces with the whole message.
	if choice.Message != nil && d.size() == 0 {
		d.addChat(choice.Message)
	}
	d.ended = d.ended || choice.Delta == nil && choice.Message != nil
	return d.stopChat(choice.Finish)
}

func (d *draft) stopChat(reason string) error {
	switch reason {
	case "", "null":
	case "error", "network_error", "insufficient_system_resource", "abort":
		return &failure{kind: unavailable, message: "the answer was cut off with " + reason}
	case "content_filter", "sensitive":
		return errAnswerFiltered(reason)
	case "model_context_window_exceeded":
		return &failure{kind: overflow, message: reason}
	case "length", "model_length", "max_tokens":
		d.stopped, d.truncated = true, true
	default:
		d.stopped = true
	}
	return nil
}

func (d *draft) addChat(delta *chatDelta) {
	switch {
	case delta.ReasoningContent != "":
		d.private.reasoningField = reasoningContent
	case delta.Reasoning != "":
		d.private.reasoningField = reasoningPlain
	}
	d.think(cmp.Or(delta.ReasoningContent, delta.Reasoning, delta.Content.thinking))
	d.write(delta.Content.text + delta.Refusal)
	d.private.details = append(d.private.details, delta.Details...)
	for _, piece := range delta.ToolCalls {
		c := d.callFor(piece)
		c.ID, c.Name = cmp.Or(c.ID, piece.ID), cmp.Or(c.Name, piece.Function.Name)
		c.signature = cmp.Or(c.signature, piece.Extra.Google.Signature)
		c.args = append(c.args, piece.Function.Arguments...)
	}
}

// callFor finds the call that a piece belongs to. Some servers give every call the same index or id, or none.
func (d *draft) callFor(piece chatCallPiece) *draftCall {
	last, name := d.call(piece.Index), piece.Function.Name
	switch {
	case last == nil:
		return d.addCall(piece.Index, Call{})
	case name == "" || last.Name == "":
		return last
	case name != last.Name || piece.ID != "" && piece.ID != last.ID:
		return d.addCall(piece.Index, Call{})
	case piece.ID != "" && string(last.args) == "{}" && piece.Function.Arguments != "":
		last.args = nil // The arguments so far were only a placeholder.
		return last
	case bytes.HasSuffix(last.args, []byte("}")) && json.Valid(last.args):
		next := d.addCall(piece.Index, Call{})
		next.follows = last
		return next
	default:
		return last
	}
}

// joinDetails puts streamed pieces of reasoning back into the blocks that they were cut from.
func joinDetails(pieces []json.RawMessage) []fields {
	var blocks []fields
	var words strings.Builder // of the latest block
	finish := func() {
		if words.Len() > 0 {
			last := blocks[len(blocks)-1]
			last[wordsMember(last)] = encode(words.String())
		}
		words.Reset()
	}
	for _, raw := range pieces {
		var piece fields
		if json.Unmarshal(raw, &piece) != nil || piece == nil {
			continue
		}
		if len(blocks) == 0 || !continues(blocks[len(blocks)-1], piece) {
			finish()
			blocks = append(blocks, fields{})
		}
		for name, value := range piece {
			// A later piece must not blank the signature of an earlier one.
			if last := blocks[len(blocks)-1]; last[name] == nil || string(value) != "null" && string(value) != `""` {
				last[name] = value
			}
		}
		var more string
		if member := wordsMember(piece); member != "" && json.Unmarshal(piece[member], &more) == nil {
			words.WriteString(more)
		}
	}
	finish()
	return blocks
}

// wordsMember names the member that holds a detail's words, or is "" for a detail that comes whole.
func wordsMember(detail fields) string {
	switch string(detail["type"]) {
	case `"reasoning.text"`:
		return "text"
	case `"reasoning.summary"`:
		return "summary"
	default:
		return ""
	}
}

func continues(block, piece fields) bool {
	member := wordsMember(piece)
	return member != "" && member == wordsMember(block) && bytes.Equal(piece["index"], block["index"])
}
