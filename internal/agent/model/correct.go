package model

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/hermesgateway/hermes-gateway/config"
)

const (
	// modestOutput is an output limit that every model takes.
	modestOutput = 4096
	// leastWindow is the smallest number in a provider's error that is taken for a context window.
	leastWindow = 512
	// leastAffordable is the fewest output tokens worth spending the last credit on.
	leastAffordable = 32
)

// corrections are the changes made to one call until its provider takes it.
type corrections struct {
	chain *Chain
	// affordable is the output that the account's credit covers, if the provider has said so.
	affordable int
	// refusedPictures reports that the pictures were dropped because the model takes none, and not because of a content filter.
	refusedPictures bool
}

// try changes what the provider refused, and reports whether to send again at once.
// No change is made twice, so the attempts come to an end.
func (x *corrections) try(req Request, f *failure) bool {
	c, m := x.chain, &x.chain.current
	noRoute := f.kind == notFound || f.status == http.StatusNotFound
	switch {
	case noRoute && m.api() == config.APIResponses:
		m.quirks |= noResponses
	case f.kind == overflow:
		// If the input fits the stated window, only the output limit was too large, and the request can be sent again.
		return c.learnWindow(f.stated(windowInWords)) && req.Tokens() <= m.Room()
	case f.kind == noCredit:
		return x.lowerToCredit(req, f)
	case f.kind == toolsRefused && len(req.Tools) > 0:
		m.quirks |= noTools
	case f.kind == badSchema && len(req.Tools) > 0 && !c.loose:
		c.loose = true
	case f.kind == badSignature && !c.unsigned:
		c.unsigned = true
	case f.kind == rejected && x.learn(req, f):
	case slices.Contains([]kind{badImage, rejected, filtered}, f.kind) && req.hasImages() && !req.needsMedia:
		// Many refusals of a picture do not name it.
		c.blind, x.refusedPictures = true, f.kind != filtered
	default:
		return false
	}
	return true
}

func (x *corrections) learn(req Request, f *failure) bool {
	m := &x.chain.current
	if shown := quirkShownBy(*m, req, f); shown != 0 {
		m.quirks |= shown
		return true
	}
	if aboutOutput.matches(f.message) && req.MaxTokens > modestOutput {
		m.MaxTokens = max(req.MaxTokens/2, modestOutput)
		return true
	}
	return false
}

// lowerToCredit lowers the output limit to what the account can pay for. OpenRouter demands credit for the
// whole limit, and its refusal says how much there is.
func (x *corrections) lowerToCredit(req Request, f *failure) bool {
	tokens := f.stated(creditInWords)
	if x.affordable > 0 || tokens < leastAffordable || tokens >= req.MaxTokens {
		return false
	}
	x.affordable = tokens
	return true
}

// confirm keeps the corrections for later runs, now that an answer has proved them.
func (x *corrections) confirm(before Model) {
	m := &x.chain.current
	if x.refusedPictures && !m.Vision {
		m.quirks |= noPictures
	}
	if m.quirks != before.quirks || m.MaxTokens != before.MaxTokens {
		x.chain.budget.client.remember(*m)
	}
}

// learnWindow takes a window that the provider has stated, and reports whether it is smaller than we thought.
func (c *Chain) learnWindow(window int) bool {
	if window < leastWindow || window >= c.current.ContextWindow {
		return false
	}
	c.setWindow(window)
	return true
}

func (c *Chain) setWindow(window int) {
	c.current.ContextWindow = window
	c.budget.client.remember(c.current)
}

// checkWindow reports an overflow if the server has silently cut the request. It asks the server for its
// window once in each run, since the server may have been restarted with another.
func (c *Chain) checkWindow(ctx context.Context, req Request) *failure {
	client, m := c.budget.client, c.current
	if !m.has(cutsSilently) {
		return nil
	}
	if !c.measured {
		c.measured = true
		_, described, err := client.cfg.Models.Find(m.Ref)
		if window := client.loadedWindow(ctx, m); err == nil && window >= leastWindow {
			c.setWindow(min(window, described.ContextWindow))
		}
	}
	if window := c.current.ContextWindow; req.Tokens() > window {
		return &failure{kind: overflow, message: fmt.Sprintf("its server keeps only %d tokens", window)}
	}
	return nil
}
