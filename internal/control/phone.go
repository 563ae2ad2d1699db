package control

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/store"
)

func (s *Service) emergencyStop(ctx context.Context, _ None) (Count, error) {
	return Count{s.opts.Device.EmergencyStop(ctx)}, nil
}

func (s *Service) resetPIN(ctx context.Context, _ None) (None, error) {
	return None{}, s.opts.Store.Phone(store.DefaultPhone).ResetPIN(ctx)
}
