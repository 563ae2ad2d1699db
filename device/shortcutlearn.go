package device

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// Trace returns what a running task has done on the phone, for learning from.
// For a task that has not used the phone it costs one lookup.
func (s *Server) Trace(ctx context.Context, task *access.Task) shortcuts.Trace {
	s.mu.Lock()
	ss := s.sessions[task]
	s.mu.Unlock()
	if ss == nil {
		return shortcuts.Trace{}
	}
	ss.mu.Lock()
	calls := slices.Clone(ss.trace)
	ss.mu.Unlock()

	t := shortcuts.Trace{Versions: map[string]string{}, Cut: len(calls) >= maxTrace}
	if slices.ContainsFunc(calls, func(st step) bool { return st.before != nil }) {
		system, _ := s.phone.System(ctx) // without it, an icon is tapped like any button
		t.Launchers = system.Launchers
	}
	for _, st := range calls {
		e := shortcuts.Event{Tool: st.tool, Args: st.args, Target: st.target, Result: st.result, Failed: st.failed, Already: st.result == alreadySo}
		e.Refused = st.failed && containsAny(st.result, access.ErrDenied.Error(), access.ErrNotGranted.Error(), "refused:") ||
			strings.Contains(st.result, access.ErrDenied.Error())
		if strings.HasPrefix(st.tool, shortcuts.ToolPrefix) && !e.Refused {
			continue // its steps are in the trace
		}
		if st.before != nil {
			e.Before = st.before.Listing
		}
		if st.after != nil {
			e.After = st.after.Listing
			if _, asked := t.Versions[st.after.app()]; !asked {
				t.Versions[st.after.app()], _ = s.phone.Version(ctx, st.after.app()) // not every way in can tell
			}
		}
		if name := shortcuts.ArgsOf(shortcuts.Step{Args: st.args}).Package; name != "" && !st.failed && !phone.ValidApp(name) {
			if pkg, err := phone.Resolve(ctx, s.phone, name); err == nil {
				e.Args, _ = json.Marshal(shortcuts.Args{Package: pkg}) // a string cannot fail
			}
		}
		mark(&e)
		t.Events = append(t.Events, e)
	}
	return t
}

// mark adds what the gate makes of an event's target.
func mark(e *shortcuts.Event) {
	if e.Target == nil {
		return
	}
	if e.Tool == shortcuts.ToolType {
		e.Secret = looksSecret(e.Target.Node, shortcuts.ArgsOf(shortcuts.Step{Args: e.Args}).Text)
	} else if !e.Target.Panel {
		r, _ := judge(e.Before.Under(e.Before.Aim(e.Target)))
		e.Risky, e.Dismisses = r != harmless, dismisser(e.Before) == e.Target
	}
}

// Record watches the owner do a task on the phone, and reports each step that
// it infers. It holds the phone until ctx ends, which is the signal to write
// the shortcut and its skill.
func (s *Server) Record(ctx context.Context, name string, report func(line string)) (shortcuts.Recording, error) {
	if s.opts.Shortcuts == nil {
		return shortcuts.Recording{}, errors.New("record: this server keeps no shortcuts")
	}
	task := s.opts.Guard.Begin(ctx, store.Turn{Kind: store.KindCommand})
	task.ID = "record"
	defer task.End()
	// A session of its own: the recorder only looks, so there is nothing to put back.
	c := &call{session: &session{server: s, phone: s.phone, task: task}}
	if holder, _ := s.queue.state(); holder != nil {
		report("Waiting for the task that has the phone.")
	}
	if _, err := s.queue.acquire(ctx, c.session); err != nil {
		return shortcuts.Recording{}, err
	}
	defer s.queue.release(c.session)
	st, err := s.phoneStatus(ctx)
	if err != nil {
		return shortcuts.Recording{}, err
	}
	if st.Locked {
		return shortcuts.Recording{}, notice.Fail(notice.RecordLocked)
	}
	system, _ := s.phone.System(ctx) // without it, an icon is tapped like any button
	return s.opts.Shortcuts.Record(ctx, name, shortcuts.Scene{
		Watch: s.phone.Touches, Mark: mark, Launchers: system.Launchers, Report: report,
		Look: func(ctx context.Context) (*screen.Listing, error) {
			now, err := c.read(ctx)
			// The system's own window holds the lock screen.
			if err != nil || now.offLimits() != nil || now.app() == systemUI {
				return nil, err
			}
			return now.Listing, nil
		},
	})
}
