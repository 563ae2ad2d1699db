package discord

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/wakeup"
)

const (
	globalPerSecond = 50
	// A longer wait than this is handed back to the caller.
	maxLimitWait = 10 * time.Second
	// A call that has hung for this long no longer holds up other chats.
	maxSlotHold = 3 * time.Second
)

var errRateLimited = errors.New("rate limited by Discord")

// A limiter keeps calls within Discord's limits before Discord has to refuse
// one. Calls on one route go one at a time, each knowing the last one's headers.
type limiter struct {
	slots chan struct{} // one for each call of the last second

	mu     sync.Mutex
	routes map[string]*routeLimit // only those in use or used up
	paused time.Time              // by a global 429
	// unmetered is set while messages are answered without limit headers, as by
	// a rate-limiting proxy at the API base, which then does the pacing.
	unmetered bool
}

type routeLimit struct {
	turn  chan struct{}
	users int
	until time.Time
}

func newLimiter() *limiter {
	return &limiter{slots: make(chan struct{}, globalPerSecond), routes: map[string]*routeLimit{}}
}

// wait blocks until a call may be made. done takes its answer: nil headers if there was none.
func (l *limiter) wait(ctx context.Context, route string) (done func(http.Header, *apiError), err error) {
	l.mu.Lock()
	r := l.routes[route]
	if r == nil {
		r = &routeLimit{turn: make(chan struct{}, 1)}
		l.routes[route] = r
	}
	r.users++
	l.mu.Unlock()

	if err := acquire(ctx, r.turn); err != nil {
		l.leave(route, r)
		return nil, err
	}
	release := func() {
		<-r.turn
		l.leave(route, r)
	}
	freeSlot, err := l.pace(ctx, r)
	if err != nil {
		release()
		return nil, err
	}
	return func(h http.Header, refusal *apiError) {
		l.learn(route, r, h, refusal)
		freeSlot()
		release()
	}, nil
}

// pace waits for the route's limit and then for the global one.
func (l *limiter) pace(ctx context.Context, r *routeLimit) (freeSlot func(), err error) {
	l.mu.Lock()
	wait, unmetered := max(time.Until(r.until), time.Until(l.paused)), l.unmetered
	l.mu.Unlock()
	if wait > maxLimitWait {
		return nil, &unsentError{errRateLimited, wait}
	}
	if err := wakeup.Sleep(ctx, wait); err != nil {
		return nil, &unsentError{error: err}
	}
	if unmetered {
		return func() {}, nil
	}
	if err := acquire(ctx, l.slots); err != nil {
		return nil, err
	}
	// The second is counted from the answer, since Discord counts from the arrival.
	timer := time.AfterFunc(maxSlotHold, func() { <-l.slots })
	return func() {
		if timer.Stop() {
			timer.Reset(time.Second)
		}
	}, nil
}

func (l *limiter) learn(route string, r *routeLimit, h http.Header, refusal *apiError) {
	l.mu.Lock()
	defer l.mu.Unlock()
	remaining := h.Get("X-RateLimit-Remaining")
	switch {
	case refusal != nil && refusal.status == http.StatusTooManyRequests:
		l.unmetered = false
		r.until = time.Now().Add(refusal.retryAfter)
		// Without a scope it is Cloudflare's, and covers the whole address.
		if scope := h.Get("X-RateLimit-Scope"); scope == "global" || scope == "" && remaining == "" {
			l.paused = r.until
		}
	case remaining == "0":
		r.until = time.Now().Add(headerSeconds(h, "X-RateLimit-Reset-After"))
	}
	if h != nil && refusal == nil && strings.HasSuffix(route, "/messages") {
		l.unmetered = remaining == ""
	}
}

// leave forgets a route once nobody waits on it and its limit has passed.
func (l *limiter) leave(route string, r *routeLimit) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if wait := time.Until(r.until); r.users == 1 && wait > 0 {
		time.AfterFunc(wait, func() { l.leave(route, r) })
		return
	}
	r.users--
	if r.users == 0 {
		delete(l.routes, route)
	}
}

func acquire(ctx context.Context, semaphore chan<- struct{}) error {
	select {
	case semaphore <- struct{}{}:
		return nil
	case <-ctx.Done():
		return &unsentError{error: context.Cause(ctx)}
	}
}
