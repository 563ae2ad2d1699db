package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/config"
)

const (
	listTimeout = 10 * time.Second
	// maxAlternatives is how many models are named in place of an unknown one.
	maxAlternatives = 6
)

// notForChat matches the ids of models that do something else. Most lists say no more than the id.
var notForChat = matching(`(?i)embed|rerank|whisper|transcribe|tts|asr|audio|realtime|image|video|dall-e|sora|` +
	`moderation|davinci|babbage|seedream|seedance`)

// A listedModel is an entry in a provider's own list, in any of the APIs.
type listedModel struct {
	ID, Name string
	Created  int64
	Shutdown string   `json:"shutdown_date"`
	Retires  string   `json:"retires_at"`
	Methods  []string `json:"supportedGenerationMethods"`
}

func (l listedModel) id() string { return strings.TrimPrefix(cmp.Or(l.ID, l.Name), "models/") }

func (l listedModel) usable() bool {
	end := cmp.Or(l.Shutdown, l.Retires)
	ended := end != "" && end < time.Now().UTC().Format(time.RFC3339)
	chats := l.Methods == nil || slices.Contains(l.Methods, "generateContent")
	return l.id() != "" && !ended && chats && !notForChat.matches(l.id())
}

// List asks a provider which models it has today, and returns the ids of those that chat.
// The ones in the config or the catalogue come first, and in each group the newest.
func List(ctx context.Context, cfg *config.Config, provider string) ([]string, error) {
	c := newProbe(cfg)
	defer c.Close()
	m := Model{Provider: cfg.Models.Providers[provider], Ref: provider}
	ids, err := c.list(ctx, m)
	if err != nil {
		return nil, errors.New(c.detail(m, asFailure(err)))
	}
	return ids, nil
}

func (c *Client) list(ctx context.Context, m Model) ([]string, error) {
	address := m.Provider.BaseURL + "/models"
	switch root, sideDoor := strings.CutSuffix(m.Provider.BaseURL, "/anthropic"); {
	case sideDoor:
		// A vendor that also serves Messages keeps its list with its chat completions.
		address, m.Provider.API = root+"/v1/models", config.APIChat
	case m.Provider.API == config.APIAnthropic:
		address = m.Provider.BaseURL + "/v1/models?limit=1000"
	case m.Provider.API == config.APIGemini:
		address += "?pageSize=1000"
	}
	data, err := c.get(ctx, m, address)
	if err != nil {
		return nil, err
	}
	var wrapped struct{ Data, Models []listedModel }
	var bare []listedModel
	decode(data, &wrapped)
	decode(data, &bare)
	listed := slices.Concat(wrapped.Data, wrapped.Models, bare)
	slices.SortStableFunc(listed, func(a, b listedModel) int { return cmp.Compare(b.Created, a.Created) })
	var ids []string
	for _, l := range listed {
		if l.usable() {
			ids = append(ids, l.id())
		}
	}
	return knownFirst(m.Provider, ids), nil
}

// knownFirst puts the models of the config and the catalogue first, and leaves out those that are known to be retired.
func knownFirst(p config.Provider, ids []string) []string {
	retired := map[string]bool{}
	for _, m := range p.Known() {
		retired[m.ID] = m.Retired
	}
	var first, rest []string
	for _, id := range ids {
		switch gone, known := retired[id]; {
		case !known:
			rest = append(rest, id)
		case !gone:
			first = append(first, id)
		}
	}
	return append(first, rest...)
}

// alternatives names a few models of the provider that does not know m.
func (c *Client) alternatives(ctx context.Context, m Model) []string {
	ids, err := c.list(ctx, m)
	if err != nil || len(ids) == 0 {
		ids = m.Provider.CurrentIDs()
	}
	var refs []string
	for _, id := range ids {
		if id != m.ID && len(refs) < maxAlternatives {
			refs = append(refs, m.Provider.Name+"/"+id)
		}
	}
	return refs
}

// loadedWindow asks Ollama for the window with which it has loaded a model. It returns 0 if it does not tell.
func (c *Client) loadedWindow(ctx context.Context, m Model) int {
	data, err := c.get(ctx, m, strings.TrimSuffix(m.Provider.BaseURL, "/v1")+"/api/ps")
	if err != nil {
		return 0
	}
	var loaded struct {
		Models []struct {
			Name   string
			Window int `json:"context_length"`
		}
	}
	decode(data, &loaded)
	for _, l := range loaded.Models {
		if strings.EqualFold(l.Name, m.ID) || strings.EqualFold(l.Name, m.ID+":latest") {
			return l.Window
		}
	}
	return 0
}

func (c *Client) get(ctx context.Context, m Model, address string) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	body, err := c.request(ctx, m, address, credentials(m.Provider), nil)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}
