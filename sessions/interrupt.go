package sessions

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

func stopped() *access.Halt { return &access.Halt{Kind: access.Stopped, Notice: notice.Stopped()} }

// Stop ends the given open turns, running or waiting, and reports whether
// their ends were stored before ctx was done and one of them says "Stopped".
// None does if they all finished first.
func (m *Manager) Stop(ctx context.Context, turns []store.Turn) bool {
	var ends []chan struct{}
	m.mu.Lock()
	if !m.running {
		m.mu.Unlock()
		return false
	}
	for _, turn := range turns {
		w := m.wake(turn.Session)
		if w.stopping == nil {
			w.stopping = map[int64]chan struct{}{}
		}
		if w.stopping[turn.ID] == nil {
			w.stopping[turn.ID] = make(chan struct{})
		}
		ends = append(ends, w.stopping[turn.ID])
		if w.current != nil && w.current.task.Turn.ID == turn.ID {
			_ = w.current.task.Halt(stopped())
		}
	}
	m.mu.Unlock()
	for _, ended := range ends {
		select {
		case <-ended:
		case <-ctx.Done():
			return false
		}
	}
	said, err := m.opts.Store.AnyStopped(ctx, turns)
	return said && err == nil
}

// Steer hands words to a running turn, and reports whether it was still listening.
func (m *Manager) Steer(turn store.Turn, words string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	w := m.workers[turn.Session]
	if w == nil || w.current == nil || w.current.task.Turn.ID != turn.ID {
		return false
	}
	w.current.mu.Lock()
	defer w.current.mu.Unlock()
	w.current.steering = append(w.current.steering, words)
	return true
}

// attach makes r the worker's running turn, and halts it if /stop came first.
func (m *Manager) attach(w *worker, r *run) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w.current = r
	if w.stopping[r.task.Turn.ID] != nil {
		_ = r.task.Halt(stopped())
	}
}

func (m *Manager) detach(w *worker) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w.current = nil
}

// ended tells those who wait in Stop.
func (m *Manager) ended(w *worker, turnID int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if ended := w.stopping[turnID]; ended != nil {
		close(ended)
		delete(w.stopping, turnID)
	}
}
