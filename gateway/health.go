package gateway

import (
	"context"
	"errors"
	"slices"

	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/health"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// wireHealth has every part's faults reach the one list.
func (r *Runner) wireHealth() {
	s := r.service
	s.Store.OnFault(r.reportStoreFault)
	s.Health.Ask(r.linkFaults, s.Router.Faults, s.Cron.Faults, s.Tools.Faults, s.Device.Faults)
	// Asking after the model may take a request, which a short command has no use for.
	if r.opts.Agent == nil && !r.opts.Attach {
		s.Health.Ask(s.Agent.Faults)
	}
}

func (r *Runner) reportStoreFault(fault *store.Fault) {
	const subject = "database"
	if fault == nil {
		r.service.Health.Clear(health.DiskRefuses, subject)
		return
	}
	code := health.DiskRefuses
	if errors.Is(fault, store.ErrDamaged) {
		code = health.DatabaseDamaged
	}
	r.service.Health.Report(health.Fault{
		Code: code, Severity: health.Outage, Subject: subject,
		Text: notice.DatabaseFails(fault.Err.Error()), Fix: notice.Sentence(fault.Fix),
	})
}

// linkFaults are an outage only when no account is connected.
func (r *Runner) linkFaults(context.Context) (faults []health.Fault) {
	links := host{r}.Process().Links
	connected := func(l control.LinkStatus) bool { return l.State == control.Connected }
	anyConnected := slices.ContainsFunc(links, connected)
	for _, l := range slices.DeleteFunc(links, connected) {
		fault := health.Fault{
			Code: health.PlatformDown, Severity: health.Warning, Subject: l.Name, Since: l.Since,
			Text: notice.Join("", notice.LinkStatus(l.Name, string(l.State), l.Problem), notice.Verbatim(".")),
			Fix:  notice.CheckNetwork(),
		}
		if l.State == control.Stopped {
			fault.Severity, fault.Fix = health.Error, notice.RestartWhenMended()
		}
		if !anyConnected {
			fault.Severity = health.Outage
		}
		faults = append(faults, fault)
	}
	return faults
}
