package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/commands"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

const (
	firstBackoff = 500 * time.Millisecond
	maxBackoff   = time.Minute
	// steadyAfter is how long a connection must last for the backoff to start afresh.
	steadyAfter = 30 * time.Second
)

// A link keeps one adapter connected.
type link struct {
	adapter platforms.Adapter
	intake  *intake
	log     *slog.Logger

	// caughtUp reports that the last connection left no gap unread.
	caughtUp bool
	// listed reports that the platform has the command menu.
	listed bool

	mu     sync.Mutex
	status control.LinkStatus
}

func newLink(adapter platforms.Adapter, in *intake) *link {
	name := adapter.Info().Name()
	return &link{
		adapter: adapter, intake: in, log: in.log.With("account", name),
		status: control.LinkStatus{Name: name, State: control.Connecting, Since: time.Now()},
	}
}

func (l *link) report(state control.LinkState, problem error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.status.State != state {
		l.status.State, l.status.Since = state, time.Now()
	}
	l.status.Problem = ""
	if problem != nil {
		l.status.Problem = l.intake.Config.Redact(problem.Error())
	}
}

func (l *link) currentStatus() control.LinkStatus {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.status
}

// run returns when ctx ends or the platform's answer is fatal.
func (l *link) run(ctx context.Context) {
	for wait := firstBackoff; ; wait = min(2*wait, maxBackoff) {
		lasted, err := l.connect(ctx)
		if ctx.Err() != nil {
			return
		}
		if _, fatal := errors.AsType[*platforms.FatalError](err); fatal {
			l.report(control.Stopped, err)
			l.log.Error("this account is stopped until hermesd is restarted", "err", err)
			return
		}
		if lasted > steadyAfter {
			wait = firstBackoff
		}
		l.report(control.Reconnecting, err)
		l.log.Warn("not connected; trying again", "within", wait, "err", err)
		if !sleep(ctx, wait/2+rand.N(wait/2)) {
			return
		}
	}
}

// connect makes one connection, and returns how long it was up.
func (l *link) connect(ctx context.Context) (lasted time.Duration, err error) {
	c, err := newConnection(ctx, l)
	if err != nil {
		return 0, err
	}
	defer func() {
		if bug := recover(); bug != nil {
			err = fmt.Errorf("bug in the adapter: %v\n%s", bug, debug.Stack())
		}
		if cause := context.Cause(c.ctx); cause != nil {
			err = cause
		}
		lasted = c.close()
	}()
	return 0, l.adapter.Run(c.ctx, c)
}

// listCommands fills the platform's own command menu. If that fails, the next connection tries again.
func (l *link) listCommands(ctx context.Context) {
	lister, ok := l.adapter.(platforms.CommandLister)
	if !ok || l.listed {
		return
	}
	err := lister.ListCommands(ctx, commands.Menu())
	if l.listed = err == nil; err != nil && ctx.Err() == nil {
		l.log.Warn("could not register slash commands; typed ones still work", "err", err)
	}
}

// sleep reports whether the whole of d passed.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
