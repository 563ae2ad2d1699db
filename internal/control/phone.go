package control

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/store"
)

func (s *Service) emergencyStop(ctx context.Context, _ None) (Count, error) {
	return Count{s.Device.EmergencyStop(ctx)}, nil
}

func (s *Service) resetPIN(ctx context.Context, _ None) (None, error) {
	return None{}, s.Store.Phone(store.DefaultPhone).ResetPIN(ctx)
}
