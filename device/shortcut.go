package device

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
	"github.com/hermesgateway/hermes-gateway/internal/steps"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// shortcutTools offers each sound file of the library as a tool.
func (s *Server) shortcutTools() (tools []tool) {
	if s.opts.Shortcuts == nil {
		return nil
	}
	for _, sc := range s.opts.Shortcuts.All() {
		t := tool{name: sc.Tool(), about: fmt.Sprintf("Replay the shortcut %s. %.200s", sc.Name, sc.Header.Description), tier: tierStatus}
		for _, step := range sc.Steps {
			if tier := s.stepTool(step).tier; tier == tierAct || t.tier == tierStatus {
				t.tier = tier
			}
		}
		for _, p := range sc.Params {
			required := p.Default == nil && (p.Required == nil || *p.Required)
			t.params = append(t.params, param{name: p.Name, Type: cmp.Or(p.Type, "string"), About: p.Description, required: required})
		}
		t.run = func(ctx context.Context, c *call) (*outcome, error) { return replay(ctx, c, sc) }
		tools = append(tools, t)
	}
	return tools
}

// stepTool is the tool whose tier and journal entry a step has.
func (s *Server) stepTool(step shortcuts.Step) tool {
	name := step.Tool
	switch name {
	case shortcuts.ToolRead:
		name = shortcuts.ToolLook
	case shortcuts.ToolClick:
		name = shortcuts.ToolTap
	}
	return s.builtin[slices.IndexFunc(s.builtin, func(t tool) bool { return t.name == name })]
}

// takePlanned gives an operation the journal row that a replay planned for it.
func (c *call) takePlanned(op access.Op) access.Op {
	if c.planned == nil || c.planned.Tool != op.Tool || strings.HasSuffix(op.Summary, " to back out") {
		return op
	}
	planned := *c.planned
	planned.Summary, c.planned = op.Summary, nil
	return planned
}

// A player is one replay of a shortcut.
type player struct {
	*call
	shortcut *shortcuts.Shortcut
	scope    *steps.Scope
	plan     map[int]access.Op // by step
	report   shortcuts.Report

	// now is the latest screen. Each step starts from the one that the step before led to.
	now *snapshot
	// left is the page that the last action was taken on, which may linger.
	left    shortcuts.Screen
	opened  string // the app that the last step opened
	aliases []shortcuts.Alias
}

// A lostError is a screen on which the replay cannot go on.
type lostError struct{ error }

func lost(format string, args ...any) error { return lostError{fmt.Errorf(format, args...)} }

// An unmetError is a precondition that does not hold.
type unmetError struct{ error }

func replay(ctx context.Context, c *call, sc *shortcuts.Shortcut) (*outcome, error) {
	if len(sc.Params) > 0 {
		c.audited = masked // they are typed, and each step's own row shows what is harmless
	}
	scope, err := sc.Params.Bind(c.args, steps.Shortcut)
	if err != nil {
		return nil, err
	}
	p := &player{call: c, shortcut: sc, scope: scope, plan: map[int]access.Op{}}
	next, err := p.play(ctx)
	p.report.Ending = shortcuts.Done
	if err != nil {
		p.report.Ending, p.report.Why = p.ending(err), c.mask(c.failure(ctx, err).text)
		for _, step := range sc.Steps[next:] {
			if !step.Extra.Optional {
				p.report.Left = append(p.report.Left, p.describe(step))
			}
		}
		if on, ok := errors.AsType[*screenError](err); ok {
			p.now = on.now
		}
	}
	if ending := p.report.Ending; ending == shortcuts.Done || ending == shortcuts.Lost {
		if err := c.server.opts.Shortcuts.Played(ctx, sc, err == nil, c.server.Trace(ctx, c.task), p.aliases); err != nil {
			c.server.opts.Log.Warn("count a replay", "shortcut", sc.Name, "err", err)
		}
	}
	return p.outcome()
}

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
	header := p.shortcut.Header
	if ends := header.Ends; ends != (shortcuts.Screen{}) {
		ends.Title = p.scope.Text(ends.Title)
		if _, err := p.arrive(ctx, ends); err != nil {
			return len(p.shortcut.Steps), err
		}
	}
	p.report.Reply, p.report.Ask = p.scope.Text(header.Reply), p.scope.Text(header.Ask)
	if p.now != nil && (header.Ask != "" || header.Ends == shortcuts.Screen{}) {
		_, err = p.arrive(ctx, shortcuts.Screen{}) // nobody can judge by a spinner
	}
	if p.now != nil && err == nil {
		p.report.Showing = shortcuts.Title(p.now.Listing)
	}
	return len(p.shortcut.Steps), err
}

