package device

import (
	"context"
	"errors"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// inUseWithin is how recent a person's touch makes a scheduled run keep off.
const inUseWithin = time.Minute

// hold waits for the task's turn at the phone. It does not wake it. After a
// gap, such as the computer's sleep, it looks at the phone afresh.
func (c *call) hold(ctx context.Context) error {
	waited, err := c.server.queue.acquire(ctx, c.session)
	if err == nil {
		err = c.task.AwaitGaps(ctx)
	}
	if err == nil && waited {
		err = c.task.CheckGrace()
	}
	gaps := c.task.Gaps()
	if err != nil || c.status != nil && c.gaps == gaps {
		return err
	}
	st, err := c.server.phoneStatus(ctx)
	if err != nil {
		if c.status == nil {
			c.server.queue.release(c.session) // there is nothing to keep others from
		}
		return err
	}
	if err := c.claim(ctx); err != nil {
		return err
	}
	if c.task.Unattended() {
		switch {
		case st.InCall:
			return c.unavailable(notice.PhoneInCall)
		case st.ScreenOn && !st.Locked && st.IdleKnown && st.Idle < inUseWithin:
			return c.unavailable(notice.PhoneInUse)
		}
	}
	// Without this answer the launcher is asked for like any app, which is safe.
	c.system, _ = c.phone.System(ctx)
	c.status, c.gaps = &st, gaps
	return nil
}

// wake gets the phone past its lock screen, which may have come back since the last call.
func (c *call) wake(ctx context.Context) error {
	if err := c.hold(ctx); err != nil {
		return err
	}
	err := c.phone.Wake(ctx)
	if !errors.Is(err, phone.ErrLocked) {
		return err
	}
	if c.server.opts.Config.UnlockPIN == "" {
		return c.lockedOut(notice.PhoneLocked)
	}
	return c.unlock(ctx)
}

// unlock enters the PIN for a task that has been approved for something.
func (c *call) unlock(ctx context.Context) error {
	db := c.server.opts.Store.Phone(c.task.Phone)
	if barred, err := db.PINBarred(ctx); err != nil {
		return err
	} else if barred {
		return c.lockedOut(notice.PINBarred)
	}
	if !c.allowed(c.tool.tier) && !c.holdsAnApp(ctx) {
		question := access.Question{Permit: appPermit(c.launcher()), Text: notice.AskUnlock()}
		if err := c.task.Ask(ctx, question); err != nil {
			return err
		}
		if err := c.phone.Wake(ctx); !errors.Is(err, phone.ErrLocked) {
			return err // the owner unlocked it to answer
		}
	}

	// The PIN is barred first and cleared on success: wrong tries can wipe a phone.
	if err := db.BarPIN(ctx); errors.Is(err, store.ErrDuplicate) {
		return c.lockedOut(notice.PINBarred)
	} else if err != nil {
		return err
	}
	err := c.phone.EnterPIN(ctx, c.server.opts.Config.UnlockPIN)
	if err != nil && (errors.Is(err, phone.ErrWrongPIN) || !phone.IsNotDone(err)) {
		c.task.Audit(ctx, "unlock", "", "error: "+err.Error())
		return c.lockedOut(notice.PINBarred)
	}
	if err == nil {
		c.task.Audit(ctx, "unlock", "", "Unlocked the phone.")
	}
	resetErr := db.ResetPIN(context.WithoutCancel(ctx))
	switch {
	case errors.Is(err, phone.ErrSIMLocked):
		err = c.lockedOut(notice.SIMLocked)
	case errors.Is(err, phone.ErrNoPINField):
		err = c.lockedOut(notice.NoPINField)
	}
	return errors.Join(err, resetErr)
}

// A lockedError is a lock screen that the task cannot get past.
type lockedError struct{ error }

func (c *call) lockedOut(why notice.Text) error {
	if c.task.Unattended() {
		return c.unavailable(why)
	}
	return lockedError{errors.New(why.EN)}
}
