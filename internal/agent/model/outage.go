package model

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

const (
	probeEvery = 30 * time.Second
	// probeTimeout is within the patience of a container's health check.
	probeTimeout = 1500 * time.Millisecond
)

// An Outage is a model's failure that any other request would meet too. It lasts until the model answers.
type Outage struct {
	// Why holds the fix.
	Why   notice.Text
	Since time.Time
}

// Outage returns that of a model, if its latest call ended in one.
func (c *Client) Outage(ref string) (Outage, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	outage, found := c.outages[ref]
	return outage, found
}

// noteFailure takes the failure that ended a call, and its explanation.
func (c *Client) noteFailure(ref string, f *failure, explained error) {
	if !slices.Contains([]kind{badKey, noCredit, notFound, unknownModel, unreachable}, f.kind) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.called[ref] = true
	c.setOutage(ref, explained)
}

// setOutage is called with c.mu held.
func (c *Client) setOutage(ref string, explained error) {
	outage, found := c.outages[ref]
	if !found {
		outage.Since = time.Now()
	}
	outage.Why = notice.Explain(explained)
	c.outages[ref] = outage
}

func (c *Client) noteAnswer(ref string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.called[ref] = true
	delete(c.outages, ref)
}

// Probe looks for an outage of a model that has not been called yet, by asking
// for its provider's list of models, which is free.
func (c *Client) Probe(ctx context.Context, m Model) {
	c.mu.Lock()
	due := !c.called[m.Ref] && time.Since(c.probed[m.Ref]) > probeEvery
	c.mu.Unlock()
	if !due {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err := c.list(ctx, m)
	// A server may be slow to list, have no list, or keep it from a key that can make calls.
	f := asFailure(err)
	out := f != nil && ctx.Err() == nil && (f.kind == unreachable || f.kind == badKey && f.status != http.StatusForbidden)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.probed[m.Ref] = time.Now()
	switch {
	case c.called[m.Ref]: // A call that has ended meanwhile knows better.
	case out:
		c.setOutage(m.Ref, c.explain(ctx, m, f))
	default:
		delete(c.outages, m.Ref)
	}
}
