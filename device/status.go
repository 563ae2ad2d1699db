package device

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

const (
	// abilitiesLast is how long tools/list trusts what the phone last said of itself.
	abilitiesLast = 30 * time.Second
	// firstStatusWait bounds the one tools/list that waits for the phone.
	firstStatusWait = time.Second
	// stopLasts is how long an outside client must keep quiet after an emergency stop.
	stopLasts = time.Minute
)

// A Status is the state of the phone and of its server. It is also the answer
// of android.get_status.
type Status struct {
	Connected bool `json:"connected"`
	// Problem says why the phone cannot be reached, and what to do.
	Problem string `json:"problem,omitempty"`
	// Way is "adb", "termux" or "upstream".
	Way     string `json:"way"`
	Model   string `json:"model,omitempty"`
	Android string `json:"android,omitempty"`

	// These are nil where the way in cannot tell.
	BatteryPercent *int  `json:"battery_percent,omitempty"`
	Charging       *bool `json:"charging,omitempty"`
	ScreenOn       *bool `json:"screen_on,omitempty"`
	Locked         *bool `json:"locked,omitempty"`

	InCall bool `json:"in_call,omitempty"`
	// PINLock reports a lock screen that wants a PIN, pattern or password.
	PINLock bool `json:"pin_lock,omitempty"`
	// Unlock is the state of device.unlockPin: "" if unset, "ready" or "disabled".
	Unlock string `json:"auto_unlock,omitempty"`

	// Permissions gives "allow", "ask" or "deny" for "perceive" and "act".
	Permissions map[string]string `json:"permissions"`
	Tools       []string          `json:"tools"`
	// Missing says why each tool or ability that is absent is so.
	Missing map[string]string `json:"missing,omitempty"`

	// Task is the id of the task that holds the phone, or "".
	Task   string `json:"current_task_id"`
	Queued int    `json:"queued_tasks,omitempty"`
}

// Status asks the phone how it is. It never waits for a task.
func (s *Server) Status(ctx context.Context) Status {
	p, err := s.phoneStatus(ctx)
	st := Status{
		Connected: err == nil, Way: string(p.Way), Model: p.Model, Android: p.Android, InCall: p.InCall, PINLock: p.Secure,
		Permissions: map[string]string{string(tierPerceive): s.policy(tierPerceive), string(tierAct): s.policy(tierAct)},
		Missing:     map[string]string{},
	}
	if p.Battery != nil {
		st.BatteryPercent, st.Charging = &p.Battery.Percent, &p.Battery.Charging
	}
	if err != nil {
		st.Problem, p.Missing = err.Error(), withoutPhone()
	} else if _, blind := p.Missing[phone.CanLock]; !blind {
		st.ScreenOn, st.Locked = &p.ScreenOn, &p.Locked
	}
	for _, t := range s.tools() {
		if why := s.whyNot(t, p.Missing); why == "" {
			st.Tools = append(st.Tools, t.name)
		} else if st.Connected {
			st.Missing[t.name] = why
		}
	}
	if why, lacks := p.Missing[phone.CanUnicode]; lacks {
		st.Missing["typing non-ASCII text"] = why
	}
	if why, lacks := p.Missing[phone.CanStayAwake]; lacks {
		st.Missing["a longer screen timeout"] = why
	}
	if s.opts.Config.UnlockPIN != "" {
		st.Unlock = "ready"
		if barred, err := s.opts.Store.Phone(store.DefaultPhone).PINBarred(ctx); barred || err != nil {
			st.Unlock = "disabled"
		}
	}
	if holder, waiting := s.queue.state(); holder != nil {
		st.Task, st.Queued = holder.task.ID, waiting
	}
	return st
}

// NeedsPIN reports whether a scheduled run would find a lock that it cannot open.
func (st Status) NeedsPIN() bool { return st.PINLock && st.Unlock != "ready" }

// Screenshot returns the screen as a JPEG, for an owner who asks to see it. It
// passes no gate, waits for no task and does not wake the phone.
func (s *Server) Screenshot(ctx context.Context) ([]byte, error) {
	img, err := s.phone.Screenshot(ctx)
	if err != nil {
		return nil, err
	}
	pic, err := newPicture(img, defaultWidth)
	if err != nil {
		return nil, err
	}
	return pic.jpeg, nil
}

// EmergencyStop ends every open turn, run and outside task that could reach the
// phone, with the calls that they are blocked in. It returns how many there were.
func (s *Server) EmergencyStop(ctx context.Context) int { return s.stopAll(ctx, nil) }

// stopAll is an emergency stop by a caller, which is nil for the owner.
func (s *Server) stopAll(ctx context.Context, by *view) int {
	for _, ss := range s.running() {
		if ss.task.Outside() && ss.view != by && ss.task.Err() == nil {
			ss.view.stoppedAt.Store(new(time.Now()))
		}
	}
	return s.opts.Guard.StopPhoneTasks(ctx)
}

