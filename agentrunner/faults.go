package agentrunner

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/health"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

// Faults is the models' [health.Source].
func (a *Agent) Faults(context.Context) []health.Fault {
	if a.opts.Config.Models.Primary == "" {
		text, fix := notice.NoModelFault()
		return []health.Fault{{Code: health.NoModel, Severity: health.Outage, Subject: "model", Text: text, Fix: fix}}
	}
	return nil
}
