package wire

import (
	"context"
	"sync"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/wakeup"
)

// A Limit allows so many calls in any span of time.
type Limit struct {
	Calls int
	Span  time.Duration
}

// Evenly states a rate with a burst of at most maxBurst, so that a high rate
// costs no more memory than a low one.
func Evenly(perSecond, maxBurst int) Limit {
	calls := min(perSecond, maxBurst)
	return Limit{calls, time.Second * time.Duration(calls) / time.Duration(perSecond)}
}

// A window holds one slot for each call that a limit allows. A slot is free
// again a whole span after its call was answered: the platform counted the call
// before then, so no delay on the way can crowd calls together.
type window struct {
	span  time.Duration
	slots chan time.Time // when each is free

	// Pacer.mu guards these.
	users   int
	allFree time.Time
	expiry  *time.Timer
}

func (w *window) take(ctx context.Context) error {
	select {
	case free := <-w.slots:
		err := wakeup.Sleep(ctx, time.Until(free))
		if err != nil {
			w.slots <- free
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// A budget is a limit on one API, chat or message.
type budget struct {
	name string
	Limit
}

// A Pacer keeps calls within a platform's limits. It forgets a budget once all of
// its slots are free.
type Pacer struct {
	perAPI    []Limit
	perTarget Limit

	mu      sync.Mutex
	windows map[budget]*window
}

// NewPacer returns a Pacer with limits for each API, and one for each chat or message.
func NewPacer(perAPI []Limit, perTarget Limit) *Pacer {
	return &Pacer{perAPI: perAPI, perTarget: perTarget, windows: map[budget]*window{}}
}

// Wait returns when a call may be made. The caller calls done once it is answered.
func (p *Pacer) Wait(ctx context.Context, api, target string) (done func(), err error) {
	// The target comes first, so that a busy chat holds no slot that others need.
	var budgets []budget
	if target != "" {
		budgets = append(budgets, budget{target, p.perTarget})
	}
	for _, l := range p.perAPI {
		budgets = append(budgets, budget{api, l})
	}
	var held []*window
	release := func(used bool) {
		for i, w := range held {
			var rest time.Duration
			if used {
				rest = w.span
			}
			w.slots <- time.Now().Add(rest)
			p.leave(budgets[i], w, rest)
		}
	}
	for _, b := range budgets {
		w := p.enter(b)
		if err := w.take(ctx); err != nil {
			p.leave(b, w, 0)
			release(false)
			return nil, err
		}
		held = append(held, w)
	}
	return func() { release(true) }, nil
}

func (p *Pacer) enter(b budget) *window {
	p.mu.Lock()
	defer p.mu.Unlock()
	w := p.windows[b]
	if w == nil {
		w = &window{span: b.Span, slots: make(chan time.Time, b.Calls)}
		for range b.Calls {
			w.slots <- time.Time{}
		}
		p.windows[b] = w
	}
	w.users++
	return w
}

// leave gives up w, whose slot stays spent for rest.
func (p *Pacer) leave(b budget, w *window, rest time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if free := time.Now().Add(rest); free.After(w.allFree) {
		w.allFree = free
	}
	w.users--
	if w.users > 0 {
		return
	}
	if w.expiry != nil {
		w.expiry.Stop()
	}
	w.expiry = time.AfterFunc(time.Until(w.allFree), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.windows[b] == w && w.users == 0 && !time.Now().Before(w.allFree) {
			delete(p.windows, b)
		}
	})
}
