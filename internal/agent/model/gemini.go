package model

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

type geminiPart struct {
	Text      string          `json:"text,omitempty"`
	Thought   bool            `json:"thought,omitempty"`
	Signature string          `json:"thoughtSignature,omitempty"`
	Inline    *geminiBlob     `json:"inlineData,omitempty"`
	Call      *geminiFunction `json:"functionCall,omitempty"`
	Response  *geminiFunction `json:"functionResponse,omitempty"`
}

type geminiBlob struct {
	MIME string `json:"mimeType"`
	Data []byte `json:"data"`
}

type geminiFunction struct {
	ID       string            `json:"id,omitempty"`
	Name     string            `json:"name"`
	Args     json.RawMessage   `json:"args,omitempty"`
	Response map[string]string `json:"response,omitempty"`
}

type geminiContent struct {
	Role  string       `json:"role,omitempty"`
	Parts []geminiPart `json:"parts"`
}

type geminiDeclaration struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// "parameters" would take only a subset of JSON Schema.
	Schema json.RawMessage `json:"parametersJsonSchema"`
}

type geminiTool struct {
	Functions []geminiDeclaration `json:"functionDeclarations"`
}

type geminiThinking struct {
	Include bool   `json:"includeThoughts,omitempty"`
	Level   string `json:"thinkingLevel,omitempty"`
	Budget  *int   `json:"thinkingBudget,omitempty"`
}

type geminiRequest struct {
	Tools    []geminiTool    `json:"tools,omitempty"`
	System   *geminiContent  `json:"systemInstruction,omitempty"`
	Contents []geminiContent `json:"contents"`
	Config   struct {
		MaxTokens int            `json:"maxOutputTokens"`
		Thinking  geminiThinking `json:"thinkingConfig,omitzero"`
	} `json:"generationConfig"`
}

func (c *Client) callGemini(ctx context.Context, m Model, req Request, d *draft) error {
	wire := geminiRequest{Contents: geminiContents(m, req.Messages)}
	wire.Config.MaxTokens, wire.Config.Thinking = req.MaxTokens, geminiThink(m, req)
	if system := req.system(); system != "" {
		wire.System = &geminiContent{Parts: []geminiPart{{Text: system}}}
	}
	if len(req.Tools) > 0 {
		wire.Tools = make([]geminiTool, 1)
		for _, t := range req.Tools {
			wire.Tools[0].Functions = append(wire.Tools[0].Functions, geminiDeclaration(t))
		}
	}
	header := http.Header{}
	if !m.Provider.AuthHeader {
		header.Set("X-Goog-Api-Key", m.Provider.APIKey)
	}
	path := "/models/" + url.PathEscape(strings.TrimPrefix(m.ID, "models/")) + ":streamGenerateContent?alt=sse"
	return c.post(ctx, m, path, header, encode(wire), d.readGemini)
}

// isModernGemini reports whether m is Gemini 3 or later, which takes thinking levels and demands signatures.
func isModernGemini(m Model) bool {
	return containsAny(m.ID, "gemini-") && !containsAny(m.ID, "gemini-1", "gemini-2")
}

func geminiThink(m Model, req Request) geminiThinking {
	budget := thinkingBudget(req.Think)
	switch {
	case req.Think == "" || m.Compat.NoReasoningEffort:
		return geminiThinking{}
	case !isModernGemini(m):
		return geminiThinking{Include: budget > 0, Budget: new(min(budget, req.MaxTokens/2))}
	case budget > thinkingBudget("low"):
		return geminiThinking{Include: true, Level: "high"}
	default: // every such model has these two levels, and none can switch thinking off
		return geminiThinking{Include: budget > 0, Level: "low"}
	}
}

// thoughtSignature returns what to send with the i-th call of msg.
func thoughtSignature(m Model, msg Message, i int) string {
	if signature := msg.Calls[i].signature; signature != "" && msg.author == m.Ref {
		return signature
	}
	if i == 0 && isModernGemini(m) {
		return "skip_thought_signature_validator"
	}
	return ""
}

func geminiContents(m Model, messages []Message) []geminiContent {
	var out []geminiContent
	var pictures []geminiPart // of a run of tool results, which they must follow
	for i, msg := range messages {
		var parts []geminiPart
		if msg.Text != "" && msg.Role != ToolResult {
			parts = append(parts, geminiPart{Text: msg.Text})
		}
		for _, img := range msg.Images {
			parts = append(parts, geminiPart{Inline: &geminiBlob{img.MIME, img.Data}})
		}
		switch msg.Role {
		case User:
			out = append(out, geminiContent{"user", parts})
		case Assistant:
			for j, c := range msg.Calls {
				parts = append(parts, geminiPart{Call: &geminiFunction{ID: c.geminiID, Name: c.Name, Args: c.Args}, Signature: thoughtSignature(m, msg, j)})
			}
			out = append(out, geminiContent{"model", parts})
		case ToolResult:
			if messages[i-1].Role != ToolResult {
				out = append(out, geminiContent{Role: "user"})
			}
			results := &out[len(out)-1]
			results.Parts, pictures = append(results.Parts, geminiResult(msg)), append(pictures, parts...)
			if i+1 == len(messages) || messages[i+1].Role != ToolResult {
				results.Parts, pictures = append(results.Parts, pictures...), nil
			}
		}
	}
	return out
}

func geminiResult(msg Message) geminiPart {
	key := "output"
	if msg.Failed {
		key = "error"
	}
	return geminiPart{Response: &geminiFunction{ID: msg.Answers.geminiID, Name: msg.Answers.Name, Response: map[string]string{key: msg.Text}}}
}

func (d *draft) readGemini(data []byte) error {
	var chunk struct {
		Error      *json.RawMessage
		Candidates []struct {
			Content      geminiContent
			FinishReason string
		}
		PromptFeedback struct{ BlockReason string }
		UsageMetadata  struct{ PromptTokenCount, CandidatesTokenCount, ThoughtsTokenCount, CachedContentTokenCount int }
	}
	switch {
	case json.Unmarshal(data, &chunk) != nil:
		return errCutOff()
	case chunk.Error != nil:
		return classify(0, nil, data)
	case chunk.PromptFeedback.BlockReason != "":
		return &failure{message: "stopped by the provider's content filter: " + chunk.PromptFeedback.BlockReason}
	}
	if u := chunk.UsageMetadata; u.PromptTokenCount > 0 {
		d.usage = usage{input: u.PromptTokenCount, output: u.CandidatesTokenCount + u.ThoughtsTokenCount, cacheRead: u.CachedContentTokenCount}
	}
	if len(chunk.Candidates) == 0 {
		return nil
	}
	for _, p := range chunk.Candidates[0].Content.Parts {
		switch {
		case p.Call != nil:
			d.addCall(len(d.calls), Call{ID: p.Call.ID, Name: p.Call.Name, geminiID: p.Call.ID, signature: p.Signature}).args = p.Call.Args
		case p.Thought:
			d.think(p.Text)
		default:
			d.write(p.Text)
		}
	}
	switch reason := chunk.Candidates[0].FinishReason; reason {
	case "":
	case "STOP", "MAX_TOKENS":
		d.finished, d.truncated = true, reason == "MAX_TOKENS"
	case "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "OTHER":
		return &failure{kind: unavailable, message: "the answer ended with " + reason}
	default:
		return &failure{message: "stopped by the provider's content filter: " + reason}
	}
	return nil
}
