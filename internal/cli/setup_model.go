package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/hermesgateway/hermes-gateway/config"
)

const (
	otherServer = "another OpenAI-compatible server"
	later       = "later"
)

// A knownProvider needs no address. Its model is only a suggestion.
type knownProvider struct{ name, keyVariable, model string }

func knownProviders() []knownProvider {
	return []knownProvider{
		{"deepseek", "DEEPSEEK_API_KEY", "deepseek-chat"},
		{"openai", "OPENAI_API_KEY", "gpt-5-mini"},
		{"anthropic", "ANTHROPIC_API_KEY", "claude-sonnet-4-5"},
		{"google", "GEMINI_API_KEY", "gemini-2.5-flash"},
		{"openrouter", "OPENROUTER_API_KEY", "deepseek/deepseek-chat"},
		{"qwen", "DASHSCOPE_API_KEY", "qwen-plus"},
		{"ollama", "", "qwen3"},
	}
}

func (w *wizard) model(ctx context.Context) error {
	if ref := w.cfg.Models.Primary; ref != "" && w.keeps(ctx, checkModel(ctx, w.cfg, ref)) {
		return nil
	}
	providers := knownProviders()
	var choices []string
	for _, p := range providers {
		choices = append(choices, p.name)
	}
	var provider knownProvider
	var ref, key string
	_, err := w.settle(ctx, func() settings {
		choice := w.choose(ctx, "Provider", append(choices, otherServer, later)...)
		values := settings{}
		switch i := slices.Index(choices, choice); {
		case i >= 0:
			provider = providers[i]
		case choice == otherServer:
			provider = knownProvider{name: "custom"}
			values["models.providers.custom.baseUrl"] = literal(w.text(ctx, "Its address, such as http://127.0.0.1:8080/v1", ""))
		default:
			return nil
		}
		if key = w.providerKey(ctx, provider); key != "" {
			values["models.providers."+provider.name+".apiKey"] = literal(key)
		}
		ref = provider.name + "/" + w.text(ctx, "Model", provider.model)
		values[w.primaryKey()] = literal(ref)
		return values
	}, func(trial *config.Config) []finding {
		if trial.Models.Primary != ref {
			return overridden("model", "HERMESD_MODEL")
		}
		if inEffect, _, err := trial.Models.Find(ref); err == nil && key != "" && inEffect.APIKey != key {
			return overridden("model", provider.keyVariable)
		}
		return checkModel(ctx, trial, ref)
	})
	return err
}

// primaryKey keeps the fallbacks of a model that has any.
func (w *wizard) primaryKey() string {
	if len(w.cfg.Models.Fallbacks) > 0 {
		return "agents.defaults.model.primary"
	}
	return "agents.defaults.model"
}

// providerKey offers the key in the environment, which is saved since a service would not see it.
func (w *wizard) providerKey(ctx context.Context, p knownProvider) string {
	switch set := w.getenv(p.keyVariable); {
	case p.name == "ollama":
		return ""
	case p.keyVariable == "":
		return w.secret(ctx, "API key, or Enter for none")
	case set != "":
		return cmp.Or(w.secret(ctx, "API key, or Enter for $"+p.keyVariable), set)
	}
	return w.secret(ctx, "API key")
}
