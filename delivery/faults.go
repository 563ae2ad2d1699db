package delivery

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/health"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

// Faults is the outbox's [health.Source]. A database that cannot be read reports that itself.
func (r *Router) Faults(ctx context.Context) []health.Fault {
	backlog, err := r.store.Backlog(ctx)
	if err != nil || backlog.Failed == 0 {
		return nil
	}
	text, fix := notice.UndeliveredFault(backlog.Failed)
	return []health.Fault{{Code: health.Undelivered, Severity: health.Warning, Subject: "outbox", Text: text, Fix: fix}}
}
