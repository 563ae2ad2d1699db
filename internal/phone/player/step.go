package player

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/gate"
	"github.com/hermesgateway/hermes-gateway/internal/phone/phonetools"
	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// take plays one step, and returns its result for the steps after it.
func (p *player) take(ctx context.Context, i int) (string, error) {
	step, err := p.shortcut.Steps[i].Fill(p.scope)
	if err := cmp.Or(err, p.Task.Err()); err != nil {
		return "", err
	}
	if shortcuts.AwaitsProof(step) {
		if err := p.prove(ctx); err != nil {
			return "", err
		}
	}
	args := shortcuts.ArgsOf(step)
	m := Move{Tool: ToolOf(step.Tool).Name, Args: step.Args}
	if op, acts := p.plan[i]; acts {
		m.Planned = &op
	}
	if !shortcuts.OnScreen(step) {
		return p.takeAnywhere(ctx, m, step, args)
	}
	if due, err := p.arriveFor(ctx, i); err != nil || !due {
		return "", err
	}
	switch step.Tool {
	case shortcuts.ToolRead:
		return p.readValue(ctx, step, args.Reading())
	case shortcuts.ToolClick:
		step.Extra.Target.Label = args.Text
		fallthrough
	case shortcuts.ToolTap:
		return p.tap(ctx, m, step)
	case shortcuts.ToolType:
		return args.Text, p.typeText(ctx, m, step, args)
	}
	m.On = p.now
	r, err := p.makeMove(ctx, m, &step)
	return r.Result, err
}

// makeMove makes a move, and notes it in the report and the trace. step is nil for one that only finds the way.
func (p *player) makeMove(ctx context.Context, m Move, step *shortcuts.Step) (Result, error) {
	p.testify()
	r, err := p.Phone.Make(ctx, m)
	if step != nil && (r.Acted || !r.Failed) {
		p.report.Ran = append(p.report.Ran, p.Phone.Mask(shortcuts.Describe(*step)))
		p.watch(m, *step)
	}
	if err == nil && ToolOf(m.Tool).Tier == phonetools.Act && !m.Already {
		p.left, p.now, p.opened = shortcuts.Screen{}, nil, ""
		if r.Before != nil {
			p.left = shortcuts.Identify(r.Before.Listing)
		}
	}
	if err == nil && r.After != nil {
		err = p.see(ctx, r.After)
	}
	r.After, r.Already = p.now, m.Already
	p.Trace.Add(r.Call)
	if err == nil && r.Failed {
		err = lost("%s", r.Result)
	}
	return r, err
}

// detour makes a move that no step names.
func (p *player) detour(ctx context.Context, m Move, args shortcuts.Args) error {
	m.Args = args.JSON()
	_, err := p.makeMove(ctx, m, nil)
	return err
}

// takeAnywhere plays a step that needs no particular screen, as its own tool would.
func (p *player) takeAnywhere(ctx context.Context, m Move, s shortcuts.Step, args shortcuts.Args) (string, error) {
	tier := ToolOf(m.Tool).Tier
	r, err := p.makeMove(ctx, m, &s)
	if old := p.now; err == nil && old != nil && tier == phonetools.Perceive && s.Tool != shortcuts.ToolLook {
		// The step may have waited for an answer, so the next must not trust the screen from before it.
		p.now, err = p.Phone.ComeBack(ctx, old)
	}
	switch {
	case err != nil:
		return "", err
	case s.Tool == shortcuts.ToolOpen:
		p.opened = p.Phone.App()
	case s.Tool == shortcuts.ToolStatus && args.Field != "":
		return p.statusField(r.Result, args.Field)
	case tier != phonetools.Act && s.Tool != shortcuts.ToolLook:
		p.report.Results = append(p.report.Results, r.Result)
	}
	return r.Result, nil
}

func (p *player) statusField(status, field string) (string, error) {
	var st struct{ Problem string }
	var fields map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal([]byte(status), &st), json.Unmarshal([]byte(status), &fields)); err != nil {
		return "", err
	}
	if fields[field] == nil {
		p.report.Ran = p.report.Ran[:len(p.report.Ran)-1]
		return "", unmetError{errors.New(cmp.Or(st.Problem, "the phone does not report its "+field))}
	}
	value := strings.Trim(string(fields[field]), `"`)
	p.report.Values = append(p.report.Values, shortcuts.Value{Label: field, Text: value, Known: true})
	return value, nil
}