var errStillStopped = errors.New("refused: an emergency stop ended your task. Tell the user, and do not go on unless they ask. " +
	"The phone is closed to you until you have left it alone for a minute")

// stillStopped reports whether an outside client has kept calling since an
// emergency stop. Each such call would otherwise begin a new task.
func (v *view) stillStopped() bool {
	at := v.stoppedAt.Load()
	if at == nil || time.Since(*at) >= stopLasts {
		return false
	}
	v.stoppedAt.Store(new(time.Now()))
	return true
}

// abilities is what the phone last said that it lacks.
type abilities struct {
	missing map[phone.Capability]string // nil until a phone has answered
	asked   time.Time
}

func (s *Server) phoneStatus(ctx context.Context) (phone.Status, error) {
	st, err := s.phone.Status(ctx)
	if err == nil {
		s.mu.Lock()
		s.known = abilities{st.Missing, time.Now()}
		if st.Missing == nil {
			s.known.missing = map[phone.Capability]string{}
		}
		s.mu.Unlock()
	}
	return st, err
}

// lacking returns what the phone cannot do. Every turn lists the tools, so only
// the first call waits for the phone; later ones use what is known and refresh it.
func (s *Server) lacking(serving context.Context) map[phone.Capability]string {
	refreshed := make(chan struct{})
	s.mu.Lock()
	first := s.known.asked.IsZero()
	if time.Since(s.known.asked) > abilitiesLast && serving.Err() == nil {
		s.known.asked = time.Now()
		s.work.Go(func() {
			defer close(refreshed)
			_, _ = s.phoneStatus(serving) // a call to the phone will report what is wrong
		})
	}
	s.mu.Unlock()
	if first {
		select {
		case <-refreshed:
		case <-time.After(firstStatusWait):
		case <-serving.Done():
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known.missing == nil {
		return withoutPhone()
	}
	return s.known.missing
}

// withoutPhone leaves the basic tools, which say what to plug in.
func withoutPhone() map[phone.Capability]string {
	missing := map[phone.Capability]string{}
	for _, c := range []phone.Capability{
		phone.CanStop, phone.CanInstall, phone.CanStart, phone.CanFiles, phone.CanNotifications,
		phone.CanLog, phone.CanCamera, phone.CanSensors, phone.CanLocation,
	} {
		missing[c] = "no phone is connected"
	}
	return missing
}

func (s *Server) offered(missing map[phone.Capability]string) []tool {
	return slices.DeleteFunc(s.tools(), func(t tool) bool { return s.whyNot(t, missing) != "" })
}

// whyNot says why t is not offered, or is empty if it is.
func (s *Server) whyNot(t tool, missing map[phone.Capability]string) string {
	if s.policy(t.tier) == deny {
		return "device.approvals." + string(t.tier) + " is deny"
	}
	if why, lacks := missing[t.needs]; lacks {
		return cmp.Or(why, phone.ErrUnsupported.Error())
	}
	return ""
}

func getStatus(ctx context.Context, c *call) (*outcome, error) {
	st := c.server.Status(ctx)
	if !st.Connected && c.task.Unattended() {
		return nil, c.unavailable(notice.PhoneAway(st.Problem))
	}
	data, err := json.Marshal(st)
	return &outcome{text: string(data)}, err
}

func currentActivity(ctx context.Context, c *call) (*outcome, error) {
	front, err := c.phone.Foreground(ctx)
	return say("package: %s\nactivity: %s", front.Package, cmp.Or(front.Name, "unknown")), err
}

func listApps(ctx context.Context, c *call) (*outcome, error) {
	packages, err := c.phone.Packages(ctx)
	lines := []string{fmt.Sprintf("%d apps:", len(packages))}
	for _, pkg := range packages {
		if name, _ := phone.AppName(pkg); name != pkg {
			pkg += " (" + name + ")"
		}
		lines = append(lines, pkg)
	}
	return &outcome{text: strings.Join(lines, "\n")}, err
}

func lastResult(_ context.Context, c *call) (*outcome, error) {
	if last := c.view.lastCall.Load(); last != nil {
		return &outcome{text: *last}, nil
	}
	return say("No call has been made yet."), nil
}

func checkFile(ctx context.Context, c *call, args struct{ Path string }) (*outcome, error) {
	if !strings.HasPrefix(args.Path, "/") {
		return nil, fmt.Errorf("path: want an absolute path such as /sdcard/Download/a.pdf, not %.80q", args.Path)
	}
	exists, err := c.phone.FileExists(ctx, args.Path)
	return say("exists: %t", exists), err
}

func emergencyStop(ctx context.Context, c *call) (*outcome, error) {
	return say("Stopped %d phone task(s).", c.server.stopAll(ctx, c.view)), nil
}
