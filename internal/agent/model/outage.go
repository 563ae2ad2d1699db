package model

import (
	"slices"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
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
	delete(c.outages, ref)
}
