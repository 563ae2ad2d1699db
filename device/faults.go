package device

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/health"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// Faults is the phone's [health.Source]. It does not touch the phone.
func (s *Server) Faults(ctx context.Context) []health.Fault {
	if barred, _ := s.opts.Store.Phone(store.DefaultPhone).PINBarred(ctx); !barred || s.opts.Config.UnlockPIN == "" {
		return nil
	}
	text, fix := notice.PINFault()
	return []health.Fault{{Code: health.PINRefused, Severity: health.Error, Subject: "phone", Text: text, Fix: fix}}
}
