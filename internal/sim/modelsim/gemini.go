package modelsim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

type gemini struct{}

type geFunction struct {
	ID       string          `json:"id,omitempty"`
	Name     string          `json:"name"`
	Args     json.RawMessage `json:"args,omitempty"`
	Response json.RawMessage `json:"response,omitempty"`
	Parts    []gePart        `json:"parts,omitempty"`
}

type gePart struct {
	Text      string      `json:"text,omitempty"`
	Thought   bool        `json:"thought,omitempty"`
	Signature string      `json:"thoughtSignature,omitempty"`
	Call      *geFunction `json:"functionCall,omitempty"`
	Response  *geFunction `json:"functionResponse,omitempty"`
	Inline    *struct {
		MIME string `json:"mimeType"`
		Data []byte `json:"data"`
	} `json:"inlineData,omitempty"`
}

type geContent struct {
	Role  string   `json:"role"`
	Parts []gePart `json:"parts"`
}

func thoughtSignature(model, call string) string {
	if !strings.Contains(model, "gemini-3") {
		return ""
	}
	return sign(call)
}

// checkThought holds Gemini 3's rule for the first call of a message.
func checkThought(model, call, signature string) *Error {
	if want := thoughtSignature(model, call); want != "" && signature != want && signature != "skip_thought_signature_validator" {
		return invalid("Function call %s is missing a thought_signature.", call)
	}
	return nil
}

func (gemini) key(r *http.Request) string {
	return cmp.Or(r.Header.Get("X-Goog-Api-Key"), r.URL.Query().Get("key"))
}

