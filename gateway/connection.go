package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

const (
	// Each known chat costs one call at every reconnection, and Feishu has a
	// monthly quota of those: only the most recent chats are read.
	catchUpChats  = 500
	catchUpActive = 90 * 24 * time.Hour
	// catchUpDepth is well inside the time for which message ids are kept.
	catchUpDepth   = 7 * 24 * time.Hour
	catchUpTimeout = time.Minute
	// A live message waits for older ones in its chat: for maxDelay before it is
	// stored, since Feishu wants its ack within 3 seconds, then for maxHold.
	maxDelay = 2 * time.Second
	maxHold  = 5 * time.Second
)

// A gap is the part of a chat that may have been missed. While it is open the
// chat's cursor stays put, so that a crash cannot skip it.
type gap struct {
	from store.Cursor
	// held are the sessions that wait until the gap is read, so as to run in order.
	held     []string
	released bool
	timer    *time.Timer
	// tried is closed on release.
	tried    chan struct{}
	failures int
}

// A connection is the Inbox of one Adapter.Run. It reads what was missed since the last.
type connection struct {
	link    *link
	ctx     context.Context
	cancel  context.CancelCauseFunc
	cursors []store.Cursor
	wg      sync.WaitGroup

	mu    sync.Mutex
	since time.Time
	gaps  map[store.Chat]*gap
	queue []*gap
	// lost reports that a message could not be stored, which opens a gap.
	lost bool
	// slow reports that history took too long once, so that no more messages are delayed for it.
	slow bool
}

func newConnection(ctx context.Context, l *link) (c *connection, err error) {
	c = &connection{link: l, gaps: map[store.Chat]*gap{}}
	if _, ok := l.adapter.(platforms.CatchUpper); ok {
		info := l.adapter.Info()
		c.cursors, err = l.intake.Store.Cursors(ctx, info.Platform, info.Account, store.At(time.Now().Add(-catchUpActive)), catchUpChats)
		if err != nil {
			return nil, err
		}
	}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	return c, nil
}

func (c *connection) Connected(resumed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.since = time.Now()
	if !resumed || !c.link.caughtUp {
		for _, cursor := range c.cursors {
			g := &gap{from: cursor, tried: make(chan struct{})}
			c.gaps[cursor.Chat], c.queue = g, append(c.queue, g)
		}
		c.wg.Go(c.catchUp)
	}
	c.cursors = nil
	c.wg.Go(func() { c.link.listCommands(c.ctx) })
	c.link.report(control.Connected, nil)
	c.link.log.Info("connected", "resumed", resumed)
}

func (c *connection) Accept(ctx context.Context, m platforms.Message) error {
	if err := c.awaitGap(m); err != nil {
		return err
	}
	c.mu.Lock()
	g := c.gaps[store.Chat(m.Chat)]
	how := arrival{advance: g == nil && !c.lost, hold: g != nil && !g.released}
	c.mu.Unlock()

	waiting, err := c.link.intake.accept(ctx, m, how)
	if err != nil {
		c.mu.Lock()
		c.lost = true
		c.mu.Unlock()
		// The next connection reads this message again.
		c.cancel(fmt.Errorf("a message could not be stored: %w", err))
		return err
	}
	if waiting != "" {
		c.hold(g, waiting)
	}
	return nil
}

// awaitGap lets what was missed in m's chat be stored first. The order then
// outlasts a crash, and a /stop reaches exactly what was sent before it.
func (c *connection) awaitGap(m platforms.Message) error {
	c.mu.Lock()
	g := c.gaps[store.Chat(m.Chat)]
	if g == nil || c.slow || m.Interaction {
		c.mu.Unlock()
		return nil
	}
	c.readNext(g)
	c.mu.Unlock()
	select {
	case <-g.tried:
	case <-c.ctx.Done():
	case <-time.After(maxDelay):
		c.mu.Lock()
		c.slow = true
		c.mu.Unlock()
	}
	// If the connection has ended, the gap is still open and has m in it.
	return context.Cause(c.ctx)
}

