package modelsim

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A Dialect is one vendor's way of speaking an API. Asking for its Model selects it: the
// answers then have the shape of that vendor's recorded streams, and its rules hold.
type Dialect struct {
	// Provider is its name in [Server.Providers].
	Provider, Model string
	API             API
}

// Ref is the name of the dialect's model in a gateway's config.
func (d Dialect) Ref() string { return d.Provider + "/" + d.Model }

// Dialects returns a current model of each vendor.
func Dialects() []Dialect {
	return []Dialect{
		{"openai", "gpt-6.1-terra", Responses},
		{"relay", "gpt-5.6-terra", OpenAI},
		{"anthropic", "claude-sonnet-5-5", Anthropic},
		{"google", "gemini-3.8-flash", Gemini},
		{"deepseek", "deepseek-flash", OpenAI},
		{"openrouter", "anthropic/claude-sonnet-5.5", OpenAI},
		{"qwen", "qwen3.8-flash", OpenAI},
		{"kimi", "kimi-k2.6", OpenAI},
		{"glm", "glm-5.3-flash", OpenAI},
		{"minimax", "MiniMax-M3", Anthropic},
		{"doubao", "doubao-seed-2-1-lite-260915", OpenAI},
		{"ollama", "gpt-oss:120b", OpenAI},
		{"xai", "grok-4.3", OpenAI},
		{"mistral", "mistral-small-latest", OpenAI},
		{"groq", "meta-llama/llama-4-scout-17b-16e-instruct", OpenAI},
	}
}

// Providers returns a value for a config's models.providers that points every dialect at the server.
func (s *Server) Providers() string {
	names := map[API]string{
		OpenAI: "openai-completions", Responses: "openai-responses",
		Anthropic: "anthropic-messages", Gemini: "google-generative-ai",
	}
	var entries []string
	for _, d := range Dialects() {
		const entry = `%s: {api: %q, baseUrl: %q, apiKey: %q}`
		entries = append(entries, fmt.Sprintf(entry, d.Provider, names[d.API], s.BaseURL(d.API), s.opts.Key))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// A vendor is who serves a model on chat completions.
type vendor string

const (
	plainVendor vendor = ""
	byOpenAI    vendor = "gpt-"
	deepSeek    vendor = "deepseek"
	kimi        vendor = "kimi"
	glm         vendor = "glm"
	doubao      vendor = "doubao"
	qwen        vendor = "qwen"
	miniMax     vendor = "MiniMax"
	xAI         vendor = "grok"
	mistral     vendor = "mistral"
	groq        vendor = "meta-llama/"
	ollama      vendor = ":"
	openRouter  vendor = "/"
)

// vendorOf goes by a mark in the model's name, which is each vendor's value.
func vendorOf(model string) vendor {
	for _, v := range []vendor{groq, openRouter, ollama, byOpenAI, deepSeek, kimi, glm, doubao, qwen, miniMax, xAI, mistral} {
		if strings.Contains(model, string(v)) {
			return v
		}
	}
	return plainVendor
}

func isAny(model string, marks ...string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(model, mark) })
}

// retiredModels are refused. Google still lists its one.
var retiredModels = []string{"deepseek-chat", "gpt-5-mini", "claude-sonnet-4-5", "gemini-2.5-flash"}

// checkName refuses a retired model, and one with "unknown" in its name.
func checkName(req Request) *Error {
	if !slices.Contains(retiredModels, req.Model) && !strings.Contains(req.Model, "unknown") {
		return nil
	}
	switch v := vendorOf(req.Model); {
	case req.API == Anthropic:
		return &Error{Status: http.StatusNotFound, Code: "not_found_error", Message: "model: " + req.Model}
	case req.API == Gemini:
		message := "This model models/" + req.Model + " is no longer available to new users."
		return &Error{Status: http.StatusNotFound, Code: "not_found", Message: message}
	case v == deepSeek:
		return invalid("The supported API model names are deepseek-flash or deepseek-v4-pro, but you passed %s.", req.Model)
	case v == mistral:
		return invalid("Invalid model: %s", req.Model)
	default:
		return invalid("invalid model ID")
	}
}

// checkEffort holds the levels that OpenAI's newer models take, on both of its APIs.
func checkEffort(model, effort string) *Error {
	noOff := effort == "none" && isAny(model, "gpt-6.", "gpt-6-astra")
	if noOff || effort == "minimal" && isAny(model, "gpt-5.", "gpt-6") {
		return invalid("Unsupported value: '%s' is not supported with the '%s' model. "+
			"Supported values are: 'low', 'medium', 'high', and 'xhigh'.", effort, model)
	}
	return nil
}

// chatOverflow words a request that is too long as each vendor does.
func chatOverflow(req Request, window int) *Error {
	asked := req.Tokens + req.MaxTokens
	switch v := vendorOf(req.Model); {
	case asked <= window || v == ollama:
		return nil
	case v == kimi:
		return invalid("Invalid request: Your request exceeded model token limit: %d (requested: %d)", window, asked)
	case (v == glm || v == doubao) && req.Tokens <= window:
		return nil
	case v == glm:
		return &Error{Status: http.StatusBadRequest, Code: "1261", Message: "Prompt exceeds max length"}
	case v == doubao:
		return invalid("Total tokens of image and text exceed max message tokens.")
	}
	e := invalid("This model's maximum context length is %d tokens. However, you requested %d tokens.", window, asked)
	e.Code = "context_length_exceeded"
	return e
}

// cutToWindow drops the oldest messages without a word, as Ollama does.
func cutToWindow(req *Request, window int) {
	for len(req.Messages) > 1 && req.Tokens > window {
		req.Messages = req.Messages[1:]
		req.Tokens = countInput(*req)
	}
}

// checkCredit is OpenRouter's, which wants credit for the whole output limit.
func checkCredit(req Request, credit int) *Error {
	if credit == 0 || req.MaxTokens <= credit {
		return nil
	}
	const text = "This request requires more credits, or fewer max_tokens. " +
		"You requested up to %d tokens, but can only afford %d."
	return &Error{Status: http.StatusPaymentRequired, Message: fmt.Sprintf(text, req.MaxTokens, credit)}
}

// checkContent is a content filter, which reads the whole request.
func checkContent(req Request, forbidden string) *Error {
	holds := func(m Message) bool { return strings.Contains(m.Text, forbidden) }
	if forbidden != "" && (strings.Contains(req.System, forbidden) || slices.ContainsFunc(req.Messages, holds)) {
		return invalid("Content Exists Risk")
	}
	return nil
}
