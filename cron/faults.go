package cron

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/health"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

// Faults is the jobs' [health.Source]. A database that cannot be read reports that itself.
func (s *Scheduler) Faults(ctx context.Context) []health.Fault {
	ids, err := s.store.FailingJobs(ctx)
	if err != nil || len(ids) == 0 {
		return nil
	}
	text, fix := notice.JobsFailFault(ids)
	return []health.Fault{{Code: health.JobsFail, Severity: health.Warning, Subject: "jobs", Text: text, Fix: fix}}
}
