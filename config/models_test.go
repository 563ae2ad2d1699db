package config

import (
	"strings"
	"testing"
)

func TestAProvidersAddressDecidesItsAPIAndVendor(t *testing.T) {
	for entry, want := range map[string]string{
		`openai: {apiKey: "k"}`:                                         "openai openai-responses",
		`mine: {baseUrl: "https://api.openai.com/v1"}`:                  "openai openai-responses",
		`openai: {apiKey: "k", api: "openai-completions"}`:              "openai openai-completions",
		`openai: {baseUrl: "https://relay.example/v1"}`:                 "openai openai-completions",
		`mine: {baseUrl: "https://a.example", api: "openai-responses"}`: "mine openai-responses",
		`moonshot: {baseUrl: "https://api.moonshot.ai/v1"}`:             "kimi openai-completions",
		`minimax: {apiKey: "k"}`:                                        "minimax anthropic-messages",
		`minimax: {baseUrl: "https://api.minimax.io/v1"}`:               "minimax openai-completions",
		`mine: {baseUrl: "http://nas:11434", api: "ollama"}`:            "ollama openai-completions",
	} {
		name, _, _ := strings.Cut(entry, ":")
		p := mustLoad(t, newHome(t, `{models: {providers: {`+entry+`}}}`)).Models.Providers[name]
		equal(t, entry, p.Vendor+" "+p.API, want)
	}
}

func TestEveryBuiltinProviderNeedsOnlyAKeyAndSuggestsAKnownModel(t *testing.T) {
	for _, b := range Builtins() {
		if b.KeyVars == nil {
			continue
		}
		c := mustLoad(t, newHome(t, "", b.KeyVars[0]+"=key", "HERMESD_MODEL="+b.Name+"/"+b.Model))
		p, m := find(t, c, c.Models.Primary)
		if p.BaseURL != b.BaseURL || !m.Vision || m.Retired || c.Budget.Price(p, m, 0).Input >= 1 {
			t.Errorf("%s: %s with %+v", b.Name, p.BaseURL, m)
		}
	}
}

func TestAPriceComesFromTheFileTheCatalogueOrAGuess(t *testing.T) {
	c := mustLoad(t, newHome(t, `{models: {providers: {anthropic: {apiKey: "k"}, relay: {baseUrl: "https://relay.example/v1"},
		here: {baseUrl: "http://localhost:8080/v1", models: [{id: "paid", cost: {input: 7, output: 8}}]},
		six: {baseUrl: "http://[::1]:8080/v1"}}}}`))
	for _, tc := range []struct {
		ref     string
		tokens  int
		input   float64
		guessed bool
	}{
		{"anthropic/claude-haiku-5-5", 100_000, 0.1, false},
		{"anthropic/claude-haiku-5-5", 100_001, 0.5, false},
		{"anthropic/claude-next", 1, 3, true},
		{"relay/deepseek/deepseek-flash", 1, 0.15, true},
		{"relay/anything:free", 1, 0, false},
		{"here/deepseek-flash", 1, 0, false},
		{"six/anything", 1, 0, false},
		{"here/paid", 1, 7, false},
	} {
		p, m := find(t, c, tc.ref)
		if got := c.Budget.Price(p, m, tc.tokens); got.Input != tc.input || got.Guessed != tc.guessed {
			t.Errorf("%s at %d tokens costs %+v", tc.ref, tc.tokens, got)
		}
	}
}
