package tools

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/health"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

// Faults is the plugins' [health.Source].
func (b *Box) Faults(context.Context) (faults []health.Fault) {
	for _, plugin := range b.Status().Plugins {
		if plugin.Error != "" {
			text, fix := notice.PluginFault(plugin.Name, plugin.Error)
			faults = append(faults, health.Fault{Code: health.PluginFails, Severity: health.Error, Subject: "plugin", Text: text, Fix: fix})
		}
	}
	return faults
}
