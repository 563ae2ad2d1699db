package cli

import (
	"context"
	"slices"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

const (
	flushPatience = 15 * time.Second
	flushRetry    = 50 * time.Millisecond
)

// flush gives a gateway that ends with this command the time to try each waiting message.
func (c conn) flush(ctx context.Context) error {
	for deadline := time.Now().Add(flushPatience); c.ours && time.Now().Before(deadline); {
		unsent, err := control.ListUnsent.Call(ctx, c.Client, control.Query{})
		if err != nil {
			return err
		}
		// A part waits behind an earlier one of its chat that is being retried.
		stuck := map[string]bool{}
		for _, u := range unsent {
			stuck[u.Chat] = stuck[u.Chat] || u.Error != "" && u.State != string(store.PartFailed)
		}
		if !slices.ContainsFunc(unsent, func(u control.Unsent) bool { return u.State != string(store.PartFailed) && !stuck[u.Chat] }) {
			return nil
		}
		select {
		case <-time.After(flushRetry):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
