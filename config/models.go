package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Models holds the providers and the choice among their models.
type Models struct {
	Providers map[string]Provider // those in the file, and the built-in ones that can be used
	Primary   string              // "provider/id", or "" when no model is configured
	Fallbacks []string            // "provider/id"
	Aliases   map[string]string   // lower-case alias to "provider/id"
	Allowed   []string            // "provider/id" that a chat may switch to; empty means any
}

// A Provider is one model endpoint.
type Provider struct {
	Name string
	// API is "openai-completions", "anthropic-messages" or "google-generative-ai".
	API string
	// BaseURL has no final slash. The path to add is /chat/completions,
	// /v1/messages or /models/ID:METHOD, according to API.
	BaseURL    string
	APIKey     string // may be empty for a local server
	AuthHeader bool   // send the key as a bearer token, whatever the API
	Headers    map[string]string
	Models     []Model // those that the file describes; any other id may be used too

	unusable string // what to do before it can be used
}

// A Model is what is known about one model.
type Model struct {
	ID, Name      string
	Vision        bool // it takes images
	Reasoning     bool
	ContextWindow int   // never 0
	MaxTokens     int   // the most output tokens a call; 0 when unknown
	Cost          *Cost // nil when unknown
	Compat        Compat
}

// Cost is in US dollars for a million tokens.
type Cost struct{ Input, Output, CacheRead, CacheWrite float64 }

// Compat lists how a model departs from its API. The zero value suits most.
type Compat struct {
	NoTools           bool   // it has no tool API
	NoStreamUsage     bool   // it refuses stream_options
	NoReasoningEffort bool   // it refuses reasoning_effort
	MaxTokensField    string // "max_tokens", "max_completion_tokens", or "" to go by the id
	ThinkingFormat    string // such as "openai", "deepseek", "qwen" or "zai"; "" to go by the provider
}

// Routing picks a model for a request.
type Routing struct {
	Routes        []Route // always "code", "reasoning" and "vision", in the order in which to try them
	Transcription string  // "provider/id" for voice messages, or ""
}

// A Route sends the requests that match its pattern to an expert model.
type Route struct {
	Name    string
	Model   string         // "provider/id", or "" when none is configured
	Pattern *regexp.Regexp // nil when the route has no patterns
}

const defaultContextWindow = 128_000

// Find resolves an alias, "provider/id" or a bare model id. The error says what to configure.
func (m *Models) Find(ref string) (Provider, Model, error) {
	ref = strings.TrimSpace(ref)
	if ref == "" {
		return Provider{}, Model{}, errors.New("no model is configured: set HERMESD_MODEL to provider/id, such as deepseek/deepseek-chat, with that provider's key")
	}
	if target, ok := m.Aliases[strings.ToLower(ref)]; ok {
		ref = target
	}
	name, id, qualified := strings.Cut(ref, "/")
	if p, ok := m.Providers[canonicalProvider(name, m.Providers)]; ok && id != "" {
		return p.find(id)
	}
	names := slices.Sorted(maps.Keys(m.Providers))
	for _, name := range names {
		if p := m.Providers[name]; slices.ContainsFunc(p.Models, func(m Model) bool { return m.ID == ref }) {
			return p.find(ref)
		}
	}
	if !qualified {
		name, id = providerOfID(ref), ref
		if _, ok := m.Providers[name]; !ok && m.Providers["openai"].relay() {
			name = "openai"
		}
		if p, ok := m.Providers[name]; ok {
			return p.find(id)
		}
	}
	if b, ok := findBuiltin(canonicalProvider(name, nil)); ok && id != "" && b.keyVars != nil {
		return Provider{}, Model{}, fmt.Errorf("model %q has no key: set %s, or models.providers.%s.apiKey", ref, b.keyVars[0], b.name)
	}
	return Provider{}, Model{}, fmt.Errorf("unknown model %q: write provider/id, where the provider is one of %s, or add yours under models.providers",
		ref, strings.Join(names, ", "))
}

// relay reports whether "openai" points at another server, which may have any vendor's models.
func (p Provider) relay() bool { return p.BaseURL != "" && p.BaseURL != builtins[0].baseURL }

func (p Provider) find(id string) (Provider, Model, error) {
	if p.unusable != "" {
		return Provider{}, Model{}, fmt.Errorf("model %s/%s cannot be used: %s", p.Name, id, p.unusable)
	}
	if i := slices.IndexFunc(p.Models, func(m Model) bool { return m.ID == id }); i >= 0 {
		return p, p.Models[i], nil
	}
	return p, guessModel(id), nil
}

// guessModel describes a model that the file does not, from its family's name.
func guessModel(id string) Model {
	family := strings.ToLower(id[strings.LastIndex(id, "/")+1:])
	has := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(family, mark) })
	}
	m := Model{ID: id, Name: id, ContextWindow: defaultContextWindow}
	m.Vision = has("claude", "gemini", "gpt-4o", "gpt-4.1", "gpt-5", "gpt-6", "-vl", "vision", "llava")
	m.Reasoning = has("claude", "gemini", "gpt-5", "gpt-6", "reason", "thinking", "deepseek-r", "deepseek-v4", "qwen3")
	if family == "deepseek-chat" {
		m.MaxTokens = 8192
	}
	return m
}

// providerOfID names the built-in provider that serves a bare model id.
func providerOfID(id string) string {
	for _, b := range builtins {
		if b.idPrefix != "" && strings.HasPrefix(id, b.idPrefix) {
			return b.name
		}
	}
	return "openai"
}

func canonicalProvider(name string, defined map[string]Provider) string {
	if _, ok := defined[name]; ok {
		return name
	}
	name = strings.ToLower(name)
	switch name {
	case "gemini":
		return "google"
	case "dashscope":
		return "qwen"
	}
	return name
}

const (
	apiOpenAI    = "openai-completions"
	apiAnthropic = "anthropic-messages"
	apiGemini    = "google-generative-ai"
)

// A builtin is a provider that needs no entry in the file.
type builtin struct {
	name, api, baseURL string
	idPrefix           string
	urlVar             string
	keyVars            []string // none for a server that needs no key
}

var builtins = []builtin{
	{"openai", apiOpenAI, "https://api.openai.com/v1", "", "OPENAI_BASE_URL", []string{"OPENAI_API_KEY"}},
	{"openrouter", apiOpenAI, "https://openrouter.ai/api/v1", "", "OPENROUTER_BASE_URL", []string{"OPENROUTER_API_KEY"}},
	{"deepseek", apiOpenAI, "https://api.deepseek.com/v1", "deepseek-", "DEEPSEEK_BASE_URL", []string{"DEEPSEEK_API_KEY"}},
	{"anthropic", apiAnthropic, "https://api.anthropic.com", "claude-", "ANTHROPIC_BASE_URL", []string{"ANTHROPIC_API_KEY"}},
	{"google", apiGemini, "https://generativelanguage.googleapis.com/v1beta", "gemini-", "GEMINI_BASE_URL", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
	{"qwen", apiOpenAI, "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen", "DASHSCOPE_BASE_URL", []string{"DASHSCOPE_API_KEY", "QWEN_API_KEY"}},
	{"ollama", apiOpenAI, "http://127.0.0.1:11434/v1", "", "OLLAMA_BASE_URL", nil},
}

func findBuiltin(name string) (builtin, bool) {
	i := slices.IndexFunc(builtins, func(b builtin) bool { return b.name == name })
	if i < 0 {
		return builtin{}, false
	}
	return builtins[i], true
}
