package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// doer lets go-openai send through the Client, which keeps what the library
// would lose: Retry-After, and fields that it has no place for.
type doer func(*http.Request) (*http.Response, error)

func (do doer) Do(req *http.Request) (*http.Response, error) { return do(req) }

func openAIClient(m Model, do doer) *openai.Client {
	cfg := openai.DefaultConfig(m.Provider.APIKey)
	cfg.BaseURL, cfg.HTTPClient = m.Provider.BaseURL, do
	cfg.EmptyMessagesLimit = math.MaxUint32 // a busy provider sends comments for minutes
	return openai.NewClientWithConfig(cfg)
}

func (c *Client) callOpenAI(ctx context.Context, m Model, req Request, d *draft) error {
	wire, extras := openAIRequest(m, req)
	if len(req.Tools) > 0 {
		if err := allowTools(&wire); err != nil {
			return err
		}
		extras.tools = c.openAITools(req.Tools)
	}
	client := openAIClient(m, func(r *http.Request) (*http.Response, error) {
		if err := extras.apply(r); err != nil {
			return nil, err
		}
		return c.stream(m, r)
	})
	stream, err := client.CreateChatCompletionStream(ctx, wire)
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		data, err := stream.RecvRaw()
		if e, ok := errors.AsType[*openai.APIError](err); ok {
			return classify(0, nil, []byte(e.Message))
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = d.readOpenAI(data)
		}
		if err != nil {
			return err
		}
	}
}

// allowTools turns reasoning off for a model that takes tools on this API only so, if at all.
func allowTools(wire *openai.ChatCompletionRequest) error {
	validator, withTools := openai.NewReasoningValidator(), *wire
	withTools.Tools = []openai.Tool{{}}
	if !errors.Is(validator.Validate(withTools), openai.ErrReasoningToolsRequireResponses) {
		return nil
	}
	wire.ReasoningEffort = openai.ReasoningEffortNone
	if err := validator.Validate(*wire); errors.Is(err, openai.ErrReasoningEffortUnsupported) {
		return &failure{kind: noTools, message: err.Error()}
	}
	return nil
}

type encodedTools struct {
	tools []Tool
	json  json.RawMessage
}

// openAITools keeps the latest list encoded: it is most of a request, and seldom changes.
func (c *Client) openAITools(tools []Tool) json.RawMessage {
	same := func(a, b Tool) bool {
		return a.Name == b.Name && a.Description == b.Description && bytes.Equal(a.Schema, b.Schema)
	}
	if last := c.lastTools.Load(); last != nil && slices.EqualFunc(last.tools, tools, same) {
		return last.json
	}
	wire := make([]openai.Tool, len(tools))
	for i, t := range tools {
		wire[i] = openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Schema},
		}
	}
	encoded := encode(wire)
	c.lastTools.Store(&encodedTools{slices.Clone(tools), encoded})
	return encoded
}

func openAIRequest(m Model, req Request) (openai.ChatCompletionRequest, *extras) {
	wire, x := openai.ChatCompletionRequest{Model: m.ID}, &extras{}
	if wantsCompletionTokens(m) {
		wire.MaxCompletionTokens = req.MaxTokens
	} else {
		wire.MaxTokens = req.MaxTokens //nolint:staticcheck // most compatible servers know no other field
	}
	if !m.Compat.NoStreamUsage {
		wire.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	wire.ReasoningEffort = x.think(m, req.Think)
	wire.Messages = make([]openai.ChatCompletionMessage, 0, len(req.Messages)+1)
	if system := req.system(); system != "" {
		wire.Messages = append(wire.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: system})
		x.cacheSystem(m, req)
	}
	var pictures []Image
	for i, msg := range req.Messages {
		switch msg.Role {
		case User:
			wire.Messages = append(wire.Messages, openAIUser(msg.Text, msg.Images))
		case Assistant:
			wire.Messages = append(wire.Messages, openAIAssistant(m, msg))
			x.handBack(m, len(wire.Messages)-1, msg)
		case ToolResult:
			wire.Messages = append(wire.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleTool, Content: msg.Text, ToolCallID: msg.Answers.ID})
			// Only a user's message may hold images, and none may come between results.
			pictures = append(pictures, msg.Images...)
			if len(pictures) > 0 && (i+1 == len(req.Messages) || req.Messages[i+1].Role != ToolResult) {
				wire.Messages, pictures = append(wire.Messages, openAIUser("Images from the tool results above:", pictures)), nil
			}
		}
	}
	return wire, x
}

