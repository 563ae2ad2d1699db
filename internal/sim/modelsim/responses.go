package modelsim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// responses is OpenAI's Responses API.
type responses struct{ openAI }

type reItem struct {
	Type, ID, Role, Name, Arguments string
	CallID                          string `json:"call_id"`
	Encrypted                       string `json:"encrypted_content"`
	Content, Output                 json.RawMessage
	Summary                         *[]struct{ Text string }
}

func (responses) parse(_ *http.Request, body []byte) (Request, *Error) {
	var in struct {
		Model, Instructions string
		Stream              bool
		Input               []reItem
		Include             []string
		MaxTokens           int `json:"max_output_tokens"`
		Reasoning           *struct{ Effort, Summary string }
		Tools               []struct {
			Type, Name, Description string
			Parameters              json.RawMessage
			Strict                  *bool
		}
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, invalid("could not parse the JSON body: %v", err)
	}
	req := Request{
		API: Responses, Model: in.Model, System: in.Instructions, Stream: in.Stream, MaxTokens: in.MaxTokens,
		encrypts: slices.Contains(in.Include, "reasoning.encrypted_content"), hidesThinking: true,
	}
	if strings.Contains(in.Model, "gpt-4") && (req.encrypts || in.Reasoning != nil) {
		return req, invalid("Unsupported parameter: 'reasoning.effort' is not supported with this model.")
	}
	if r := in.Reasoning; r != nil {
		if refusal := checkEffort(in.Model, r.Effort); refusal != nil {
			return req, refusal
		}
		req.Thinking, req.hidesThinking = strings.Replace(r.Effort, "none", "off", 1), r.Summary == ""
	}
	for _, t := range in.Tools {
		// Strict is the default, and would make every argument a required one.
		if t.Type != "function" || t.Strict == nil || *t.Strict {
			return req, invalid("tools: %q must be a function, and not strict", t.Name)
		}
		req.Tools = append(req.Tools, ToolSpec{t.Name, t.Description, t.Parameters})
	}
	for i, item := range in.Input {
		if item.Type == "reasoning" && (i+1 == len(in.Input) || !in.Input[i+1].byModel()) {
			return req, invalid("Item '%s' of type 'reasoning' was provided without its required following item.", item.ID)
		}
		if refusal := item.read(&req); refusal != nil {
			return req, refusal
		}
	}
	return req, nil
}

func (item reItem) byModel() bool {
	return item.Type == "reasoning" || item.Type == "function_call" || item.Role == "assistant"
}

// read adds the item to req. The model's items in a row make one message.
func (item reItem) read(req *Request) *Error {
	switch {
	case item.Type == "function_call_output":
		req.Messages = append(req.Messages, Message{Role: Tool, CallID: item.CallID})
	case !item.byModel():
		req.Messages = append(req.Messages, Message{Role: Role(item.Role)})
	case req.Last().Role != Assistant:
		req.Messages = append(req.Messages, Message{Role: Assistant})
	}
	m := &req.Messages[len(req.Messages)-1]
	switch item.Type {
	case "reasoning":
		return item.readReasoning(m)
	case "function_call":
		if item.ID != "" && strings.Contains(item.CallID, signedMark) && !m.signed {
			return invalid("Item '%s' of type 'function_call' was provided without its required 'reasoning' item.", item.ID)
		}
		m.Calls = append(m.Calls, Call{item.CallID, item.Name, item.Arguments})
		return nil
	case "function_call_output":
		return readParts(item.Output, m)
	default:
		return readParts(item.Content, m)
	}
}

func (item reItem) readReasoning(m *Message) *Error {
	switch {
	case item.Summary == nil:
		return invalid("Missing required parameter: 'summary'.")
	case item.Encrypted == "":
		const text = "Item with id '%s' not found. Items are not persisted when `store` is set to false."
		return &Error{Status: http.StatusNotFound, Message: fmt.Sprintf(text, item.ID)}
	}
	signature, reasoning, _ := strings.Cut(item.Encrypted, " ")
	if signature != sign(reasoning) {
		e := invalid("The encrypted content for item %s could not be verified.", item.ID)
		e.Code = "invalid_encrypted_content"
		return e
	}
	m.Reasoning, m.signature, m.signed = reasoning, signature, true
	return nil
}

func readParts(content json.RawMessage, m *Message) *Error {
	if json.Unmarshal(content, &m.Text) == nil {
		return nil
	}
	var parts []struct {
		Type, Text string
		Image      string `json:"image_url"`
	}
	if json.Unmarshal(content, &parts) != nil {
		return invalid("content must be a string or a list of parts")
	}
	for _, p := range parts {
		if strings.HasPrefix(p.Type, "input_") == (m.Role == Assistant) {
			return invalid("Invalid value: '%s' is not for the role '%s'.", p.Type, m.Role)
		}
		m.Text += p.Text
		if p.Type == "input_image" {
			img, refusal := decodeDataURL(p.Image)
			if refusal != nil {
				return refusal
			}
			m.Images = append(m.Images, img)
		}
	}
	return nil
}

func (responses) overflow(req Request, window int) *Error {
	if req.Tokens <= window {
		return nil
	}
	e := invalid("Your input exceeds the context window of this model. Please adjust your input and try again.")
	e.Code = "context_length_exceeded"
	return e
}

// A responseStream writes one answer.
type responseStream struct {
	req    Request
	reply  Reply
	events []event
	output []string
}

