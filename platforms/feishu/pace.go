package feishu

import (
	"context"
	"sync"
	"time"
)

// A limit allows so many calls in any span of time.
type limit struct {
	calls int
	span  time.Duration
}

// evenly states a rate with a burst of at most maxBurst, so that a high rate
// costs no more memory than a low one.
func evenly(perSecond, maxBurst int) limit {
	calls := min(perSecond, maxBurst)
	return limit{calls, time.Second * time.Duration(calls) / time.Duration(perSecond)}
}

// A window holds one slot for each call that a limit allows. A slot is free
// again a whole span after its call was answered: Feishu counted the call
// before then, so no delay on the way can crowd calls together.
type window struct {
	span  time.Duration
	slots chan time.Time // when each is free

	// pacer.mu guards these.
	users   int
	allFree time.Time
	expiry  *time.Timer
}

func (w *window) take(ctx context.Context) error {
	select {
	case free := <-w.slots:
		err := sleep(ctx, time.Until(free))
		if err != nil {
			w.slots <- free
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// A budget is a limit on one API, chat or message.
type budget struct {
	name string
	limit
}

// A pacer keeps calls within Feishu's limits. It forgets a budget once all of
// its slots are free.
type pacer struct {
	perAPI    []limit
	perTarget limit

	mu      sync.Mutex
	windows map[budget]*window
}

func newPacer(perSecond int) *pacer {
	p := &pacer{
		perAPI:    []limit{{1000, time.Minute}, {50, time.Second}},
		perTarget: limit{5, time.Second},
		windows:   map[budget]*window{},
	}
	if perSecond > 0 {
		p.perAPI, p.perTarget = []limit{evenly(perSecond, 128)}, evenly(perSecond, 5)
	}
	return p
}

// wait returns when a call may be made. The caller calls done once it is answered.
func (p *pacer) wait(ctx context.Context, api, target string) (done func(), err error) {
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

func (p *pacer) enter(b budget) *window {
	p.mu.Lock()
	defer p.mu.Unlock()
	w := p.windows[b]
	if w == nil {
		w = &window{span: b.span, slots: make(chan time.Time, b.calls)}
		for range b.calls {
			w.slots <- time.Time{}
		}
		p.windows[b] = w
	}
	w.users++
	return w
}

// leave gives up w, whose slot stays spent for rest.
func (p *pacer) leave(b budget, w *window, rest time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if free := time.Now().Add(rest); free.After(w.allFree) {
		w.allFree = free
	}
	if w.users--; w.users > 0 {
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