func (gemini) parse(r *http.Request, body []byte) (Request, *Error) {
	var in struct {
		SystemInstruction geContent
		Contents          []geContent
		Tools             []struct {
			FunctionDeclarations []struct {
				Name, Description                string
				Parameters, ParametersJSONSchema json.RawMessage
			}
		}
		GenerationConfig struct {
			MaxOutputTokens int
			ThinkingConfig  struct {
				ThinkingLevel  string
				ThinkingBudget *int
			}
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, invalid("Invalid JSON payload received: %v", err)
	}
	model, method, _ := strings.Cut(r.PathValue("call"), ":")
	req := Request{API: Gemini, Model: model, Stream: method == "streamGenerateContent", MaxTokens: in.GenerationConfig.MaxOutputTokens}
	if method != "generateContent" && (!req.Stream || r.URL.Query().Get("alt") != "sse") {
		return req, &Error{Status: http.StatusNotFound, Message: "no such method, or alt=sse is missing"}
	}
	switch thinking := in.GenerationConfig.ThinkingConfig; {
	case thinking.ThinkingBudget == nil:
		req.Thinking = thinking.ThinkingLevel
	case thinking.ThinkingLevel != "":
		return req, invalid("You can only set one of thinking budget and thinking level.")
	case *thinking.ThinkingBudget == 0:
		req.Thinking = "off"
	default:
		req.Thinking = strconv.Itoa(*thinking.ThinkingBudget)
	}
	for _, p := range in.SystemInstruction.Parts {
		req.System += p.Text
	}
	for _, t := range in.Tools {
		for _, f := range t.FunctionDeclarations {
			schema, refusal := geSchema(f.Parameters, f.ParametersJSONSchema)
			if refusal != nil {
				return req, refusal
			}
			req.Tools = append(req.Tools, ToolSpec{f.Name, f.Description, schema})
		}
	}
	for _, c := range in.Contents {
		if refusal := c.read(&req); refusal != nil {
			return req, refusal
		}
	}
	return req, nil
}

func geSchema(openAPI, jsonSchema json.RawMessage) (json.RawMessage, *Error) {
	switch {
	case openAPI != nil && jsonSchema != nil:
		return nil, invalid("parameters and parametersJsonSchema must not both be set")
	case jsonSchema != nil:
		return jsonSchema, nil
	case openAPI == nil:
		return json.RawMessage(`{"type":"object"}`), nil
	}
	for _, key := range []string{"$ref", "$schema", "oneOf", "allOf", "const", "additionalProperties"} {
		if strings.Contains(string(openAPI), strconv.Quote(key)+":") {
			return nil, invalid("Invalid JSON payload received. Unknown name %q in parameters.", key)
		}
	}
	return openAPI, nil
}

// read adds the content to req. Calls pair with responses by name and order.
func (c geContent) read(req *Request) *Error {
	m, before, results := Message{Role: User}, req.Last(), 0
	switch {
	case c.Role == "model" && len(req.Messages) > 0:
		m.Role = Assistant
	case c.Role != "user":
		return invalid("Please use a valid role, user or model, and start with user.")
	}
	for _, p := range c.Parts {
		switch {
		case p.Call != nil:
			if len(m.Calls) == 0 {
				if refusal := checkThought(req.Model, p.Call.Name, p.Signature); refusal != nil {
					return refusal
				}
			}
			m.Calls = append(m.Calls, Call{p.Call.Name, p.Call.Name, cmp.Or(string(p.Call.Args), "{}")})
		case p.Response != nil:
			var response struct{ Output, Error string }
			if json.Unmarshal(p.Response.Response, &response) != nil {
				return invalid("function_response.response must be an object")
			}
			text := cmp.Or(response.Output, response.Error, string(p.Response.Response))
			result := Message{Role: Tool, CallID: p.Response.Name, Text: text}
			if refusal := p.Response.readPictures(req.Model, &result); refusal != nil {
				return refusal
			}
			req.Messages = append(req.Messages, result)
			results++
		case p.Inline != nil && strings.HasPrefix(p.Inline.MIME, "audio/"):
			req.Audio = p.Inline.Data
		case p.Inline != nil:
			img, refusal := checkImage(p.Inline.MIME, p.Inline.Data)
			if refusal != nil {
				return refusal
			}
			m.Images = append(m.Images, img)
		case p.Text == "":
			return invalid("contents.parts: required oneof field 'data' must have one initialized field")
		case p.Thought:
			m.Reasoning += p.Text
		default:
			m.Text += p.Text
		}
	}
	if results != len(before.Calls) {
		return invalid("Please ensure that the number of function response parts is equal to the number of function call parts.")
	}
	if results > 0 && results < len(c.Parts) && strings.Contains(req.Model, "gemini-3") {
		// This is what it says of anything beside a result, such as the result's picture.
		return invalid("Requests ending with a model turn are not supported.")
	}
	if results < len(c.Parts) || results == 0 {
		req.Messages = append(req.Messages, m)
	}
	return nil
}

func (f geFunction) readPictures(model string, result *Message) *Error {
	for _, p := range f.Parts {
		if p.Inline == nil || !strings.Contains(model, "gemini-3") {
			return invalid("Multimodal function responses are not supported for this model.")
		}
		img, refusal := checkImage(p.Inline.MIME, p.Inline.Data)
		if refusal != nil {
			return refusal
		}
		result.Images = append(result.Images, img)
	}
	return nil
}

func (gemini) overflow(req Request, window int) *Error {
	if req.Tokens <= window {
		return nil
	}
	return invalid("The input token count (%d) exceeds the maximum number of tokens allowed (%d).", req.Tokens, window)
}

func (gemini) errorBody(_ Request, e *Error) []byte {
	const retryInfo = `"details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"%gs"}]`
	said := fmt.Sprintf(`"code":%d,"message":%s,"status":%q`, e.Status, encode(e.Message), strings.ToUpper(e.Code))
	return []byte(`{"error":{` + members(said, onlyIf(e.wait > 0, fmt.Sprintf(retryInfo, e.wait.Seconds()))) + `}}`)
}

func (gemini) whole(req Request, reply Reply) []byte {
	return geChunk(req, reply, members(geParts(req, reply)...), true)
}

func (gemini) stream(req Request, reply Reply) (content, finish []event) {
	for _, p := range geParts(req, reply) {
		content = append(content, event{data: geChunk(req, reply, p, false)})
	}
	// The last part is empty, and has the signature of an answer without calls.
	signature := onlyIf(len(reply.Calls) == 0, fill(`"thoughtSignature":$`, sign(reply.Text)))
	return content, []event{{data: geChunk(req, reply, "{"+members(`"text":""`, signature)+"}", true)}}
}

func geParts(req Request, reply Reply) (parts []string) {
	add := func(p gePart) { parts = append(parts, string(encode(p))) }
	for _, p := range chunks(reply.Reasoning, 64) {
		add(gePart{Text: p, Thought: true})
	}
	for _, p := range chunks(reply.Text, 16) {
		add(gePart{Text: p})
	}
	for i, c := range reply.Calls {
		// Gemini sends a call whole or not at all.
		if json.Valid([]byte(c.Args)) {
			signature := onlyIf(i == 0, thoughtSignature(req.Model, c.Name))
			add(gePart{Call: &geFunction{ID: c.ID, Name: c.Name, Args: object(c.Args)}, Signature: signature})
		}
	}
	return parts
}

// geChunk is a response. Each one counts tokens, and only the last counts them all.
func geChunk(req Request, reply Reply, parts string, last bool) []byte {
	u, thoughts, finish := reply.Usage, reply.reasoningTokens(), `"finishReason":"STOP"`
	if reply.Truncated {
		finish = `"finishReason":"MAX_TOKENS"`
	}
	if !last {
		u.Output, finish = thoughts, ""
	}
	candidate := members(`"content":{"parts":[`+parts+`],"role":"model"},"index":0`, finish)
	return fmt.Appendf(nil, `{"candidates":[{%s}],"usageMetadata":{"promptTokenCount":%d,"cachedContentTokenCount":%d,`+
		`"candidatesTokenCount":%d,"thoughtsTokenCount":%d,"totalTokenCount":%d},"modelVersion":%q,"responseId":"sim"}`,
		candidate, u.Input, u.Cached, u.Output-thoughts, thoughts, u.Input+u.Output, req.Model)
}
