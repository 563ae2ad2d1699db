package modelsim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
)

type openAI struct{}

type oaCall struct {
	Index    *int   `json:"index,omitempty"`
	ID       string `json:"id,omitempty"`
	Type     string `json:"type,omitempty"`
	Function struct {
		Name      string `json:"name,omitempty"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra struct {
		Google struct {
			Signature string `json:"thought_signature"`
		} `json:"google"`
	} `json:"extra_content,omitzero"`
}

type oaMessage struct {
	Role           string                             `json:"role,omitempty"`
	Content        json.RawMessage                    `json:"content,omitempty"`
	Reasoning      *string                            `json:"reasoning_content,omitempty"`
	PlainReasoning string                             `json:"reasoning,omitempty"`
	Details        []struct{ Text, Signature string } `json:"reasoning_details,omitempty"`
	ToolCalls      []oaCall                           `json:"tool_calls,omitempty"`
	ToolCallID     string                             `json:"tool_call_id,omitempty"`
}

type oaChoice struct {
	Index   int        `json:"index"`
	Message *oaMessage `json:"message,omitempty"`
	Finish  string     `json:"finish_reason,omitempty"`
}

type oaUsage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
	Details    struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
}

type oaResponse struct {
	ID      string     `json:"id"`
	Object  string     `json:"object"`
	Model   string     `json:"model"`
	Choices []oaChoice `json:"choices"`
	Usage   *oaUsage   `json:"usage,omitempty"`
}

func (openAI) key(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func (openAI) parse(_ *http.Request, body []byte) (Request, *Error) {
	var in struct {
		Model    string
		Messages []oaMessage
		Stream   bool
		Tools    []struct {
			Type     string
			Function struct {
				Name, Description string
				Parameters        json.RawMessage
			}
		}
		MaxTokens           int    `json:"max_tokens"`
		MaxCompletionTokens int    `json:"max_completion_tokens"`
		Effort              string `json:"reasoning_effort"`
		Thinking            struct{ Type string }
		StreamOptions       struct {
			Usage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, invalid("could not parse the JSON body: %v", err)
	}
	req := Request{
		API: OpenAI, Model: in.Model, Stream: in.Stream, wantsUsage: in.StreamOptions.Usage,
		MaxTokens: cmp.Or(in.MaxCompletionTokens, in.MaxTokens), Thinking: cmp.Or(in.Effort, in.Thinking.Type),
	}
	if in.Thinking.Type == "disabled" || in.Effort == "none" {
		req.Thinking = "off"
	}
	if in.MaxTokens > 0 && strings.HasPrefix(in.Model, "gpt-5") {
		return req, invalid("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
	}
	if len(in.Tools) > 0 && in.Effort != "none" && vendorOf(in.Model) == byOpenAI && isAny(in.Model, "gpt-5.6", "gpt-6") {
		return req, invalid("Function tools with reasoning_effort are not supported for %s in /v1/chat/completions. "+
			"To use function tools, use /v1/responses or set reasoning_effort to 'none'.", in.Model)
	}
	if refusal := checkEffort(in.Model, in.Effort); refusal != nil {
		return req, refusal
	}
	for _, t := range in.Tools {
		if t.Type != "function" {
			return req, invalid("tools: type must be 'function'")
		}
		req.Tools = append(req.Tools, ToolSpec{t.Function.Name, t.Function.Description, t.Function.Parameters})
	}
	for _, wire := range in.Messages {
		m, refusal := wire.neutral(&req)
		if refusal != nil {
			return req, refusal
		}
		if m.Role == "system" || m.Role == "developer" {
			req.System += m.Text
		} else {
			req.Messages = append(req.Messages, m)
		}
	}
	return req, nil
}

func (wire oaMessage) neutral(req *Request) (Message, *Error) {
	m := Message{Role: Role(wire.Role), CallID: wire.ToolCallID}
	if refusal := wire.readContent(&m, req); refusal != nil {
		return m, refusal
	}
	if m.Role != User && len(m.Images) > 0 {
		return m, invalid("Image URLs are only allowed for messages with role 'user'")
	}
	if m.Role == Tool && m.Text == "" {
		return m, invalid("a tool message must have content")
	}
	for _, c := range wire.ToolCalls {
		if c.Type != "function" || c.ID == "" || c.Index != nil {
			return m, invalid("tool_calls: each needs an id and the type 'function', and takes no index")
		}
		m.Calls = append(m.Calls, Call{c.ID, c.Function.Name, c.Function.Arguments})
	}
	if wire.Reasoning != nil {
		m.Reasoning = *wire.Reasoning
	}
	m.Reasoning = cmp.Or(m.Reasoning, wire.PlainReasoning)
	if len(wire.Details) > 0 && vendorOf(req.Model) == openRouter {
		// A signature covers its whole block, so the streamed pieces must have been joined.
		m.Reasoning, m.signature, m.signed = wire.Details[0].Text, wire.Details[0].Signature, true
	}
	if m.Role != Assistant {
		return m, nil
	}
	if refusal := wire.checkAssistant(*req, m); refusal != nil || len(m.Calls) == 0 {
		return m, refusal
	}
	return m, checkThought(req.Model, m.Calls[0].Name, wire.ToolCalls[0].Extra.Google.Signature)
}

// checkAssistant holds each vendor's rules for what its model said before.
func (wire oaMessage) checkAssistant(req Request, m Message) *Error {
	signature, signed := signatureOf(m)
	lost := wire.Reasoning == nil || *wire.Reasoning == "" || signed && signature != sign(m.Reasoning)
	oddID := func(c Call) bool { return len(c.ID) != 9 || strings.ContainsAny(c.ID, "_-.:") }
	switch v, thinks := vendorOf(req.Model), req.Thinking != "off"; {
	case v == deepSeek && thinks && lost && (len(req.Tools) > 0 || len(m.Calls) > 0):
		return invalid("The `reasoning_content` in the thinking mode must be passed back to the API.")
	case v == kimi && thinks && lost && len(m.Calls) > 0:
		return invalid("thinking is enabled but reasoning_content is missing in assistant tool call message")
	case (v == groq || v == mistral) && wire.Reasoning != nil:
		return invalid("'messages' : for 'role:assistant' the property 'reasoning_content' is unsupported")
	case v == mistral && slices.ContainsFunc(m.Calls, oddID):
		return invalid("Tool call id must be a-z, A-Z, 0-9, with a length of 9.")
	}
	return nil
}

func (wire oaMessage) readContent(m *Message, req *Request) *Error {
	if len(wire.Content) == 0 || json.Unmarshal(wire.Content, &m.Text) == nil {
		return nil
	}
	var parts []struct {
		Type, Text string
		Image      struct{ URL string } `json:"image_url"`
		Cache      *struct{}            `json:"cache_control"`
	}
	if json.Unmarshal(wire.Content, &parts) != nil {
		return invalid("content must be a string or a list of parts")
	}
	for _, p := range parts {
		if p.Cache != nil {
			req.CacheMarks++
		}
		m.Text += p.Text
		if p.Type == "image_url" {
			img, refusal := decodeDataURL(p.Image.URL)
			if refusal != nil {
				return refusal
			}
			m.Images = append(m.Images, img)
		}
	}
	return nil
}

func (openAI) overflow(req Request, window int) *Error { return chatOverflow(req, window) }

func (openAI) errorBody(req Request, e *Error) []byte {
	type metadata struct {
		Raw string `json:"raw"`
	}
	type detail struct {
		Message  string   `json:"message"`
		Code     string   `json:"code,omitempty"`
		Metadata metadata `json:"metadata,omitzero"`
	}
	wrap := func(d detail) []byte { return encode(map[string]detail{"error": d}) }
	d := detail{Message: e.Message, Code: e.Code}
	switch v := vendorOf(req.Model); {
	case v == qwen && e.wait > 0:
		d.Code = "insufficient_quota"
		d.Message += " See https://help.aliyun.com/zh/model-studio/error-code#token-limit"
	case v == qwen && e.Status == http.StatusBadRequest:
		d.Message = "<400> InternalError.Algo.InvalidParameter: " + d.Message
	case v == openRouter && e.Status == http.StatusBadRequest:
		d = detail{Message: "Provider returned error", Metadata: metadata{string(wrap(d))}}
	}
	return wrap(d)
}

func (openAI) whole(req Request, reply Reply) []byte {
	m := &oaMessage{Role: "assistant", Content: encode(reply.Text), ToolCalls: oaCalls(req, reply)}
	if reply.Reasoning != "" {
		m.Reasoning = &reply.Reasoning
	}
	return encode(oaResponse{"chatcmpl-sim", "chat.completion", req.Model, []oaChoice{{Message: m, Finish: oaFinish(reply)}}, oaCount(reply.Usage)})
}

func oaCalls(req Request, reply Reply) []oaCall {
	calls := make([]oaCall, len(reply.Calls))
	for i, c := range reply.Calls {
		calls[i].ID, calls[i].Type = c.ID, "function"
		calls[i].Function.Name, calls[i].Function.Arguments = c.Name, c.Args
		if i == 0 {
			calls[i].Extra.Google.Signature = thoughtSignature(req.Model, c.Name)
		}
	}
	return calls
}

func oaFinish(reply Reply) string {
	switch {
	case reply.Truncated:
		return "length"
	case len(reply.Calls) > 0:
		return "tool_calls"
	default:
		return "stop"
	}
}

func oaCount(u Usage) *oaUsage {
	out := &oaUsage{Prompt: u.Input, Completion: u.Output, Total: u.Input + u.Output}
	out.Details.Cached = u.Cached
	return out
}

// transcription is OpenAI's audio endpoint. The reply's text is the transcript.
type transcription struct{ openAI }

func (transcription) parse(r *http.Request, body []byte) (Request, *Error) {
	r.Body = io.NopCloser(bytes.NewReader(body))
	file, header, err := r.FormFile("file")
	if err != nil {
		return Request{}, invalid("file is required: %v", err)
	}
	defer file.Close()
	audio, err := io.ReadAll(file)
	extension := header.Filename[strings.LastIndex(header.Filename, ".")+1:]
	if err != nil || len(audio) == 0 || !strings.Contains(" flac m4a mp3 mp4 mpeg mpga oga ogg wav webm ", " "+extension+" ") {
		return Request{}, invalid("Invalid file format. Supported formats: flac, m4a, mp3, mp4, mpeg, mpga, oga, ogg, wav, webm")
	}
	return Request{API: OpenAI, Model: r.FormValue("model"), Audio: audio}, nil
}

func (transcription) whole(_ Request, reply Reply) []byte {
	return encode(map[string]string{"text": reply.Text})
}