// readNext is called with c.mu held.
func (c *connection) readNext(g *gap) {
	if i := slices.Index(c.queue, g); i > 0 {
		c.queue = slices.Insert(slices.Delete(c.queue, i, i+1), 0, g)
	}
}

// hold has g read next, and its session woken afterwards.
func (c *connection) hold(g *gap, session string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if g.released {
		c.link.intake.Sessions.Wake(session)
		return
	}
	g.held = append(g.held, session)
	if g.timer == nil {
		g.timer = time.AfterFunc(maxHold, func() { c.release(g) })
	}
	c.readNext(g)
}

func (c *connection) release(g *gap) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, session := range g.held {
		c.link.intake.Sessions.Wake(session)
	}
	if g.timer != nil {
		g.timer.Stop()
	}
	if !g.released {
		close(g.tried)
	}
	g.held, g.released = nil, true
}

func (c *connection) catchUp() {
	for wait := time.Second; ; wait = min(2*wait, 10*time.Minute) {
		var failed []*gap
		for g := c.nextGap(); g != nil; g = c.nextGap() {
			if !c.fill(g) {
				failed = append(failed, g)
			}
		}
		if len(failed) == 0 || !sleep(c.ctx, wait) {
			return
		}
		c.mu.Lock()
		c.queue = failed
		c.mu.Unlock()
	}
}

func (c *connection) nextGap() *gap {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queue) == 0 || c.ctx.Err() != nil {
		return nil
	}
	g := c.queue[0]
	c.queue = c.queue[1:]
	return g
}

// fill reads a gap, and reports whether that is the end of it.
func (c *connection) fill(g *gap) bool {
	err := c.read(g)
	if refusal, ok := errors.AsType[*platforms.SendError](err); ok && refusal.Remedy == platforms.GiveUp {
		c.link.log.Warn("cannot read what this chat said while offline", "chat", g.from.Chat.ID, "err", err)
	} else if err != nil {
		if c.ctx.Err() == nil {
			c.link.log.Warn("catching up failed; trying again later", "chat", g.from.Chat.ID, "err", err)
		}
		// One failure is not worth the chat's order: the next try is a second away.
		if g.failures++; g.failures > 1 {
			c.release(g)
		}
		return false
	}
	defer c.release(g)
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.gaps, g.from.Chat)
	return true
}

func (c *connection) read(g *gap) error {
	ctx, cancel := context.WithTimeout(c.ctx, catchUpTimeout)
	defer cancel()
	start := g.from
	from := platforms.Cursor{Chat: platforms.Chat(start.Chat), Group: start.InGroup, MessageID: start.MessageID, Sent: start.SentAt.Time()}
	if oldest := time.Now().Add(-catchUpDepth); from.Sent.Before(oldest) {
		from.MessageID, from.Sent = "", oldest
	}
	in := c.link.intake
	err := c.link.adapter.(platforms.CatchUpper).CatchUp(ctx, from, func(ctx context.Context, m platforms.Message) error {
		if m.Sent.Before(from.Sent) || m.ID == from.MessageID {
			return nil
		}
		waiting, err := in.accept(ctx, m, arrival{caughtUp: true, hold: true})
		if waiting != "" {
			c.hold(g, waiting)
		}
		if err == nil && store.Chat(m.Chat) == start.Chat {
			g.from.MessageID, g.from.SentAt = m.ID, store.At(m.Sent)
		}
		return err
	})
	if g.from == start {
		return err
	}
	return errors.Join(err, in.Store.AdvanceCursor(c.ctx, g.from))
}

// close returns how long the connection was up.
func (c *connection) close() time.Duration {
	c.cancel(nil)
	c.wg.Wait()
	for _, g := range c.gaps {
		c.release(g)
	}
	if c.since.IsZero() {
		return 0
	}
	c.link.caughtUp = len(c.gaps) == 0 && !c.lost
	return time.Since(c.since)
}
