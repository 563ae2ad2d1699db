package device

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/health"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// Faults is the phone's [health.Source]. It does not touch the phone.
func (s *Server) Faults(ctx context.Context) []health.Fault {
	st := s.stations[store.DefaultPhone]
	if barred, _ := st.rows.PINBarred(ctx); !barred || st.config.UnlockPIN == "" {
		return nil
	}
	text, fix := notice.PINFault()
	return []health.Fault{{Code: health.PINRefused, Severity: health.Error, Subject: "phone", Text: text, Fix: fix}}
}
