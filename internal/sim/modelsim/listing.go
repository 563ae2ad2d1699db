package modelsim

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// listModels serves a provider's own list. Each entry is the template filled with a model's id.
func (s *Server) listModels(d dialect, list, entry string, others ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if refusal := s.checkKey(d, r); refusal != nil {
			writeError(w, d, Request{}, refusal)
			return
		}
		entries := slices.Clone(others)
		for _, id := range s.opts.Models {
			entries = append(entries, fmt.Sprintf(entry, id))
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{%q:[%s]}`, list, members(entries...))
	}
}

func (s *Server) serveLists(mux *http.ServeMux) {
	// OpenAI's list and Anthropic's share a path, and Anthropic takes a key in either's header.
	mux.Handle("GET /v1/models", s.listModels(anthropic{}, "data", `{"id":%q,"object":"model","created":1790000000}`,
		`{"id":"text-embedding-3-small","object":"model","created":1795000000}`,
		`{"id":"gpt-5-mini","object":"model","created":1795000000,"shutdown_date":"2025-12-11"}`))
	mux.Handle("GET /v1beta/models", s.listModels(gemini{}, "models",
		`{"name":"models/%s","supportedGenerationMethods":["generateContent","countTokens"]}`,
		`{"name":"models/gemini-2.5-flash","supportedGenerationMethods":["generateContent"]}`,
		`{"name":"models/aqa","supportedGenerationMethods":["generateAnswer"]}`))
	mux.HandleFunc("GET /api/ps", s.listLoaded)
}

// listLoaded is Ollama's list of the models that have been used, with their windows.
func (s *Server) listLoaded(w http.ResponseWriter, _ *http.Request) {
	var entries []string
	s.locked(func() {
		for _, name := range slices.Sorted(maps.Keys(s.loaded)) {
			entries = append(entries, fmt.Sprintf(`{"name":%q,"context_length":%d}`, name, s.opts.ContextWindow))
		}
	})
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"models":[%s]}`, members(entries...))
}
