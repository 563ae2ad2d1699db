package model

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

const (
	maxAttempts = 4
	// hastyAttempts is the bound while a fallback is waiting, or each attempt takes minutes.
	hastyAttempts = 2
	maxRetryAfter = time.Minute
)

// A Chain is a model and its fallbacks. One that fails is left for the rest of the run.
type Chain struct {
	// Route labels the chain's charges.
	Route string

	budget   *Budget
	current  Model
	rest     []string
	failures []notice.Text
	loose    bool // the provider refused a tool's schema
	blind    bool // it refused an image
	calls    int
}

// Chain starts with the model ref, then has the default model and the configured fallbacks.
func (b *Budget) Chain(route, ref string) (*Chain, error) {
	models := b.client.cfg.Models
	chain, err := b.Only(route, cmp.Or(ref, models.Primary))
	if err != nil {
		return nil, err
	}
	for _, next := range slices.Concat([]string{models.Primary}, models.Fallbacks) {
		if next != "" && next != chain.current.Ref && !slices.Contains(chain.rest, next) {
			chain.rest = append(chain.rest, next)
		}
	}
	return chain, nil
}

// Only is a chain with no fallback.
func (b *Budget) Only(route, ref string) (*Chain, error) {
	m, err := b.client.Find(ref)
	if err != nil {
		return nil, err
	}
	if ref == b.client.Expert(VisionRoute) {
		m.Vision = true // the owner says so, whatever its name
	}
	return &Chain{Route: route, budget: b, current: m}, nil
}

// Model is the model that the next call goes to, which after a call is the one that answered.
func (c *Chain) Model() Model { return c.current }

// Call gets one answer. Its error carries a notice. After [ErrOverflow],
// Model has the window as far as the provider told it.
func (c *Chain) Call(ctx context.Context, req Request) (Response, error) {
	for {
		resp, err := c.callCurrent(ctx, req)
		if err == nil {
			c.nameCalls(resp.Calls, req.Messages)
			return resp, nil
		}
		if _, capped := errors.AsType[*capError](err); capped || ctx.Err() != nil || errors.Is(err, ErrOverflow) {
			return Response{}, err
		}
		c.failures = append(c.failures, notice.Explain(err))
		failed := c.current.Ref
		if !c.advance() {
			return Response{}, notice.Fail(notice.Join("\n", c.failures...))
		}
		c.budget.client.log.Warn("model failed; using a fallback", "model", failed, "fallback", c.current.Ref, "err", err)
	}
}

func (c *Chain) advance() bool {
	for len(c.rest) > 0 {
		m, err := c.budget.client.Find(c.rest[0])
		if c.rest = c.rest[1:]; err == nil {
			c.current, c.loose, c.blind = m, false, false
			return true
		}
		c.failures = append(c.failures, notice.Explain(err))
	}
	return false
}

func (c *Chain) callCurrent(ctx context.Context, asked Request) (Response, error) {
	client := c.budget.client
	for attempts := 0; ; {
		req := c.adapt(asked)
		input := req.Tokens()
		var err error
		if req.MaxTokens, err = c.budget.allow(ctx, c.current, input, asked.MaxTokens); err != nil {
			return Response{}, err
		}
		d, f := client.attempt(ctx, c.current, req)
		if f == nil || d.size() > 0 {
			// A broken answer is billed too, and not every server counts.
			d.usage.input, d.usage.output = cmp.Or(d.usage.input, input), cmp.Or(d.usage.output, d.size()/bytesPerToken)
			c.budget.charge(c.current, c.Route, d.usage)
		}
		switch {
		case f == nil:
			return d.response(c.current), nil
		case ctx.Err() != nil:
			return Response{}, context.Cause(ctx)
		case c.mend(req, f):
			continue
		}
		attempts++
		if err := c.pause(ctx, f, attempts); err != nil {
			return Response{}, err
		}
	}
}

// mend changes what the provider refused, and reports whether to try again at once.
func (c *Chain) mend(req Request, f *failure) bool {
	switch {
	case f.kind == badImage && req.hasImages():
		c.blind = true
		return true
	case f.kind == badSchema && len(req.Tools) > 0 && !c.loose:
		c.loose = true
		return true
	default:
		// Where only the room for the answer was too large, the input can stay.
		return c.budget.client.learn(&c.current, req, f) && (f.kind != overflow || req.Tokens() <= c.current.Room())
	}
}

// pause waits before another attempt, or returns why there is to be none.
func (c *Chain) pause(ctx context.Context, f *failure, attempts int) error {
	client, limit := c.budget.client, 0
	switch f.kind {
	case stalled:
		limit = hastyAttempts
	case unavailable, unreachable, rateLimited:
		if limit = maxAttempts; len(c.rest) > 0 {
			limit = hastyAttempts
		}
	}
	if attempts >= limit || f.retryAfter > maxRetryAfter {
		return client.explain(c.current, f)
	}
	wait := client.backoff << (attempts - 1)
	wait += rand.N(wait/2 + 1) //nolint:gosec // jitter
	if f.kind == unreachable && attempts == 1 {
		wait = 0 // most often a kept connection that the server had closed
	}
	select {
	case <-time.After(cmp.Or(f.retryAfter, wait)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// nameCalls gives an id to each call that has none, or one that is in use.
func (c *Chain) nameCalls(calls []Call, before []Message) {
	for i := range calls {
		same := func(other Call) bool { return other.ID == calls[i].ID }
		for calls[i].ID == "" || slices.ContainsFunc(calls[:i], same) ||
			slices.ContainsFunc(before, func(m Message) bool { return slices.ContainsFunc(m.Calls, same) }) {
			c.calls++
			calls[i].ID = "call" + strconv.Itoa(10000+c.calls) // nine letters and digits, as Mistral demands
		}
	}
}
