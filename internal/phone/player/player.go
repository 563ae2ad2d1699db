// Package player replays a shortcut: it waits for each step's screen, finds the
// step's target there, and has the device server act on it.
package player

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/gate"
	"github.com/hermesgateway/hermes-gateway/internal/phone/phonetools"
	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
	"github.com/hermesgateway/hermes-gateway/internal/steps"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// A Phone is one task's way to its phone. The screens in a Result have not passed the gate yet; all others have.
type Phone interface {
	// CheckPolicy refuses a tier that the config denies.
	CheckPolicy(phonetools.Tier) error
	// Hold waits for the task's turn at the phone.
	Hold(ctx context.Context) error
	Status(ctx context.Context) (phone.Status, error)
	Version(ctx context.Context, app string) (string, error)
	Look(ctx context.Context) (*gate.Screen, error)
	// Permit takes a screen through the gate, and returns the one that is in front afterwards.
	Permit(ctx context.Context, now *gate.Screen) (*gate.Screen, error)
	// ComeBack reads old's app again, after a question that may have been answered on the phone.
	ComeBack(ctx context.Context, old *gate.Screen) (*gate.Screen, error)
	// Make takes a move through the gate, the journal and the audit. The Result is set even with an error.
	Make(ctx context.Context, m Move) (Result, error)
	// App is the one that the task last worked in.
	App() string
	// Mask hides the secrets that the task has typed.
	Mask(text string) string
}

// A Move is one call of a tool: a step, or something that only finds the way to one.
type Move struct {
	Tool    string
	Args    json.RawMessage
	On      *gate.Screen    // nil if it needs no particular screen
	Target  *screen.Element // of a tap
	Already bool            // Target is a switch that needs no tap
	Planned *access.Op      // its row in the journal, if it has one
}

// A Result is what came of a move.
type Result struct {
	Call
	Acted bool // the planned operation succeeded, whatever failed afterwards
}

// A Stage is what a replay works with.
type Stage struct {
	Phone   Phone
	Task    *access.Task
	Trace   *Trace
	Library *shortcuts.Library
}

// A Run is how a replay went. The caller words Err, if any, as Report.Why.
type Run struct {
	Report  shortcuts.Report
	Err     error
	Now     *gate.Screen // the last screen, or nil
	Aliases []shortcuts.Alias
}

// A player is one replay of a shortcut.
type player struct {
	Stage
	shortcut *shortcuts.Shortcut
	scope    *steps.Scope
	plan     map[int]access.Op // by step
	report   shortcuts.Report

	// now is the latest screen. Each step starts from the one that the step before led to.
	now *gate.Screen
	// left is the page that the last action was taken on, which may linger.
	left    shortcuts.Screen
	opened  string // the app that the last step opened
	aliases []shortcuts.Alias
	skipped []stop // the optional taps whose screens have not come up

	// witness awaits the proof of the last step, in the app witnessed. quoted is the app of the last of Report.Seen.
	witness           *shortcuts.Witness
	witnessed, quoted string
	// unseen marks the apps in which the last tap left the screen as it was.
	unseen map[string]bool
}

// ToolOf returns the tool whose tier and journal entry a step has.
func ToolOf(stepTool string) phonetools.Tool {
	switch stepTool {
	case shortcuts.ToolRead:
		stepTool = shortcuts.ToolLook
	case shortcuts.ToolClick:
		stepTool = shortcuts.ToolTap
	}
	t, _ := phonetools.Find(stepTool) // The library takes no file with an unknown tool.
	return t
}

// Play replays a shortcut with the arguments in scope.
func Play(ctx context.Context, stage Stage, sc *shortcuts.Shortcut, scope *steps.Scope) Run {
	p := &player{Stage: stage, shortcut: sc, scope: scope, plan: map[int]access.Op{}, unseen: map[string]bool{}}
	next, err := p.play(ctx)
	p.report.Ending = p.ending(err)
	p.report.Unseen = slices.Contains(slices.Collect(maps.Values(p.unseen)), true)
	for _, step := range sc.Steps[next:] {
		if !step.Extra.Optional {
			p.report.Left = append(p.report.Left, p.describe(step))
		}
	}
	if on, ok := errors.AsType[*gate.ScreenError](err); ok {
		p.now = on.Now
	}
	return Run{p.report, err, p.now, p.aliases}
}

// A lostError is a screen on which the replay cannot go on.
type lostError struct{ error }

func lost(format string, args ...any) error { return lostError{fmt.Errorf(format, args...)} }

