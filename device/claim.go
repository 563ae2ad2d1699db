package device

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone/claims"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// A lease is a session's claim on the phone, against other gateways.
type lease struct {
	claims.Claim
	end      context.CancelFunc
	renewing sync.WaitGroup
	lost     atomic.Bool
}

// claimName is the same in every gateway that hears one message, or has a copy of one job.
func claimName(task *access.Task, gateway string) string {
	turn := task.Turn
	parts := []string{turn.Chat.Platform, turn.Chat.ID, turn.Text, turn.MessageID}
	switch {
	case task.Outside():
		parts = []string{gateway, task.ID}
	case turn.Kind == store.KindJob:
		parts[3] = turn.SentAt.Time().UTC().String() // Each try at a run has another id.
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}

// claim halts the task if another gateway has the phone or the task, and keeps them from it otherwise.
func (ss *session) claim(ctx context.Context) error {
	if ss.lease == nil {
		gateway := ss.server.opts.Store.Identity()
		// The claim outlives the task, until the phone has been put back.
		life, end := context.WithCancel(context.WithoutCancel(ctx))
		ss.lease = &lease{Claim: claims.Claim{Phone: ss.phone, Gateway: gateway, Task: claimName(ss.task, gateway)}, end: end}
		ss.lease.renewing.Go(func() { ss.renewClaim(life) })
		_ = ss.lease.FreeAfter(ctx, life) // Without this, the claim of a gateway that dies takes longer to end.
	}
	return ss.takeClaim(ctx)
}

func (ss *session) renewClaim(ctx context.Context) {
	for {
		select {
		case <-time.After(claims.Renew):
			_ = ss.takeClaim(ctx) // A refusal has halted the task.
		case <-ctx.Done():
			return
		}
	}
}

func (ss *session) takeClaim(ctx context.Context) error {
	opts := ss.server.opts
	err := ss.lease.Take(ctx)
	if !errors.Is(err, claims.ErrHeld) && !errors.Is(err, claims.ErrTaken) {
		if err != nil {
			opts.Log.Debug("the phone cannot tell whether another gateway holds it", "err", err)
		}
		return nil
	}
	ss.lease.lost.Store(true)
	if opts.SecondGateway != nil {
		opts.SecondGateway(ctx)
	}
	switch {
	case errors.Is(err, claims.ErrTaken):
		return ss.halt(access.Elsewhere, notice.LeftToOtherGateway())
	case ss.task.Unattended():
		return ss.unavailable(notice.PhoneHeldByOtherGateway())
	}
	return ss.halt(access.Failed, notice.PhoneHeldByOtherGateway())
}

// freeClaim returns once other gateways can have the phone.
func (ss *session) freeClaim() {
	if ss.lease == nil {
		return
	}
	ss.lease.end()
	ss.lease.renewing.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), restoreTimeout)
	defer cancel()
	_ = ss.lease.Free(ctx)
}
