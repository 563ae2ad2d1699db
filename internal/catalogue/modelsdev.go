package catalogue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/outbound"
)

// ModelsDev is the address of the whole list at models.dev.
const ModelsDev = "https://models.dev/api.json"

const (
	// maxListBytes is many times the list's size, which was 2.4 MB in July 2026.
	maxListBytes = 64 << 20
	fetchTimeout = 2 * time.Minute
	maxTokens    = 100_000_000
)

// Fetch reads a list in the format of models.dev. It keeps the providers in
// sources, which maps our name for each to its name there.
func Fetch(ctx context.Context, address string, sources map[string]string) (Catalogue, error) {
	data, err := download(ctx, address)
	if err != nil {
		return nil, err
	}
	return parse(data, sources)
}

func download(ctx context.Context, address string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.Close = true
	resp, err := (&http.Client{Transport: outbound.Shared, Timeout: fetchTimeout}).Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%w. Check the network; HTTPS_PROXY names a proxy", failed.Err)
	}
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered %s. Try again later", resp.Status)
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxListBytes+1))
	if len(data) > maxListBytes {
		return nil, fmt.Errorf("its list is larger than %d MiB", maxListBytes>>20)
	}
	return data, err
}

func parse(data []byte, sources map[string]string) (Catalogue, error) {
	var providers map[string]struct{ Models map[string]listedModel }
	// A value of an unforeseen type is left at zero, and the rest is still read.
	err := json.Unmarshal(data, &providers)
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		return nil, fmt.Errorf("its answer is not a list of models: %w", err)
	}
	found := Catalogue{}
	for name, source := range sources {
		listed := providers[source].Models
		for _, id := range slices.Sorted(maps.Keys(listed)) {
			if m := listed[id]; m.chats() {
				found[name] = append(found[name], m.entry(id))
			}
		}
	}
	if len(found) == 0 {
		return nil, errors.New("its answer lists no model of any provider that hermesd knows. A newer hermesd may read it")
	}
	return found, nil
}

type listedModel struct {
	Reasoning  bool
	Status     string
	Modalities struct{ Input, Output []string }
	Limit      struct{ Context, Input, Output float64 }
	Cost       struct {
		listedPrice
		Tiers []listedPrice
	}
}

// A listedPrice keeps its two main figures raw, to tell a price of zero from one that cannot be read.
type listedPrice struct {
	Input, Output json.RawMessage
	CacheRead     float64 `json:"cache_read"`
	CacheWrite    float64 `json:"cache_write"`
	Tier          struct{ Size float64 }
}

func (m listedModel) chats() bool {
	writes := len(m.Modalities.Output) == 0 || slices.Contains(m.Modalities.Output, "text")
	return writes && tokens(m.Limit.Context) > 0
}

func (m listedModel) entry(id string) Model {
	window := tokens(m.Limit.Context)
	entry := Model{
		ID: id, Window: min(window, cmp.Or(tokens(m.Limit.Input), window)), MaxOutput: tokens(m.Limit.Output),
		Vision: slices.Contains(m.Modalities.Input, "image"), Reasoning: m.Reasoning, Retired: m.Status == "deprecated",
	}
	for _, listed := range append([]listedPrice{m.Cost.listedPrice}, m.Cost.Tiers...) {
		price, readable := listed.price()
		if !readable {
			break
		}
		entry.Prices = append(entry.Prices, price)
	}
	slices.SortStableFunc(entry.Prices, func(a, b Price) int { return cmp.Compare(a.Above, b.Above) })
	return entry
}

func (p listedPrice) price() (Price, bool) {
	var input, output *float64
	if json.Unmarshal(p.Input, &input) != nil || json.Unmarshal(p.Output, &output) != nil {
		return Price{}, false
	}
	if input == nil || output == nil || min(*input, *output, p.CacheRead, p.CacheWrite) < 0 {
		return Price{}, false
	}
	found := price(*input, *output, p.CacheRead, p.CacheWrite)
	found.Above = tokens(p.Tier.Size)
	return found, true
}

func tokens(n float64) int { return int(min(max(n, 0), maxTokens)) }
