package modelsim

import (
	"cmp"
	"fmt"
	"strings"
)

// A chatShape is how one vendor streams chat completions. The templates are
// pieces of JSON in which $ stands for a string. Its zero value is the plain form.
type chatShape struct {
	envelope string // more members of every chunk
	choice   string // more members of every choice
	comment  string // a line that comes before the events, and between them
	opening  string // the members of the first delta, or "" for no such delta
	thinking string // the members of a delta of reasoning
	signed   string // those of the delta that gives its signature
	text     string
	beside   string // the members beside tool_calls
	more     string // the members of a call's later pieces, besides its index and arguments
	closing  string // the members of the delta that has the finish reason

	wholeCalls bool // a call's arguments come in one piece
	oneChunk   bool // all calls come with the finish reason
	nullFinish bool // a choice that is not the last says so
	nullUsage  bool
	noDone     bool
	usageIn    usagePlace
	usage      string // more members of the usage
	// reasoningApart leaves the reasoning out of completion_tokens.
	reasoningApart bool
}

// A usagePlace is the chunk that has the usage.
type usagePlace int

const (
	ownChunk     usagePlace = iota // one with no choices, if the request asks for it
	finishChunk                    // the one with the finish reason
	finishChoice                   // its choice
	secondFinish                   // one that gives the finish reason again
)

const (
	noLogprobs  = `"logprobs":null`
	asAssistant = `"role":"assistant"`
	noContent   = `"content":""`
	fingerprint = `"system_fingerprint":"fp_sim"`
)

// chatShapes follow the vendors' recorded streams. None of Doubao's or Kimi's is at hand,
// so Doubao has the plain form, and Kimi the place for its usage that its documentation shows.
var chatShapes = map[vendor]chatShape{
	byOpenAI: {
		envelope: fingerprint + `,"service_tier":"default","obfuscation":"q7Zx"`, choice: noLogprobs,
		opening: asAssistant + `,"content":null,"refusal":null`, nullFinish: true, nullUsage: true,
	},
	deepSeek: {
		envelope: fingerprint, choice: noLogprobs, opening: asAssistant + `,"content":null,"reasoning_content":""`,
		thinking: `"content":null,"reasoning_content":$`, text: `"content":$,"reasoning_content":null`,
		closing: noContent + `,"reasoning_content":null`, nullFinish: true, nullUsage: true,
		usageIn: finishChunk, usage: `"prompt_cache_hit_tokens":0,"prompt_cache_miss_tokens":0`,
	},
	kimi: {opening: asAssistant + "," + noContent, nullFinish: true, usageIn: finishChoice},
	glm: {
		thinking: asAssistant + `,"reasoning_content":$`, text: asAssistant + `,"content":$`,
		closing: asAssistant + "," + noContent, wholeCalls: true, usageIn: finishChunk,
	},
	qwen: {
		choice: noLogprobs, opening: asAssistant + `,"content":"","reasoning_content":""`,
		thinking: noContent + `,"reasoning_content":$`, beside: noContent + `,"reasoning_content":""`,
		more: `"id":"","type":"function"`, nullFinish: true, nullUsage: true,
	},
	miniMax: {
		envelope: `"service_tier":"standard","base_resp":{"status_code":0,"status_msg":""}`, opening: asAssistant,
		thinking: `"reasoning_content":$,"reasoning_details":[{"type":"reasoning.text","id":"r1",` +
			`"format":"MiniMax-response-v1","index":0,"text":$}]`,
		closing: asAssistant, nullUsage: true, noDone: true, usage: `"total_characters":0`,
	},
	xAI: {
		envelope: fingerprint, thinking: asAssistant + `,"reasoning_content":$`, wholeCalls: true,
		reasoningApart: true, usage: `"num_sources_used":0,"cost_in_usd_ticks":1`,
	},
	mistral: {
		envelope: `"p":"abcdefgh"`, opening: asAssistant + "," + noContent,
		thinking:   `"content":[{"type":"thinking","thinking":[{"type":"text","text":$}],"closed":true}]`,
		text:       `"content":[{"type":"text","text":$}]`,
		wholeCalls: true, oneChunk: true, nullFinish: true, usageIn: finishChunk, usage: `"service_tier":"standard"`,
	},
	groq: {
		envelope: fingerprint + `,"service_tier":"on_demand","x_groq":{"id":"req_sim","seed":1}`, choice: noLogprobs,
		opening: asAssistant + "," + noContent, thinking: `"reasoning":$,"channel":"analysis"`,
		wholeCalls: true, nullFinish: true,
		usage: `"queue_time":0.2,"prompt_time":0.02,"completion_time":0.17,"total_time":0.19`,
	},
	ollama: {
		envelope: fingerprint, thinking: asAssistant + `,"content":"","reasoning":$`, beside: noContent,
		wholeCalls: true, nullFinish: true,
	},
	openRouter: {
		envelope: `"provider":"Anthropic"`, choice: `"native_finish_reason":null`, comment: ": OPENROUTER PROCESSING",
		thinking: asAssistant + `,"content":"","reasoning":$,` +
			`"reasoning_details":[{"type":"reasoning.text","text":$,"format":"anthropic-claude-v1","index":0}]`,
		signed: asAssistant + `,"content":"",` +
			`"reasoning_details":[{"type":"reasoning.text","signature":$,"format":"anthropic-claude-v1","index":0}]`,
		beside: asAssistant + `,"content":null`, closing: asAssistant + `,"content":"","reasoning":null`,
		nullFinish: true, usageIn: secondFinish,
		usage: `"cost":0.0001,"is_byok":false,"cost_details":{"upstream_inference_cost":0.0001}`,
	},
}