func wantsCompletionTokens(m Model) bool {
	if field := m.Compat.MaxTokensField; field != "" {
		return field == "max_completion_tokens"
	}
	for _, family := range []string{"o1", "o3", "o4", "gpt-5", "gpt-6"} {
		if strings.HasPrefix(m.ID, family) {
			return true
		}
	}
	return false
}

func openAIUser(text string, images []Image) openai.ChatCompletionMessage {
	if len(images) == 0 {
		return openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: text}
	}
	parts := []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: text}}
	for _, img := range images {
		url := "data:" + img.MIME + ";base64," + base64.StdEncoding.EncodeToString(img.Data)
		parts = append(parts, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: url}})
	}
	return openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, MultiContent: parts}
}

func openAIAssistant(m Model, msg Message) openai.ChatCompletionMessage {
	out := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: msg.Text}
	if msg.author == m.Ref && len(msg.Calls) > 0 && !msg.plainReasoning {
		out.ReasoningContent = msg.Reasoning
	}
	for _, c := range msg.Calls {
		out.ToolCalls = append(out.ToolCalls, openai.ToolCall{
			ID: c.ID, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: c.Name, Arguments: string(c.Args)},
		})
	}
	return out
}

// openAIDelta has the fields that go-openai's own type drops.
type openAIDelta struct {
	Content, Refusal, Reasoning string
	ReasoningContent            string            `json:"reasoning_content"`
	Details                     []json.RawMessage `json:"reasoning_details"`
	ToolCalls                   []openAICall      `json:"tool_calls"`
}

type openAICall struct {
	openai.ToolCall
	Extra struct {
		Google struct {
			Signature string `json:"thought_signature"`
		} `json:"google"`
	} `json:"extra_content,omitzero"`
}

func (d *draft) readOpenAI(data []byte) error {
	var chunk struct {
		Error   *json.RawMessage
		Choices []struct {
			Delta, Message *openAIDelta
			Finish         openai.FinishReason `json:"finish_reason"`
		}
		Usage *struct {
			openai.Usage
			Cost *float64
		}
	}
	if json.Unmarshal(data, &chunk) != nil {
		return errCutOff()
	}
	if chunk.Error != nil {
		return classify(0, nil, data)
	}
	if u := chunk.Usage; u != nil {
		d.usage = usage{input: u.PromptTokens, output: u.CompletionTokens, dollars: u.Cost}
		if u.PromptTokensDetails != nil {
			d.usage.cacheRead = u.PromptTokensDetails.CachedTokens
		}
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	if delta := cmp.Or(choice.Delta, choice.Message); delta != nil {
		d.addOpenAI(delta)
	}
	switch choice.Finish {
	case "", openai.FinishReasonNull:
		d.finished = d.finished || choice.Delta == nil && choice.Message != nil
	case "error", "insufficient_system_resource":
		return errCutOff()
	case openai.FinishReasonContentFilter:
		return &failure{message: "stopped by the provider's content filter"}
	default:
		d.finished, d.truncated = true, choice.Finish == openai.FinishReasonLength
	}
	return nil
}

func (d *draft) addOpenAI(delta *openAIDelta) {
	d.think(cmp.Or(delta.ReasoningContent, delta.Reasoning))
	d.plainReasoning = d.plainReasoning || delta.ReasoningContent == "" && delta.Reasoning != ""
	d.write(delta.Content + delta.Refusal)
	d.details = append(d.details, delta.Details...)
	for _, piece := range delta.ToolCalls {
		index := 0
		if piece.Index != nil {
			index = *piece.Index
		}
		// Some servers give every call the same index, or none.
		c := d.call(index)
		if c == nil || piece.Function.Name != "" && (piece.ID != "" && piece.ID != c.ID || piece.Index == nil && json.Valid(c.args)) {
			c = d.addCall(index, Call{ID: piece.ID})
		}
		c.Name, c.signature = cmp.Or(c.Name, piece.Function.Name), cmp.Or(c.signature, piece.Extra.Google.Signature)
		c.args = append(c.args, piece.Function.Arguments...)
	}
}