func (responses) whole(req Request, reply Reply) []byte {
	s := newResponseStream(req, reply)
	return []byte(s.response(s.status()))
}

func (responses) stream(req Request, reply Reply) (content, finish []event) {
	s := newResponseStream(req, reply)
	s.add("response."+s.status(), `"response":`+s.response(s.status()))
	last := len(s.events) - 1
	return s.events[:last:last], s.events[last:]
}

func newResponseStream(req Request, reply Reply) *responseStream {
	s := &responseStream{req: req, reply: reply}
	s.add("response.created", `"response":`+s.response("in_progress"))
	s.add("response.in_progress", `"response":`+s.response("in_progress"))
	if reply.signature != "" {
		s.reasoning()
	}
	if reply.Text != "" {
		s.message()
	}
	for _, c := range reply.Calls {
		s.call(c)
	}
	return s
}

func (s *responseStream) status() string {
	if s.reply.Truncated {
		return "incomplete"
	}
	return "completed"
}

func (s *responseStream) response(status string) string {
	usage, incomplete := "null", "null"
	if u := s.reply.Usage; status != "in_progress" {
		usage = fmt.Sprintf(`{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},"output_tokens":%d,`+
			`"output_tokens_details":{"reasoning_tokens":%d},"total_tokens":%d}`,
			u.Input, u.Cached, u.Output, s.reply.reasoningTokens(), u.Input+u.Output)
	}
	if status == "incomplete" {
		incomplete = `{"reason":"max_output_tokens"}`
	}
	return fmt.Sprintf(`{"id":"resp_sim","object":"response","created_at":1790000000,"status":%q,"model":%q,"error":null,`+
		`"incomplete_details":%s,"instructions":%s,"store":false,"temperature":1.0,"metadata":{},"output":[%s],"usage":%s}`,
		status, s.req.Model, incomplete, encode(s.req.System), members(s.output...), usage)
}

func (s *responseStream) add(kind, rest string) {
	data := fmt.Sprintf(`{"type":%q,%s,"sequence_number":%d}`, kind, rest, len(s.events))
	s.events = append(s.events, event{name: kind, data: []byte(data)})
}

// item sends an item as it begins, then what within sends about it, and then the item as it ends.
func (s *responseStream) item(id, kind, begun, done string, within func(add func(kind, rest string))) {
	index := fmt.Sprintf(`"output_index":%d`, len(s.output))
	wrap := func(rest string) string { return fmt.Sprintf(`{"id":%q,"type":%q,%s}`, id, kind, rest) }
	s.add("response.output_item.added", index+`,"item":`+wrap(begun))
	within(func(kind, rest string) { s.add("response."+kind, members(index, fill(`"item_id":$`, id), rest)) })
	s.add("response.output_item.done", index+`,"item":`+wrap(done))
	s.output = append(s.output, wrap(done))
}

const deltaMembers = `"delta":$,"obfuscation":"q7Zx"`

func (s *responseStream) reasoning() {
	const part, first = `{"type":"summary_text","text":$}`, `"summary_index":0,`
	text := s.reply.Reasoning
	summary := onlyIf(!s.req.hidesThinking, fill(part, text))
	// The encrypted content of an item that has only begun is of no use.
	begun := onlyIf(s.req.encrypts, `"encrypted_content":"incomplete"`)
	done := onlyIf(s.req.encrypts, fill(`"encrypted_content":$`, s.reply.signature+" "+text))
	begun, done = members(begun, `"content":[],"summary":[]`), members(done, `"content":[],"summary":[`+summary+`]`)
	s.item("rs_sim", "reasoning", begun, done, func(add func(kind, rest string)) {
		if summary == "" {
			return
		}
		add("reasoning_summary_part.added", first+`"part":`+fill(part, ""))
		for _, p := range tokens(text) {
			add("reasoning_summary_text.delta", first+fill(deltaMembers, p))
		}
		add("reasoning_summary_text.done", first+fill(`"text":$`, text))
		add("reasoning_summary_part.done", first+`"part":`+summary)
	})
}

func (s *responseStream) message() {
	const part, first = `{"type":"output_text","annotations":[],"logprobs":[],"text":$}`, `"content_index":0,`
	text, who := s.reply.Text, `"role":"assistant","phase":"final_answer"`
	if len(s.reply.Calls) > 0 {
		who = `"role":"assistant","phase":"commentary"`
	}
	done := who + `,"status":"completed","content":[` + fill(part, text) + `]`
	s.item("msg_sim", "message", who+`,"status":"in_progress","content":[]`, done, func(add func(kind, rest string)) {
		add("content_part.added", first+`"part":`+fill(part, ""))
		for _, p := range tokens(text) {
			add("output_text.delta", first+fill(deltaMembers, p)+`,"logprobs":[]`)
		}
		add("output_text.done", first+fill(`"text":$`, text))
		add("content_part.done", first+`"part":`+fill(part, text))
	})
}

func (s *responseStream) call(c Call) {
	which := fmt.Sprintf(`"call_id":%q,"name":%q,`, c.ID, c.Name)
	begun, done := which+`"status":"in_progress","arguments":""`, which+fill(`"status":"completed","arguments":$`, c.Args)
	s.item("fc_"+c.ID, "function_call", begun, done, func(add func(kind, rest string)) {
		for _, p := range tokens(c.Args) {
			add("function_call_arguments.delta", fill(deltaMembers, p))
		}
		add("function_call_arguments.done", fill(`"arguments":$`, c.Args))
	})
}