// members joins the pieces of an object that are not empty.
func members(pieces ...string) string {
	var kept []string
	for _, piece := range pieces {
		if piece != "" {
			kept = append(kept, piece)
		}
	}
	return strings.Join(kept, ",")
}

func fill(template, text string) string {
	return strings.ReplaceAll(template, "$", string(encode(text)))
}

func onlyIf(holds bool, piece string) string {
	if !holds {
		return ""
	}
	return piece
}

// A chatStream writes one answer in a vendor's shape.
type chatStream struct {
	chatShape
	req   Request
	reply Reply
}

func (openAI) stream(req Request, reply Reply) (content, finish []event) {
	s := chatStream{chatShapes[vendorOf(req.Model)], req, reply}
	return s.content(), s.finish()
}

func (s chatStream) chunk(choices, usage string) event {
	head := fmt.Sprintf(`"id":"chatcmpl-sim","object":"chat.completion.chunk","created":1790000000,"model":%q`, s.req.Model)
	usage = cmp.Or(usage, onlyIf(s.nullUsage, `"usage":null`))
	return event{data: []byte("{" + members(head, s.envelope, `"choices":[`+choices+`]`, usage) + "}")}
}

func (s chatStream) delta(delta string) event {
	unfinished := onlyIf(s.nullFinish, `"finish_reason":null`)
	return s.chunk("{"+members(`"index":0,"delta":{`+delta+`}`, s.choice, unfinished)+"}", "")
}

func (s chatStream) content() (events []event) {
	add := func(delta string) { events = append(events, s.delta(delta)) }
	if s.comment != "" {
		events = append(events, event{comment: s.comment}, event{comment: s.comment})
	}
	if s.opening != "" {
		add(s.opening)
	}
	for _, p := range s.pieces(s.reply.Reasoning) {
		add(fill(cmp.Or(s.thinking, `"reasoning_content":$`), p))
	}
	if s.signed != "" && s.reply.Reasoning != "" {
		add(fill(s.signed, s.reply.signature))
		events = append(events, event{comment: s.comment})
	}
	for _, p := range s.pieces(s.reply.Text) {
		add(fill(cmp.Or(s.text, `"content":$`), p))
	}
	if s.oneChunk {
		return events
	}
	for _, piece := range s.callPieces() {
		add(members(s.beside, `"tool_calls":[`+piece+`]`))
	}
	return events
}

// pieces are long in the plain form, which the benchmarks use.
func (s chatStream) pieces(text string) []string {
	if s.chatShape == (chatShape{}) {
		return chunks(text, 16)
	}
	return tokens(text)
}

func (s chatStream) callPieces() (pieces []string) {
	for i, c := range oaCalls(s.req, s.reply) {
		args := c.Function.Arguments
		c.Index = &i
		if s.wholeCalls {
			pieces = append(pieces, string(encode(c)))
			continue
		}
		c.Function.Arguments = ""
		pieces = append(pieces, string(encode(c)))
		for _, p := range s.pieces(args) {
			function := fill(`"function":{"arguments":$}`, p)
			pieces = append(pieces, "{"+members(fmt.Sprintf(`"index":%d`, i), s.more, function)+"}")
		}
	}
	return pieces
}

func (s chatStream) finish() []event {
	delta, usage := s.closing, s.usageMember()
	if s.oneChunk && len(s.reply.Calls) > 0 {
		delta = `"tool_calls":[` + members(s.callPieces()...) + `]`
	}
	last := members(`"index":0,"delta":{`+delta+`}`, s.choice, fill(`"finish_reason":$`, oaFinish(s.reply)))
	last = "{" + members(last, onlyIf(s.usageIn == finishChoice, usage)) + "}"
	events := []event{s.chunk(last, onlyIf(s.usageIn == finishChunk, usage))}
	switch {
	case s.usageIn == secondFinish:
		events = append(events, s.chunk(last, usage))
	case s.usageIn == ownChunk && s.req.wantsUsage:
		events = append(events, s.chunk("", usage))
	}
	if s.noDone {
		return events
	}
	return append(events, event{data: []byte("[DONE]")})
}

func (s chatStream) usageMember() string {
	u := s.reply.Usage
	completion, reasoning := u.Output, s.reply.reasoningTokens()
	if s.reasoningApart {
		completion -= reasoning
	}
	const counts = `"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d,` +
		`"prompt_tokens_details":{"cached_tokens":%d},"completion_tokens_details":{"reasoning_tokens":%d}`
	counted := fmt.Sprintf(counts, u.Input, completion, u.Input+u.Output, u.Cached, reasoning)
	return `"usage":{` + members(counted, s.usage) + `}`
}
