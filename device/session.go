package device

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

const (
	restoreTimeout = 10 * time.Second
	// maxTrace bounds the screens that a long task keeps in memory.
	maxTrace = 100
)

// A session is what the server remembers of one task.
type session struct {
	server *Server
	phone  phone.Driver
	task   *access.Task
	view   *view

	released sync.Once

	// busy is held through each call that is not a status, and guards the fields below.
	busy   chan struct{}
	status *phone.Status // as found when the task got the phone
	// gaps is the task's count of gaps when status was read.
	gaps     int
	system   phone.System
	lease    *lease
	notified bool
	app      string         // the app that the task last worked in
	typed    string         // since the last send
	repeats  map[string]int // calls that have brought no progress

	placeholders screen.Placeholders

	mu      sync.Mutex
	trace   []step
	secrets []string // typed text that must stay out of the audit
}

// A step is one call, as a shortcut would be learned from it.
type step struct {
	tool   string
	args   json.RawMessage
	before *snapshot       // nil unless the call acted on a screen
	target *screen.Element // on before; nil unless the call had one
	after  *snapshot       // nil unless the call returned a screen
	result string
	failed bool
}

// sessionOf returns the task's session, which begins with its first call.
func (s *Server) sessionOf(task *access.Task) *session {
	s.mu.Lock()
	ss, begun := s.sessions[task]
	if !begun {
		ss = &session{server: s, phone: s.phone, task: task, view: &view{}, busy: make(chan struct{}, 1), repeats: map[string]int{}}
		if task.Outside() {
			if s.clients[task.Who] == nil {
				s.clients[task.Who] = ss.view
			}
			ss.view = s.clients[task.Who]
		}
		s.sessions[task] = ss
	}
	s.mu.Unlock()
	if !begun {
		context.AfterFunc(task.Context(), ss.release) // a halt frees the phone before the turn has wound up
		task.OnEnd(ss.end)
	}
	return ss
}

func (s *Server) running() []*session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.sessions))
}

// release waits for the call in progress, puts the phone back and passes it on.
// It keeps busy for good, so that the session can never touch the phone again.
func (ss *session) release() {
	ss.released.Do(func() {
		ss.busy <- struct{}{}
		defer ss.server.queue.release(ss)
		defer ss.freeClaim()
		if ss.status == nil {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), restoreTimeout)
		defer cancel()
		if ss.notified {
			ss.notify(ctx, notice.OnPhoneDone)
		}
		halt := ss.task.Halted()
		inOtherHands := ss.lease.lost.Load() || halt != nil && halt.Kind == access.HandedOver
		if err := ss.phone.Restore(ctx, !inOtherHands); err != nil {
			ss.server.opts.Log.Warn("put the phone back as it was found", "task", ss.task.ID, "err", err)
		}
	})
}

// end frees the phone and forgets the task.
func (ss *session) end() {
	ss.release()
	ss.server.mu.Lock()
	defer ss.server.mu.Unlock()
	delete(ss.server.sessions, ss.task)
}

func (ss *session) record(st step) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if len(ss.trace) < maxTrace {
		ss.trace = append(ss.trace, st)
	}
}

func (ss *session) keepSecret(text string) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if text = screen.Clean(text); len(text) > 2 {
		ss.secrets = append(ss.secrets, text)
	}
}

// mask hides the secrets that the task has typed, which come back as labels.
func (ss *session) mask(s string) string {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for _, secret := range ss.secrets {
		s = strings.ReplaceAll(s, secret, masked)
	}
	return s
}

// notify shows a notice on the phone. A phone that cannot is no reason to stop.
func (ss *session) notify(ctx context.Context, text notice.Text) {
	if err := ss.phone.Notify(ctx, text.In(ss.task.Lang())); err != nil {
		ss.server.opts.Log.Debug("show a notice on the phone", "err", err)
	}
}

func (ss *session) halt(kind access.HaltKind, text notice.Text) error {
	return ss.task.Halt(&access.Halt{Kind: kind, Notice: text})
}

// unavailable ends a scheduled run that cannot have the phone. One that has
// acted already fails instead, since a second try would repeat its actions.
func (ss *session) unavailable(why notice.Text) error {
	if slices.ContainsFunc(ss.task.Ops(), func(op store.Op) bool { return op.State != store.OpFailed }) {
		return ss.halt(access.Failed, why)
	}
	return ss.halt(access.Unavailable, why)
}
