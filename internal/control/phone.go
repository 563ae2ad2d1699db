package control

import "context"

func (s *Service) emergencyStop(ctx context.Context, _ None) (Count, error) {
	return Count{s.Device.EmergencyStop(ctx)}, nil
}

func (s *Service) resetPIN(ctx context.Context, _ None) (None, error) {
	return None{}, s.Store.ResetPIN(ctx)
}
