package device

import (
	"context"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/gate"
)

// stopLasts is how long an outside client must keep quiet after an emergency stop.
const stopLasts = time.Minute

// EmergencyStop ends every open turn, run and outside task that could reach a
// phone, with the calls that they are blocked in. It returns how many there were.
func (s *Server) EmergencyStop(ctx context.Context) int { return s.stopAll(ctx, nil) }

// stopAll is an emergency stop by a caller, which is nil for the owner.
func (s *Server) stopAll(ctx context.Context, by *view) int {
	for _, st := range s.stations {
		for _, v := range st.running() {
			if v.task.Outside() && v.view != by && v.task.Err() == nil {
				v.view.stoppedAt.Store(new(time.Now()))
			}
		}
	}
	return s.opts.Guard.StopPhoneTasks(ctx)
}

var errStillStopped = gate.Refuse("an emergency stop ended your task. Tell the user, and do not go on unless they ask. " +
	"The phone is closed to you until you have left it alone for a minute")

// stillStopped reports whether an outside client has kept calling since an
// emergency stop. Each such call would otherwise begin a new task.
func (v *view) stillStopped() bool {
	at := v.stoppedAt.Load()
	if at == nil || time.Since(*at) >= stopLasts {
		return false
	}
	v.stoppedAt.Store(new(time.Now()))
	return true
}

func emergencyStop(ctx context.Context, c *toolCall) (*outcome, error) {
	return say("Stopped %d phone task(s).", c.server.stopAll(ctx, c.view)), nil
}
