package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
)

// obeysCheck is a model that uses the tool of the check, and says text otherwise.
func obeysCheck(text string) func(modelsim.Request) modelsim.Reply {
	return func(r modelsim.Request) modelsim.Reply {
		if len(r.Tools) == 1 && len(r.Messages) == 1 {
			return modelsim.Use(r.Tools[0].Name, "")
		}
		return modelsim.Say(text)
	}
}

func (s *site) matches(text string, patterns ...string) {
	s.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			s.Errorf("nothing matches %q in:\n%s", pattern, text)
		}
	}
}

const modelsDev = `{"deepseek": {"id": "deepseek", "env": ["DEEPSEEK_API_KEY"], "models": {
	"deepseek-next": {"limit": {"context": 2000000, "input": 1500000, "output": 64000}, "modalities": {"input": ["text", "image"]},
		"cost": {"input": 0.2, "output": 0.9, "tiers": [{"tier": {"size": 200000}, "input": 1, "output": 2}]}, "reasoning": {}},
	"deepseek-flash": {"limit": {"context": 500000}, "cost": {"input": 0.125, "output": 0.5}},
	"deepseek-odd": {"limit": {"context": 9000}, "cost": {"input": "ask us", "output": 1}},
	"deepseek-old": {"limit": {"context": 9000}, "status": "deprecated"},
	"deepseek-speech": {"limit": {"context": 9000}, "modalities": {"output": ["audio"]}}}},
	"another": 7}`

func TestModelsShowsPricesAndRefreshUpdatesThem(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var answer atomic.Value
	list := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, answer.Load().(string))
	}))
	t.Cleanup(list.Close)
	s.env["HERMESD_CATALOG_URL"], s.env["HERMESD_MODEL"], s.env["DEEPSEEK_API_KEY"] = list.URL, "deepseek/deepseek-next", modelKey
	s.matches(s.ok("models"), `deepseek-next +\$3.00 +\$15.00 +128000 +unknown +in use, price guessed\n`,
		`deepseek-flash +\$0.15 +\$0.60 +1048576 +yes +-\n`, `kimi/`, `glm/`, `minimax/`, `doubao/`)

	answer.Store(modelsDev)
	s.has(s.ok("models", "refresh"), "4 models")
	for _, broken := range []string{"<html>", modelsDev[:200], "{}", "[]"} {
		answer.Store(broken)
		s.has(s.fails("models", "refresh"), "as it was")
	}
	listed := s.ok("models", "--provider", "deepseek")
	s.matches(listed, `deepseek-next +\$0.20 +\$0.90 +1500000 +yes +in use\n`, `deepseek-flash +\$0.125 .* no `,
		`deepseek-odd +\$3.00 .*guessed`, `deepseek-v4-pro`)
	s.lacks(listed, "deepseek-old", "deepseek-speech", "kimi")
	s.has(s.fails("models", "--provider", "nobody"), "choose from")

	noError(t, os.WriteFile(filepath.Join(s.home, "models.json"), []byte("{"), 0o600))
	s.has(s.ok("config", "check"), "hermesd models refresh")
	s.has(s.ok("models"), "deepseek-flash")
}

func TestSetupOffersWhatTheProviderListsAndTriesTheChoice(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	sim, err := modelsim.Start(modelsim.Options{Key: modelKey, Models: []string{"gemini-3.9-flash", "gemini-3.8-flash"}}, obeysCheck("OK"))
	noError(t, err)
	t.Cleanup(sim.Close)
	s.env["GEMINI_BASE_URL"] = sim.BaseURL(modelsim.Gemini)
	// Google lists a model that it refuses.
	said := s.succeeds(s.pipe("google\n"+modelKey+"\n2\n\ngoogle\n"+modelKey+"\n3\n", "setup", "model"))
	s.matches(said, `1\. gemini-3.8-flash +\(\$0.75 in`, `Model \[gemini-3.8-flash\]`, `FAIL .*gemini-2.5-flash.*retired`,
		`ok .*gemini-3.9-flash answers, and takes pictures`)
	s.lacks(said, "aqa")
	if chosen := s.config().Models.Primary; chosen != "google/gemini-3.9-flash" {
		t.Errorf("chose %q", chosen)
	}
}

func TestDoctorWarnsOfOllamasWindowAndOfAModelThatUsesNoTool(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	sim, err := modelsim.Start(modelsim.Options{ContextWindow: 4096}, alwaysSay("OK"))
	noError(t, err)
	t.Cleanup(sim.Close)
	s.env["HERMESD_MODEL"], s.env["OLLAMA_BASE_URL"] = "ollama/text-only:8b", sim.BaseURL(modelsim.OpenAI)
	s.has(s.ok("doctor"), "takes no pictures", "costs nothing", "did not call the tool", "4096 tokens", "OLLAMA_CONTEXT_LENGTH")
}
