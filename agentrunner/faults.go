package agentrunner

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/agent/model"
	"github.com/hermesgateway/hermes-gateway/internal/health"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

// Faults is the models' [health.Source].
func (a *Agent) Faults(ctx context.Context) []health.Fault {
	if a.opts.Config.Models.Primary == "" {
		text, fix := notice.NoModelFault()
		return []health.Fault{{Code: health.NoModel, Severity: health.Outage, Subject: "model", Text: text, Fix: fix}}
	}
	severity, models := health.Outage, a.opts.Config.Models
	for _, ref := range append([]string{models.Primary}, models.Fallbacks...) {
		if m, err := a.models.Find(ref); err == nil {
			a.models.Probe(ctx, m)
		}
		if _, out := a.outage(ref); !out {
			severity = health.Error
			break
		}
	}
	var faults []health.Fault
	if a.models.DailyCapReached() {
		text := notice.BudgetDailyCap(a.opts.Config.Budget.DailyYuan)
		faults = append(faults, health.Fault{Code: health.DailyCap, Severity: health.Outage, Subject: "budget", Text: text})
	}
	for _, ref := range a.opts.Config.ModelsInUse() {
		if outage, out := a.outage(ref); out {
			faults = append(faults, health.Fault{
				Code: health.ModelFails, Severity: severity, Subject: ref, Text: outage.Why, Since: outage.Since,
			})
		}
	}
	return faults
}

// outage also covers a model that cannot be called at all, as for want of a key.
func (a *Agent) outage(ref string) (model.Outage, bool) {
	if _, err := a.models.Find(ref); err != nil {
		return model.Outage{Why: notice.Explain(err)}, true
	}
	return a.models.Outage(ref)
}