func (p *player) checkPolicies() (err error) {
	for _, step := range p.shortcut.Steps {
		err = cmp.Or(err, p.server.checkPolicy(p.server.stepTool(step).tier))
	}
	return err
}

func (p *player) checkRequires(ctx context.Context) error {
	needs := p.shortcut.Header.Requires
	for _, app := range needs.Apps {
		if _, err := p.phone.Version(ctx, app); errors.Is(err, phone.ErrNoApp) {
			return unmetError{fmt.Errorf("it needs the app %s, which is not installed", app)}
		}
	}
	if needs.Battery == 0 && !needs.Charging {
		return nil
	}
	switch st, err := p.server.phoneStatus(ctx); {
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
		t := p.server.stepTool(step)
		if t.describe().Annotations.ReadOnlyHint {
			continue
		}
		if p.plan[i] = (access.Op{Tool: t.name, Summary: p.describe(step)}); !step.Extra.Optional {
			ops, at = append(ops, p.plan[i]), append(at, i)
		}
	}
	if len(ops) == 0 {
		return nil
	}
	if err := p.hold(ctx); err != nil {
		return err
	}
	ops, err := p.task.Plan(ctx, ops...)
	for i, op := range ops {
		p.plan[at[i]] = op
	}
	return err
}

func (p *player) describe(step shortcuts.Step) string {
	if filled, err := step.Fill(p.scope); err == nil {
		step = filled
	}
	return p.mask(shortcuts.Describe(step))
}

func (p *player) ending(err error) shortcuts.Ending {
	_, unmet := errors.AsType[unmetError](err)
	_, isLost := errors.AsType[lostError](err)
	_, onScreen := errors.AsType[*screenError](err)
	unknown := slices.ContainsFunc(p.task.Ops(), func(op store.Op) bool { return op.State == store.OpUnknown })
	_, locked := errors.AsType[lockedError](err)
	switch {
	case errors.Is(err, access.ErrDenied):
		return shortcuts.Denied
	case unmet, unknown, locked, phone.IsAway(err), p.task.Context().Err() != nil:
		return shortcuts.Failed
	case (isLost || onScreen) && !errors.Is(err, access.ErrNotGranted):
		return shortcuts.Lost
	}
	return shortcuts.Blocked
}

func (p *player) outcome() (*outcome, error) {
	r := p.report
	lines := []string{"The shortcut " + p.shortcut.Name + " ran to its end."}
	if r.Ending != shortcuts.Done {
		lines[0] = "The shortcut " + p.shortcut.Name + " stopped: " + r.Why
	}
	out := &outcome{summary: lines[0], failed: r.Ending != shortcuts.Done}
	if len(r.Ran) > 0 {
		lines = append(lines, "Steps done, which must not be repeated: "+strings.Join(r.Ran, "; "))
	}
	if len(r.Left) > 0 {
		lines = append(lines, "Steps left: "+strings.Join(r.Left, "; "))
	}
	for _, v := range r.Values {
		lines = append(lines, notice.ShortcutValue(v.Label, v.Text, v.Known).EN)
	}
	out.text = strings.TrimSpace(strings.Join(slices.Concat(lines, r.Results, []string{r.Reply}), "\n"))
	if r.Ending != shortcuts.Denied && r.Ending != shortcuts.Failed {
		out.after = p.now
	}
	var err error
	out.structured, err = json.Marshal(r)
	return out, err
}
