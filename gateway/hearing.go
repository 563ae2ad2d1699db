package gateway

import (
	"log/slog"
	"sync"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/internal/wakeup"
)

// A hearing tells tasks whether an owner's last word may still be unread. It implements access.Hearing.
type hearing struct {
	log   *slog.Logger
	clock *wakeup.Watcher
	// links is complete before the gateway runs.
	links []*link

	mu      sync.Mutex
	gaps    int
	changed chan struct{}
}

func newHearing(log *slog.Logger) *hearing {
	h := &hearing{log: log, changed: make(chan struct{})}
	h.clock = wakeup.Watch(h.woke)
	return h
}

// woke follows a sleep, which a platform may have outlasted without closing its socket.
func (h *hearing) woke(slept time.Duration) {
	h.log.Info("this machine was asleep; connecting again", "for", slept.Round(time.Second))
	for _, l := range h.links {
		l.reconnect()
	}
	h.countGap()
}

// countGap has running tasks wait, before their next action, for the chats that are behind.
func (h *hearing) countGap() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.gaps++
}

// announce wakes the tasks that wait for a chat.
func (h *hearing) announce() {
	h.mu.Lock()
	defer h.mu.Unlock()
	close(h.changed)
	h.changed = make(chan struct{})
}

func (h *hearing) Gaps() int {
	h.clock.Check()
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.gaps
}

func (h *hearing) Watch() (done func()) { return h.clock.Closely() }

func (h *hearing) Unread(turn store.Turn) bool {
	turn.SentAt = 0 // older than any gap
	return h.Behind(turn) != nil
}

func (h *hearing) Behind(turn store.Turn) <-chan struct{} {
	h.mu.Lock()
	changed := h.changed
	h.mu.Unlock()
	for _, l := range h.links {
		if l.behind(turn) {
			return changed
		}
	}
	return nil
}
