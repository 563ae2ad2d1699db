package model

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

const (
	apiAnthropic = "anthropic-messages"
	apiGemini    = "google-generative-ai"
)

// The routes that have a meaning beyond their patterns.
const (
	DefaultRoute = "default"
	VisionRoute  = "vision"
)

// A Client reaches every configured model. It is safe for concurrent use.
type Client struct {
	cfg  *config.Config
	log  *slog.Logger
	http *http.Client
	day  day

	patience time.Duration // the longest silence of a provider; reasoning models take minutes
	backoff  time.Duration // the first wait between attempts

	lastTools atomic.Pointer[encodedTools]

	mu      sync.Mutex
	learned map[string]config.Model // by Ref: corrections from providers' refusals
}

// SpentSince returns the yuan spent since a moment, for the daily cap.
type SpentSince func(ctx context.Context, since time.Time) (float64, error)

// New returns a client. It makes no connection until a call needs one.
func New(cfg *config.Config, spent SpentSince, log *slog.Logger) *Client {
	return &Client{
		cfg: cfg, log: log, http: newHTTPClient(), day: day{load: spent},
		patience: 3 * time.Minute, backoff: 500 * time.Millisecond, learned: map[string]config.Model{},
	}
}

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Find resolves an alias, "provider/id" or a bare id.
func (c *Client) Find(ref string) (Model, error) {
	if ref == "" {
		return Model{}, notice.Fail(notice.ModelMissing())
	}
	provider, described, err := c.cfg.Models.Find(ref)
	if err != nil {
		return Model{}, notice.Fail(notice.ModelUnusable(err))
	}
	m := Model{Model: described, Provider: provider, Ref: provider.Name + "/" + described.ID}
	c.mu.Lock()
	defer c.mu.Unlock()
	if learned, ok := c.learned[m.Ref]; ok {
		m.Model = learned
	}
	return m, nil
}

// Route returns the first route whose pattern matches text, and its model,
// which is "" if that route has none. A route with a model goes before one without.
func (c *Client) Route(text string) (label, ref string) {
	label = DefaultRoute
	for _, r := range c.cfg.Routing.Routes {
		if r.Pattern == nil || r.Model == "" && label != DefaultRoute || !r.Pattern.MatchString(text) {
			continue
		}
		if label = r.Name; r.Model != "" {
			return label, r.Model
		}
	}
	return label, ""
}

// Expert returns the model configured for a route, or "".
func (c *Client) Expert(route string) string {
	routes := c.cfg.Routing.Routes
	if i := slices.IndexFunc(routes, func(r config.Route) bool { return r.Name == route }); i >= 0 {
		return routes[i].Model
	}
	return ""
}

// attempt makes one request. The draft holds what arrived, even on failure.
func (c *Client) attempt(ctx context.Context, m Model, req Request) (*draft, *failure) {
	d := &draft{watch: req.Watch}
	if d.watch == nil {
		d.watch = func(string, bool) {}
	}
	var err error
	switch m.Provider.API {
	case apiAnthropic:
		err = c.callAnthropic(ctx, m, req, d)
	case apiGemini:
		err = c.callGemini(ctx, m, req, d)
	default:
		err = c.callOpenAI(ctx, m, req, d)
	}
	if err == nil && !d.finished {
		err = errCutOff()
	}
	return d, asFailure(err)
}

func asFailure(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok || err == nil {
		return f
	}
	return &failure{message: err.Error()}
}

// learn corrects what is known of m from a refusal, and reports whether the
// next request will differ. Catalogues go stale; the provider's word does not.
func (c *Client) learn(m *Model, req Request, f *failure) bool {
	const modestOutput = 4096
	before := m.Model
	switch window := f.statedWindow(); {
	case f.kind == overflow && window > 0:
		m.ContextWindow = min(m.ContextWindow, window)
	case f.kind == noTools && len(req.Tools) > 0:
		m.Compat.NoTools = true
	case f.kind != rejected:
	case f.mentions("stream_options"):
		m.Compat.NoStreamUsage = true
	case f.mentions("max_tokens") && f.mentions("max_completion_tokens") && m.Compat.MaxTokensField == "":
		m.Compat.MaxTokensField = "max_completion_tokens"
	case f.mentions("max_tokens", "max_completion_tokens", "maxoutputtokens") && req.MaxTokens > modestOutput:
		m.MaxTokens = max(req.MaxTokens/2, modestOutput)
	case f.mentions(adaptiveThinking) && m.Compat.ThinkingFormat == "":
		m.Compat.ThinkingFormat = adaptiveThinking
	case req.Think != "" && f.mentions("effort", "thinking") && f.mentions("support", "unrecognized", "unknown", "only works"):
		m.Compat.NoReasoningEffort = true
	}
	if m.Model == before {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.learned[m.Ref] = m.Model
	return true
}
