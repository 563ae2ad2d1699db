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

func reportStoreFault(faults *health.Registry, fault *store.Fault) {
	const subject = "database"
	if fault == nil {
		faults.Clear(health.DiskRefuses, subject)
		return
	}
	code := health.DiskRefuses
	if errors.Is(fault, store.ErrDamaged) {
		code = health.DatabaseDamaged
	}
	faults.Report(health.Fault{
		Code: code, Severity: health.Outage, Subject: subject,
		Text: notice.DatabaseFails(fault.Err.Error()), Fix: notice.Sentence(fault.Fix),
	})
}

// linkFaults are an outage only when no account is connected.
func (p *process) linkFaults(context.Context) (faults []health.Fault) {
	links := p.describe().Links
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
