package control

import "context"

func (s *Service) emergencyStop(context.Context, None) (Count, error) {
	return Count{s.Device.EmergencyStop()}, nil
}

func (s *Service) resetPIN(ctx context.Context, _ None) (None, error) {
	return None{}, s.Store.ResetPIN(ctx)
}