func (p *player) readValue(ctx context.Context, s shortcuts.Step, r shortcuts.Reading) (string, error) {
	// What shows beside a spinner may be the last visit's.
	loaded, err := p.wait(ctx, func() (bool, error) { return s.Extra.Quiet || !shortcuts.Loading(p.now.Listing), nil })
	if err != nil {
		return "", err
	}
	if !loaded {
		return "", lost("the page is still loading")
	}
	var value shortcuts.Value
	err = p.seek(ctx, s, func() (err error) {
		value, err = r.Read(p.now.Listing)
		return err
	})
	if err == nil {
		p.report.Ran, p.report.Values = append(p.report.Ran, shortcuts.Describe(s)), append(p.report.Values, value)
		p.opened = ""
	}
	return value.Text, err
}

func (p *player) find(ctx context.Context, s shortcuts.Step) (e *screen.Element, err error) {
	err = p.seek(ctx, s, func() (err error) {
		e, err = s.Extra.Target.Find(p.now.Listing)
		if err == nil && isUnderBar(p.now.Listing, e) {
			return shortcuts.ErrAbsent
		}
		return err
	})
	return e, err
}

// isUnderBar reports whether e has scrolled under a control that stays in place, so that a scroll would free it.
func isUnderBar(l *screen.Listing, e *screen.Element) bool {
	list, top := l.MainList(), l.At(l.Aim(e))
	return list != nil && e.Inside(list) && top != nil && !top.Inside(list) && !top.Panel && top.Role != screen.Text
}

func (p *player) tap(ctx context.Context, m Move, s shortcuts.Step) (string, error) {
	e, err := p.find(ctx, s)
	if err != nil {
		return "", err
	}
	before, want := p.now, s.Extra.Want
	on := want == "on" || want == "true"
	switch {
	case want != "" && !on && want != "off" && want != "false":
		return "", fmt.Errorf("want: %.20q is neither on nor off", want)
	case want != "" && e.Toggle == nil:
		return "", lost("%s is not a switch", s.Extra.Target)
	}
	if gate.Risky(before.Listing, e) || shortcuts.ArgsOf(s).Effect.Acts() {
		p.report.Confirmed = true
	}
	m.On, m.Target, m.Already = before, e, want != "" && e.On() == on
	_, err = p.makeMove(ctx, m, &s)
	if !s.Extra.Optional {
		p.unseen[before.App()] = err == nil && s.Extra.Quiet && s.Extra.Proof.Wordless && p.now != nil && p.now.Same(before)
	}
	switch {
	case err != nil:
		return "", err
	case want != "":
		return want, p.confirmSwitch(ctx, s, before, on)
	case s.Extra.Quiet || e.Role == screen.Field:
		return e.Label(), nil
	}
	changed, err := p.wait(ctx, func() (bool, error) { return !p.now.Same(before), nil })
	if err == nil && !changed {
		err = lost("the tap on %s changed nothing on the screen", s.Extra.Target)
	}
	return e.Label(), err
}

// confirmSwitch reports a switch's state only once the screen shows it.
func (p *player) confirmSwitch(ctx context.Context, s shortcuts.Step, before *gate.Screen, on bool) error {
	asks := false
	set, err := p.wait(ctx, func() (bool, error) {
		// Some switches ask first. The next step, or the end, says whether that is expected.
		asks = !shortcuts.Loading(p.now.Listing) && !shortcuts.SamePage(before.Listing, p.now.Listing)
		if asks {
			return true, nil
		}
		e, _ := s.Extra.Target.Find(p.now.Listing)
		return e != nil && e.On() == on, nil
	})
	switch {
	case err != nil:
		return err
	case !set, asks && s.Line == p.shortcut.Steps[len(p.shortcut.Steps)-1].Line:
		return lost("%s was tapped, but is not seen to be %s", s.Extra.Target, s.Extra.Want)
	case !asks:
		p.report.Values = append(p.report.Values, shortcuts.SwitchValue(s.Extra.Target.Label, on))
	}
	return nil
}

func (p *player) typeText(ctx context.Context, m Move, s shortcuts.Step, args shortcuts.Args) error {
	if err := phonetools.CheckTyped(args.Text, args.Clear); err != nil {
		return err
	}
	if s.Extra.Target != (shortcuts.Selector{}) {
		e, err := p.find(ctx, s)
		if err == nil && e.Node.Editable && !e.Node.Focused {
			err = p.detour(ctx, Move{Tool: shortcuts.ToolTap, On: p.now, Target: e}, shortcuts.Args{})
			if err == nil {
				e, err = p.find(ctx, s)
			}
		}
		if err != nil {
			return err
		}
		if e.Node != p.now.Tree.Focused() {
			return lost("%s does not have the focus", s.Extra.Target)
		}
	}
	// Typing that no dump shows needs a page that was learned, and not merely named.
	unseen := s.Extra.Screen.Marks != shortcuts.Marks{} && shortcuts.EditsInWeb(p.now.Listing)
	if p.now.Tree.Focused() == nil && !unseen {
		return lost("no text field has the focus")
	}
	m.On = p.now
	_, err := p.makeMove(ctx, m, &s)
	return err
}
