package model

import (
	"context"
	"log/slog"
	"time"

	"github.com/hermesgateway/hermes-gateway/config"
)

// Check makes one small call to a model, with no fallback, to see that its
// address, key and name work. Its error carries a notice with the fix.
func Check(ctx context.Context, cfg *config.Config, ref string) error {
	c := New(cfg, func(context.Context, time.Time) (float64, error) { return 0, nil }, slog.New(slog.DiscardHandler))
	defer c.Close()
	c.patience, c.backoff = 30*time.Second, 100*time.Millisecond
	budget, err := c.Budget("", func(Charge) {})
	if err != nil {
		return err
	}
	chain, err := budget.Only("check", ref)
	if err != nil {
		return err
	}
	_, err = chain.Call(ctx, Request{Messages: []Message{{Role: User, Text: "Reply with the word OK."}}, MaxTokens: leastAnswer})
	return err
}