// An unmetError is a precondition that does not hold.
type unmetError struct{ error }

// play returns the index of the first step that it has not taken.
func (p *player) play(ctx context.Context) (next int, err error) {
	if err := cmp.Or(p.checkRequires(ctx), p.checkPolicies()); err != nil {
		return 0, err
	}
	if err := p.journalPlan(ctx); err != nil {
		return 0, err
	}
	for i := range p.shortcut.Steps {
		ran := len(p.report.Ran)
		result, err := p.take(ctx, i)
		if err != nil {
			return i + len(p.report.Ran) - ran, err
		}
		p.scope.Record(result)
	}
	if err := p.prove(ctx); err != nil {
		return len(p.shortcut.Steps), err
	}
	header := p.shortcut.Header
	if ends := header.Ends; ends != (shortcuts.Screen{}) {
		if _, err := p.arrive(ctx, p.filled(ends)); err != nil {
			return len(p.shortcut.Steps), err
		}
	}
	p.report.Reply, p.report.Ask = p.scope.Text(header.Reply), p.scope.Text(header.Ask)
	if p.now != nil && (header.Ask != "" || header.Ends == shortcuts.Screen{}) {
		_, err = p.arrive(ctx, shortcuts.Screen{}) // The model must not be given a page that is still loading.
	}
	if p.now != nil && err == nil {
		p.report.Showing = shortcuts.Title(p.now.Listing)
	}
	return len(p.shortcut.Steps), err
}

func (p *player) checkPolicies() (err error) {
	for _, step := range p.shortcut.Steps {
		err = cmp.Or(err, p.Phone.CheckPolicy(ToolOf(step.Tool).Tier))
	}
	return err
}

func (p *player) checkRequires(ctx context.Context) error {
	needs := p.shortcut.Header.Requires
	for _, app := range needs.Apps {
		if _, err := p.Phone.Version(ctx, app); errors.Is(err, phone.ErrNoApp) {
			return unmetError{fmt.Errorf("it needs the app %s, which is not installed", app)}
		}
	}
	if needs.Battery == 0 && !needs.Charging {
		return nil
	}
	switch st, err := p.Phone.Status(ctx); {
	case err != nil:
		return err
	case st.Battery == nil:
		return unmetError{errors.New("it depends on the battery, which this phone does not report")}
	case st.Battery.Percent < needs.Battery:
		return unmetError{fmt.Errorf("it needs %d%% of battery, and there is %d%%", needs.Battery, st.Battery.Percent)}
	case needs.Charging && !st.Battery.Charging:
		return unmetError{errors.New("it needs the phone to be charging")}
	}
	return nil
}

// journalPlan writes down the actions ahead, so that a crash can tell which were skipped.
func (p *player) journalPlan(ctx context.Context) error {
	var ops []access.Op
	var at []int
	for i, step := range p.shortcut.Steps {
		t := ToolOf(step.Tool)
		if t.ReadOnly {
			continue
		}
		p.plan[i] = access.Op{Tool: t.Name, Summary: p.describe(step)}
		if !step.Extra.Optional {
			ops, at = append(ops, p.plan[i]), append(at, i)
		}
	}
	if len(ops) == 0 {
		return nil
	}
	if err := p.Phone.Hold(ctx); err != nil {
		return err
	}
	ops, err := p.Task.Plan(ctx, ops...)
	for i, op := range ops {
		p.plan[at[i]] = op
	}
	return err
}

func (p *player) describe(step shortcuts.Step) string {
	if filled, err := step.Fill(p.scope); err == nil {
		step = filled
	}
	return p.Phone.Mask(shortcuts.Describe(step))
}

func (p *player) ending(err error) shortcuts.Ending {
	_, unmet := errors.AsType[unmetError](err)
	_, isLost := errors.AsType[lostError](err)
	_, onScreen := errors.AsType[*gate.ScreenError](err)
	unknown := slices.ContainsFunc(p.Task.Ops(), func(op store.Op) bool { return op.State == store.OpUnknown })
	switch {
	case err == nil:
		return shortcuts.Done
	case errors.Is(err, access.ErrDenied):
		return shortcuts.Denied
	case unmet, unknown, errors.Is(err, phone.ErrLocked), phone.IsAway(err), p.Task.Context().Err() != nil:
		return shortcuts.Failed
	case (isLost || onScreen) && !errors.Is(err, access.ErrNotGranted):
		return shortcuts.Lost
	}
	return shortcuts.Blocked
}
