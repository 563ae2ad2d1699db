package access

import (
	"context"
	"errors"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// catchUpPatience is how long a task waits for the chats before its owner is asked.
const catchUpPatience = 2 * time.Minute

// ErrPaused refuses an action that was decided on before the task had to wait.
var ErrPaused = errors.New("not done: the task was paused just before this, as by the computer sleeping. " +
	"Check that it is still right, and then do it again")

// A Hearing knows whether the gateway may have missed an owner's last word.
type Hearing interface {
	// Gaps counts the times that the gateway was deaf while it ran, as during a sleep.
	Gaps() int
	// Behind returns nil once the chats that could take the turn back are caught
	// up. Until then it returns a channel that closes when it is worth asking again.
	Behind(store.Turn) <-chan struct{}
	// Unread reports whether a gap is open in the turn's own chat.
	Unread(store.Turn) bool
	// Watch keeps a closer eye on the clock until done is called.
	Watch() (done func())
}

// Unread reports whether messages that were sent before turn may still be unread.
func (g *Guard) Unread(turn store.Turn) bool { return g.opts.Hearing.Unread(turn) }

// Gaps counts the gaps that the task has waited out. What it saw before one is out of date.
func (t *Task) Gaps() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.gaps
}

// AwaitGaps is [Task.AwaitCatchUp] if there has been a gap since the task last waited.
func (t *Task) AwaitGaps(ctx context.Context) error {
	for {
		gaps := t.guard.opts.Hearing.Gaps()
		if gaps == t.Gaps() {
			return t.Err()
		}
		if _, err := t.AwaitCatchUp(ctx); err != nil {
			return err
		}
		t.mu.Lock()
		t.gaps = gaps
		t.mu.Unlock()
		if err := t.CheckGrace(); err != nil {
			return err
		}
	}
}

// AwaitCatchUp returns once nothing that could take the task back is left
// unread. If that takes too long, the owner is asked whether to go on.
func (t *Task) AwaitCatchUp(ctx context.Context) (waited bool, err error) {
	hearing := t.guard.opts.Hearing
	if !t.Turn.Owner || hearing.Behind(t.Turn) == nil {
		return false, t.Err()
	}
	ctx, cancel := t.bind(ctx)
	defer cancel()
	behind, caughtUp := context.WithCancel(ctx)
	defer caughtUp()
	go func() {
		defer caughtUp()
		for changed := hearing.Behind(t.Turn); changed != nil; changed = hearing.Behind(t.Turn) {
			select {
			case <-changed:
			case <-behind.Done():
				return
			}
		}
	}()

	select {
	case <-behind.Done():
	case <-time.After(catchUpPatience):
		answer, err := t.guard.ask(behind, t, Question{Text: notice.AskToGoOnUnheard(t.Turn.Text)})
		if behind.Err() != nil {
			break
		}
		if err != nil {
			return true, err
		}
		if answer == Deny {
			return true, t.Halt(&Halt{Stopped, notice.Stopped()})
		}
	}
	if err := t.Err(); err != nil {
		return true, err
	}
	return true, context.Cause(ctx)
}

// CheckGrace halts a scheduled run that has had to wait until past its grace period.
func (t *Task) CheckGrace() error {
	if limit := t.Turn.Details.GraceEnds; limit == 0 || store.Now() <= limit {
		return nil
	}
	return t.Halt(&Halt{Missed, notice.GraceOver()})
}
