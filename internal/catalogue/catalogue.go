// Package catalogue knows the price, the window and the abilities of hosted
// models: from a short built-in table, or from models.dev.
package catalogue

import (
	"maps"
	"slices"
	"strings"
)

// A Catalogue lists models under the name of their provider.
type Catalogue map[string][]Model

// A Model is one entry.
type Model struct {
	ID string `json:"id"`
	// Prices is empty when they are unknown. Each later one is for longer requests.
	Prices []Price `json:"prices,omitempty"`
	// Guessed marks prices that were taken from another region or another name of the model.
	Guessed   bool `json:"guessed,omitempty"`
	Window    int  `json:"window"`
	MaxOutput int  `json:"maxOutput,omitempty"`
	Vision    bool `json:"vision,omitempty"`
	Reasoning bool `json:"reasoning,omitempty"`
	Retired   bool `json:"retired,omitempty"`
}

// A Price is in US dollars for a million tokens. A cache price of zero is unknown.
type Price struct {
	// Above is the number of input tokens beyond which the price holds.
	Above      int     `json:"above,omitempty"`
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead,omitempty"`
	CacheWrite float64 `json:"cacheWrite,omitempty"`
}

// Find returns a provider's own entry for a model.
func (c Catalogue) Find(provider, id string) (Model, bool) {
	i := slices.IndexFunc(c[provider], func(m Model) bool { return m.ID == id })
	if i < 0 {
		return Model{}, false
	}
	return c[provider][i], true
}

// PricesElsewhere returns the dearest prices that any provider asks for a model of the same name.
func (c Catalogue) PricesElsewhere(id string) []Price {
	var dearest []Price
	for _, provider := range slices.Sorted(maps.Keys(c)) {
		for _, m := range c[provider] {
			if len(m.Prices) == 0 || m.Prices[0].Output == 0 || !strings.EqualFold(bareName(m.ID), bareName(id)) {
				continue
			}
			if dearest == nil || m.Prices[0].Output > dearest[0].Output {
				dearest = m.Prices
			}
		}
	}
	return dearest
}

// bareName drops the maker's name, which resellers put before a model's.
func bareName(id string) string { return id[strings.LastIndex(id, "/")+1:] }

// Update puts the entries of newer in place of those with the same id, and adds the rest.
func (c Catalogue) Update(newer Catalogue) {
	for provider, models := range newer {
		replaced := func(old Model) bool {
			_, found := newer.Find(provider, old.ID)
			return found
		}
		c[provider] = slices.Concat(models, slices.DeleteFunc(c[provider], replaced))
	}
}
