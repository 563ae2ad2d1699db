package wire

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func newPacer(perSecond int) *Pacer {
	if perSecond > 0 {
		return NewPacer([]Limit{Evenly(perSecond, 128)}, Evenly(perSecond, 5))
	}
	return NewPacer([]Limit{{1000, time.Minute}, {50, time.Second}}, Limit{5, time.Second})
}

// paceCalls makes calls at once, spread over chats, and returns how long they take.
func paceCalls(t *testing.T, p *Pacer, api string, calls, chats int) time.Duration {
	start := time.Now()
	var wg sync.WaitGroup
	for i := range calls {
		wg.Go(func() {
			done, err := p.Wait(t.Context(), api, fmt.Sprint(api, i%chats))
			if err != nil {
				t.Error(err)
				return
			}
			done()
		})
	}
	wg.Wait()
	return time.Since(start)
}

func TestPacingWaitsNoLongerThanTheLimitsDemand(t *testing.T) {
	for _, c := range []struct {
		rate, calls, chats int
		want               time.Duration
	}{
		{0, 50, 50, 0},
		{0, 100, 100, time.Second},
		{0, 11, 1, 2 * time.Second},
		{0, 1001, 1001, time.Minute},
		{2, 5, 5, 2 * time.Second},
		{1_000_000, 1280, 1280, 9 * 128 * time.Microsecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := newPacer(c.rate)
			if got := paceCalls(t, p, "send", c.calls, c.chats); got != c.want {
				t.Errorf("%+v took %v", c, got)
			}
			<-time.After(time.Minute)
			synctest.Wait()
			if len(p.windows) != 0 {
				t.Errorf("%+v left %d windows", c, len(p.windows))
			}
		})
	}
}

func TestNeitherReactionsNorABusyChatDelayAReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPacer(0)
		var wg sync.WaitGroup
		wg.Go(func() { paceCalls(t, p, "react", 200, 200) })
		for range 200 {
			wg.Go(func() {
				if done, err := p.Wait(t.Context(), "send", "busy"); err == nil {
					done()
				}
			})
		}
		synctest.Wait()
		if took := paceCalls(t, p, "send", 40, 40); took != 0 {
			t.Errorf("replies waited %v", took)
		}
		wg.Wait()
	})
}

func TestCancelledWaitGivesItsSlotsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPacer(0)
		paceCalls(t, p, "send", 50, 50)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()
		if _, err := p.Wait(ctx, "send", "chat"); err == nil {
			t.Fatal("a 51st call was let through")
		}
		if took := paceCalls(t, p, "send", 50, 50); took != time.Second/2 {
			t.Errorf("the next 50 took %v", took)
		}
	})
}
