package modelsim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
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
	Role       string          `json:"role,omitempty"`
	Content    json.RawMessage `json:"content,omitempty"`
	Reasoning  *string         `json:"reasoning_content,omitempty"`
	ToolCalls  []oaCall        `json:"tool_calls,omitempty"`
	ToolCallID string          `json:"tool_call_id,omitempty"`
}

type oaChoice struct {
	Index   int        `json:"index"`
	Message *oaMessage `json:"message,omitempty"`
	Delta   *oaMessage `json:"delta,omitempty"`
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
		MaxTokens: cmp.Or(in.MaxCompletionTokens, in.MaxTokens), Thinking: in.Effort,
	}
	if in.Thinking.Type == "disabled" || in.Effort == "none" {
		req.Thinking = "off"
	}
	if in.MaxTokens > 0 && strings.HasPrefix(in.Model, "gpt-5") {
		return req, invalid("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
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
	if len(m.Calls) == 0 {
		return m, nil
	}
	if strings.Contains(req.Model, "deepseek") && req.Thinking != "off" {
		if signature, signed := signatureOf(m); wire.Reasoning == nil || signed && signature != sign(m.Reasoning) {
			return m, invalid("The reasoning_content in the thinking mode must be passed back to the API.")
		}
	}
	return m, checkThought(req.Model, m.Calls[0].Name, wire.ToolCalls[0].Extra.Google.Signature)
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
			mime, data, _ := strings.Cut(strings.TrimPrefix(p.Image.URL, "data:"), ";base64,")
			img, refusal := decodeImage(mime, data)
			if refusal != nil {
				return refusal
			}
			m.Images = append(m.Images, img)
		}
	}
	return nil
}

func (openAI) overflow(req Request, window int) *Error {
	if req.Tokens+req.MaxTokens <= window {
		return nil
	}
	e := invalid("This model's maximum context length is %d tokens. However, you requested %d tokens.", window, req.Tokens+req.MaxTokens)
	e.Code = "context_length_exceeded"
	return e
}

func (openAI) errorBody(e *Error) []byte {
	type detail struct {
		Message string `json:"message"`
		Code    string `json:"code,omitempty"`
	}
	return encode(map[string]detail{"error": {e.Message, e.Code}})
}

func (openAI) whole(req Request, reply Reply) []byte {
	m := &oaMessage{Role: "assistant", Content: encode(reply.Text), ToolCalls: oaCalls(req, reply)}
	if reply.Reasoning != "" {
		m.Reasoning = &reply.Reasoning
	}
	return encode(oaResponse{"chatcmpl-sim", "chat.completion", req.Model, []oaChoice{{Message: m, Finish: oaFinish(reply)}}, oaCount(reply.Usage)})
}

func (openAI) stream(req Request, reply Reply) (content, finish []event) {
	chunk := func(choices []oaChoice, usage *oaUsage) event {
		return event{data: encode(oaResponse{"chatcmpl-sim", "chat.completion.chunk", req.Model, choices, usage})}
	}
	add := func(delta oaMessage) { content = append(content, chunk([]oaChoice{{Delta: &delta}}, nil)) }
	add(oaMessage{Role: "assistant"})
	for _, p := range pieces(reply.Reasoning) {
		add(oaMessage{Reasoning: &p})
	}
	for _, p := range pieces(reply.Text) {
		add(oaMessage{Content: encode(p)})
	}
	for i, c := range oaCalls(req, reply) {
		args := c.Function.Arguments
		c.Index, c.Function.Arguments = &i, ""
		add(oaMessage{ToolCalls: []oaCall{c}})
		for _, p := range pieces(args) {
			more := oaCall{Index: &i}
			more.Function.Arguments = p
			add(oaMessage{ToolCalls: []oaCall{more}})
		}
	}
	finish = append(finish, chunk([]oaChoice{{Delta: &oaMessage{}, Finish: oaFinish(reply)}}, nil))
	if req.wantsUsage {
		finish = append(finish, chunk([]oaChoice{}, oaCount(reply.Usage)))
	}
	return content, append(finish, event{data: []byte("[DONE]")})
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
