package catalogue

// Builtin returns a few models of each built-in provider. The figures are those that
// models.dev and charmbracelet/catwalk (both MIT) gave in October and November 2026.
func Builtin() Catalogue {
	return Catalogue{
		"deepseek": {
			sighted("deepseek-flash", 1_048_576, 393_216, price(0.15, 0.6, 0.003, 0)),
			textOnly("deepseek-v4-pro", 1_000_000, 384_000, price(0.435, 0.87, 0.003625, 0)),
			// DeepSeek still answers some accounts under these two names.
			retired(textOnly("deepseek-chat", 1_000_000, 8192, price(0.14, 0.28, 0.0028, 0))),
			retired(textOnly("deepseek-reasoner", 1_000_000, 65_536, price(0.14, 0.28, 0.0028, 0))),
		},
		"openai": {
			sighted("gpt-6-luna", 1_050_000, 128_000, price(0.1, 0.5, 0.01, 0.125)),
			sighted("gpt-6.1-terra", 1_050_000, 128_000, price(1, 5, 0.05, 1.25)),
			sighted("gpt-6.1-sol", 1_050_000, 128_000, price(2, 10, 0.1, 2.5)),
			sighted("gpt-6-sol", 1_050_000, 128_000, price(2, 10, 0.2, 2.5)),
			sighted("gpt-6-astra", 1_050_000, 128_000, price(10, 50, 1, 12.5)),
			sighted("gpt-5.6-luna", 1_050_000, 128_000, price(0.2, 1.2, 0.02, 0.25)),
			sighted("gpt-5.6-terra", 1_050_000, 128_000, price(2, 12, 0.2, 2.5)),
			sighted("gpt-5.6-sol", 1_050_000, 128_000, price(4, 20, 0.4, 5)),
		},
		"anthropic": {
			sighted("claude-haiku-5-5", 1_000_000, 128_000, price(0.1, 0.5, 0.01, 0.125),
				Price{Above: 100_000, Input: 0.5, Output: 2.5, CacheRead: 0.05, CacheWrite: 0.625}),
			sighted("claude-sonnet-5-5", 1_000_000, 128_000, price(2, 10, 0.1, 2.5)),
			sighted("claude-opus-5-5", 1_000_000, 128_000, price(4, 20, 0.2, 5)),
			sighted("claude-fable-5-1", 1_000_000, 128_000, price(10, 50, 0.25, 12.5)),
		},
		"google": {
			sighted("gemini-3.8-flash", 1_048_576, 65_536, price(0.75, 3.75, 0.075, 0)),
			sighted("gemini-3.5-flash-lite", 1_048_576, 65_536, price(0.3, 2.5, 0.03, 0)),
			// This name follows the newest Flash, whatever that costs.
			guessed(sighted("gemini-flash-latest", 1_048_576, 65_536, price(0.75, 3.75, 0.075, 0))),
		},
		"openrouter": {
			sighted("openai/gpt-6-luna", 1_050_000, 64_000, price(0.1, 0.5, 0.01, 0.125)),
			sighted("anthropic/claude-sonnet-5.5", 1_000_000, 64_000, price(2, 10, 0.1, 2.5)),
		},
		"qwen": {
			// These are the prices in Singapore.
			guessed(sighted("qwen3.8-flash", 1_000_000, 128_000, price(0.15, 0.47, 0.016, 0))),
			guessed(sighted("qwen3.8-max", 1_000_000, 65_536, price(2, 6, 0.25, 0))),
		},
		"kimi": {
			sighted("kimi-k2.6", 262_144, 32_768, price(0.95, 4, 0.16, 0)),
			sighted("kimi-k3", 1_048_576, 131_072, price(3, 15, 0.3, 0)),
		},
		"glm": {
			sighted("glm-5.3-flash", 1_000_000, 131_072, price(0.15, 0.5, 0.03, 0)),
			textOnly("glm-5.3", 1_000_000, 131_072, price(1.4, 4.4, 0.26, 0)),
		},
		"minimax": {
			sighted("MiniMax-M3", 1_000_000, 128_000, price(0.3, 1.2, 0.06, 0),
				Price{Above: 512_000, Input: 0.6, Output: 2.4, CacheRead: 0.12}),
		},
		"doubao": {
			sighted("doubao-seed-2-1-lite-260915", 1_048_576, 0, price(0.12, 0.4, 0.024, 0)),
		},
	}
}

func price(input, output, cacheRead, cacheWrite float64) Price {
	return Price{Input: input, Output: output, CacheRead: cacheRead, CacheWrite: cacheWrite}
}

func textOnly(id string, window, maxOutput int, prices ...Price) Model {
	return Model{ID: id, Prices: prices, Window: window, MaxOutput: maxOutput, Reasoning: true}
}

func sighted(id string, window, maxOutput int, prices ...Price) Model {
	m := textOnly(id, window, maxOutput, prices...)
	m.Vision = true
	return m
}

func guessed(m Model) Model {
	m.Guessed = true
	return m
}

func retired(m Model) Model {
	m.Retired = true
	return m
}
