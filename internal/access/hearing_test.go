package access

import (
	"errors"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// offline is a gateway whose chats cannot be read until it is closed.
type offline chan struct{}

func (offline) Gaps() int                  { return 0 }
func (offline) Watch() func()              { return func() {} }
func (o offline) Unread(t store.Turn) bool { return o.Behind(t) != nil }

func (o offline) Behind(store.Turn) <-chan struct{} {
	select {
	case <-o:
		return nil
	default:
		return o
	}
}

func TestOwnerIsAskedAfterTwoMinutesWithoutCatchingUp(t *testing.T) {
	for name, c := range map[string]struct {
		answers       []Answer
		caughtUpAfter time.Duration
		asked         int
		halt          HaltKind
		goesOn        bool
	}{
		"caught up in time":       {caughtUpAfter: 119 * time.Second, goesOn: true},
		"caught up while asking":  {caughtUpAfter: 3 * time.Minute, asked: 1, goesOn: true},
		"the owner says to go on": {caughtUpAfter: time.Hour, answers: []Answer{Approve}, asked: 1, goesOn: true},
		"the owner says no":       {caughtUpAfter: time.Hour, answers: []Answer{Deny}, asked: 1, halt: Stopped},
		"nobody answers":          {caughtUpAfter: time.Hour, asked: 1, halt: Unanswered},
	} {
		t.Run(name, func(t *testing.T) {
			onBench(t, func(t *testing.T, b *bench) {
				chats := make(offline)
				b.opts.Hearing, b.answers = chats, c.answers
				defer time.AfterFunc(c.caughtUpAfter, func() { close(chats) }).Stop()
				task := b.begin(t, store.Turn{Kind: store.KindJob, Owner: true})
				_, err := task.AwaitCatchUp(t.Context())
				halt, halted := errors.AsType[*Halt](err)
				if b.asked != c.asked || (err == nil) != c.goesOn || halted && halt.Kind != c.halt || len(b.Pending()) > 0 {
					t.Errorf("asked %d times, got %v, and %d questions stay open", b.asked, err, len(b.Pending()))
				}
			})
		})
	}
}
