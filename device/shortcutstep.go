package device

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// alreadySo is the result of a switch step that had nothing to do.
const alreadySo = "It was so already."

// take plays one step, and returns its result for the steps after it.
func (p *player) take(ctx context.Context, i int) (string, error) {
	step, err := p.shortcut.Steps[i].Fill(p.scope)
	if err = cmp.Or(err, p.task.Err()); err != nil {
		return "", err
	}
	args := shortcuts.ArgsOf(step)
	c := &call{session: p.session, tool: p.server.stepTool(step), args: step.Args}
	if op, acts := p.plan[i]; acts {
		c.planned = &op
	}
	if !shortcuts.OnScreen(step) {
		return p.delegate(ctx, c, step, args)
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
		return p.tap(ctx, c, step, args.Long)
	case shortcuts.ToolType:
		return args.Text, p.typeText(ctx, c, step, args)
	}
	a := c.pressing(args.Key)
	if step.Tool == shortcuts.ToolScroll {
		a = c.scrolling(p.now, nil, cmp.Or(args.Direction, "down"))
	}
	return a.done, p.do(ctx, c, &step, func() (*outcome, error) { return c.act(ctx, p.now, a) })
}

// do runs a handler as a call of its own, with its row in the audit and its
// place in the trace. step is nil for a move that only finds the way.
func (p *player) do(ctx context.Context, c *call, s *shortcuts.Step, run func() (*outcome, error)) error {
	planned := c.planned != nil
	out, err := run()
	ops := p.task.Ops()
	acted := planned && c.planned == nil && len(ops) > 0 && ops[len(ops)-1].State == store.OpSucceeded
	switch {
	case err == nil:
	case acted && errors.Is(err, phone.ErrDump): // the next step looks again
		out, err = say("Done."), nil
	default:
		out = &outcome{text: err.Error(), failed: true}
	}
	if s != nil && (acted || !out.failed) {
		p.report.Ran = append(p.report.Ran, p.mask(shortcuts.Describe(*s)))
	}
	summary := cmp.Or(out.summary, out.text)
	if out.failed {
		summary = "error: " + summary
	}
	p.task.Audit(ctx, c.tool.name, p.mask(cmp.Or(c.audited, "in "+p.tool.name)), p.mask(summary))
	if err == nil && c.tool.tier == tierAct && out.text != alreadySo {
		p.left, p.now, p.opened = shortcuts.Screen{}, nil, ""
		if c.before != nil {
			p.left = shortcuts.Identify(c.before.Listing)
		}
	}
	if err == nil && out.after != nil {
		err = p.see(ctx, out.after)
	}
	p.record(step{tool: c.tool.name, args: c.args, before: c.before, target: c.target, after: p.now, result: out.text, failed: out.failed})
	if err == nil && out.failed {
		return lost("%s", out.text)
	}
	return err
}

// delegate plays a step that needs no particular screen, as its own tool would.
func (p *player) delegate(ctx context.Context, c *call, s shortcuts.Step, args shortcuts.Args) (result string, err error) {
	if c.args, err = c.tool.checkArgs(s.Args); err != nil {
		return "", err
	}
	err = p.do(ctx, c, &s, func() (*outcome, error) {
		out, err := c.tool.run(ctx, c)
		if err == nil {
			result = out.text
		}
		return out, err
	})
	if old := p.now; err == nil && old != nil && c.tool.tier == tierPerceive && s.Tool != shortcuts.ToolLook {
		// The step may have waited for an answer, so the next must not trust the screen from before it.
		p.now, err = p.comeBack(ctx, old)
	}
	switch {
	case err != nil:
		return "", err
	case s.Tool == shortcuts.ToolOpen:
		p.opened = p.app
	case s.Tool == shortcuts.ToolStatus && args.Field != "":
		return p.statusField(result, args.Field)
	case c.tool.tier != tierAct && s.Tool != shortcuts.ToolLook:
		p.report.Results = append(p.report.Results, result)
	}
	return result, nil
}

func (p *player) statusField(status, field string) (string, error) {
	var st Status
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
	if loaded, err := p.wait(ctx, func() (bool, error) { return s.Extra.Quiet || !shortcuts.Loading(p.now.Listing), nil }); err != nil {
		return "", err
	} else if !loaded {
		return "", lost("the page is still loading")
	}
	var value shortcuts.Value
	err := p.seek(ctx, s, func() (err error) {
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
		return err
	})
	return e, err
}

func (p *player) tap(ctx context.Context, c *call, s shortcuts.Step, long bool) (string, error) {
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
	if r, _ := judge(before.Under(before.Aim(e))); r != harmless {
		p.report.Confirmed = true
	}
	err = p.do(ctx, c, &s, func() (*outcome, error) {
		if want != "" && e.On() == on {
			c.before, c.target = before, e
			return &outcome{text: alreadySo}, nil
		}
		return c.tapElement(ctx, before, e, long)
	})
	switch {
	case err != nil:
		return "", err
	case want != "":
		return want, p.confirmSwitch(ctx, s, before, on)
	case s.Extra.Quiet || e.Role == screen.Field:
		return e.Label(), nil
	}
	changed, err := p.wait(ctx, func() (bool, error) { return !p.now.equal(before), nil })
	if err == nil && !changed {
		err = lost("the tap on %s changed nothing on the screen", s.Extra.Target)
	}
	return e.Label(), err
}

// confirmSwitch reports a switch's state only once the screen shows it.
func (p *player) confirmSwitch(ctx context.Context, s shortcuts.Step, before *snapshot, on bool) error {
	page, asks := shortcuts.Identify(before.Listing), false
	set, err := p.wait(ctx, func() (bool, error) {
		// Some switches ask first. The next step, or the end, says whether that is expected.
		if asks = !shortcuts.Loading(p.now.Listing) && shortcuts.Identify(p.now.Listing) != page; asks {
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

func (p *player) typeText(ctx context.Context, c *call, s shortcuts.Step, args shortcuts.Args) error {
	if err := checkTyped(args.Text, args.Clear); err != nil {
		return err
	}
	if s.Extra.Target != (shortcuts.Selector{}) {
		e, err := p.find(ctx, s)
		if err == nil && e.Node.Editable && !e.Node.Focused {
			focus := p.aside(shortcuts.ToolTap, shortcuts.Args{})
			if err = p.do(ctx, focus, nil, func() (*outcome, error) { return focus.tapElement(ctx, p.now, e, false) }); err == nil {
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
	before := p.now
	if before.Tree.Focused() == nil {
		return lost("no text field has the focus")
	}
	return p.do(ctx, c, &s, func() (*outcome, error) { return c.typeInto(ctx, before, args.Text, args.Clear) })
}

// aside is a call for a move that no step names.
func (p *player) aside(name string, args shortcuts.Args) *call {
	raw, _ := json.Marshal(args) // strings and booleans cannot fail
	return &call{session: p.session, tool: p.server.stepTool(shortcuts.Step{Tool: name}), args: raw}
}
