// Package model calls language models: the OpenAI-compatible, Anthropic and
// Gemini APIs behind one contract, with retries, fallbacks, routing and budgets.
package model

import (
	"encoding/json"
	"slices"

	"github.com/hermesgateway/hermes-gateway/config"
)

// A Model is one model at one provider.
type Model struct {
	config.Model
	Provider config.Provider
	Ref      string // "provider/id"
}

// A Role says who a message is from.
type Role string

// The roles.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// A Message is one entry of a conversation. An assistant's message must be
// handed back as it came: it holds what its provider demands to see again.
type Message struct {
	Role   Role
	Text   string
	Images []Image

	Calls     []Call // of an assistant
	Reasoning string // of an assistant

	Answers Call // of a tool result
	Failed  bool // of a tool result

	author   string            // the Ref of the model that wrote it
	thinking []anthropicBlock  // Anthropic's signed blocks
	details  []json.RawMessage // OpenRouter's reasoning_details
	// plainReasoning is set where the server did not call it reasoning_content, and may refuse that field.
	plainReasoning bool
}

// An Image is a picture, as [PrepareImage] returns it.
type Image struct {
	MIME string
	Data []byte
}

// A Call is a model's use of a tool.
type Call struct {
	ID, Name string
	Args     json.RawMessage // always an object
	// Malformed reports that the arguments were not a JSON object; Args is then {}.
	Malformed bool

	signature string // Gemini's thought signature
	geminiID  string
}

// A Tool is a function on offer.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// A Request is the input of one call.
type Request struct {
	// System is the same for every chat, so that caches hit. Context follows it.
	System, Context string
	Messages        []Message
	Tools           []Tool
	// Think is "off", "minimal", "low", "medium", "high", "xhigh", or "" for the model's default.
	Think string
	// MaxTokens is lowered to what the policy, the model and the budget allow. Zero means that much.
	MaxTokens int
	// Watch, if set, is given the text or the reasoning so far each time that it grows.
	Watch func(soFar string, reasoning bool)
}

// A Response is a finished answer.
type Response struct {
	Message
	// Truncated reports that the output limit ended it. It then has no calls,
	// since half a call must never run; CutCall says whether it had begun one.
	Truncated, CutCall bool

	usage usage
}

// usage counts tokens. Input includes both cache counters.
type usage struct {
	input, output, cacheRead, cacheWrite int
	dollars                              *float64 // where the provider states the price
}

const (
	// bytesPerToken errs on the safe side for English and is about right for Chinese.
	bytesPerToken = 3
	imageTokens   = 1600
	entryTokens   = 8
)

// Tokens estimates the size of the request.
func (r *Request) Tokens() int {
	size := len(r.System) + len(r.Context)
	for _, t := range r.Tools {
		size += len(t.Name) + len(t.Description) + len(t.Schema) + entryTokens*bytesPerToken
	}
	return size/bytesPerToken + Tokens(r.Messages...)
}

// Tokens estimates the size of messages.
func Tokens(messages ...Message) int {
	n := 0
	for i := range messages {
		m := &messages[i]
		n += entryTokens + (len(m.Text)+len(m.Reasoning))/bytesPerToken + imageTokens*len(m.Images)
		for _, c := range m.Calls {
			n += entryTokens + (len(c.Name)+len(c.Args))/bytesPerToken
		}
	}
	return n
}

// Bytes is the length of text that makes about so many tokens.
func Bytes(tokens int) int { return tokens * bytesPerToken }

// Room is how many tokens of input leave the model enough for an answer.
func (m Model) Room() int { return m.ContextWindow - min(m.ContextWindow/4, 16384) }

func (r *Request) system() string {
	if r.System == "" || r.Context == "" {
		return r.System + r.Context
	}
	return r.System + "\n\n" + r.Context
}

func (r *Request) hasImages() bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool { return len(m.Images) > 0 })
}
