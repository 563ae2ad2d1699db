package device

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

const (
	masked     = "***"
	maxRepeats = 3
	// emptyTreeKey in a result's _meta tells the agent that only a model with eyes can go on.
	emptyTreeKey = "hermesd/emptyTree"
)

// A call is one use of a tool.
type call struct {
	*session
	tool tool
	args json.RawMessage

	planned *access.Op      // the journal row that a replay has made for it
	audited string          // the arguments as the audit shows them
	before  *snapshot       // the screen that was acted on
	target  *screen.Element // on before
	blind   bool            // the touch went where the app describes nothing
	// goesOnAfter is the failure of a dump that the call can do without: any,
	// if it needs no elements, or a restless screen, if a picture will serve.
	goesOnAfter error
}

// An outcome is what a call has to show.
type outcome struct {
	text    string
	summary string // stands for text in the audit, where text is private
	failed  bool

	after   *snapshot // the screen to show, once the gate lets it be seen
	format  screen.Format
	compare bool // after is the result of an action, which should have changed something

	structured json.RawMessage
	listing    string
	picture    *picture
	stuck      bool // nothing changed
}

func say(format string, args ...any) *outcome { return &outcome{text: fmt.Sprintf(format, args...)} }

// needsNoElements lets the call go on where a video or a timer defeats the dump.
func (c *call) needsNoElements() { c.goesOnAfter = phone.ErrDump }

// A screenError is a refusal that comes with the screen as it now is, so that
// the model need not ask for it.
type screenError struct {
	error
	now *snapshot
}

func (e *screenError) Unwrap() error { return e.error }

func refuseOn(now *snapshot, format string, args ...any) error {
	return &screenError{fmt.Errorf(format, args...), now}
}

// callTool runs one call from its arguments to its audit row.
func (s *Server) callTool(ctx context.Context, caller access.Caller, name string, args json.RawMessage) (*mcp.CallToolResult, error) {
	task, done := caller.Task()
	defer done()
	t, known := s.findTool(name)
	if !known {
		task.Audit(ctx, name, masked, "refused: no such tool")
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown tool %.80q", name)}
	}
	c := &call{session: s.sessionOf(task), tool: t, args: args, audited: string(args)}
	if name == "ui.input_text" {
		c.audited = masked // until the field is known to be harmless
	}
	task.Expose(access.Private)
	out := c.run(ctx)

	summary := c.mask(cmp.Or(out.summary, out.text))
	if out.failed {
		summary = "error: " + summary
	}
	task.Audit(ctx, name, c.mask(c.audited), summary)
	if name != "task.get_last_result" {
		c.view.lastCall.Store(new(fmt.Sprintf("%s (task %s): %.256s", name, task.ID, summary)))
	}
	return out.result(), nil
}

func (c *call) run(ctx context.Context) (out *outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			c.server.opts.Log.Error("phone tool panicked", "tool", c.tool.name, "cause", cause, "stack", string(debug.Stack()))
			// Whether the phone was touched is unknown, so the task may not go on.
			out = c.failure(ctx, c.halt(access.Failed, notice.Explain(errors.New("internal error in "+c.tool.name))))
		}
	}()
	args, err := c.tool.checkArgs(c.args)
	if err != nil {
		return c.failure(ctx, err)
	}
	c.args = args
	if err := c.server.checkPolicy(c.tool.tier); err != nil {
		return c.failure(ctx, err)
	}
	if c.tool.tier != tierStatus {
		if c.view.stillStopped() {
			return c.failure(ctx, errStillStopped)
		}
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(c.task.Context(), func() { cancel(context.Cause(c.task.Context())) })()
		select {
		case c.busy <- struct{}{}:
			defer func() { <-c.busy }()
		case <-ctx.Done():
			return c.failure(ctx, context.Cause(ctx))
		}
		if err := c.task.Err(); err != nil {
			return c.failure(ctx, err)
		}
	}

	if out, err = c.tool.run(ctx, c); err != nil {
		out = c.failure(ctx, err)
	}
	if out.after != nil {
		c.show(ctx, out)
	}
	if c.tool.tier == tierAct {
		c.watchProgress(out)
	}
	c.record(step{c.tool.name, c.args, c.before, c.target, out.after, out.text, out.failed})
	return out
}

func (c *call) failure(ctx context.Context, err error) *outcome {
	if c.task.Unattended() && phone.IsAway(err) {
		err = c.unavailable(notice.PhoneAway(err.Error()))
	}
	if halt := c.task.Halted(); halt != nil && ctx.Err() != nil && !errors.Is(err, halt) {
		err = fmt.Errorf("%w (%w)", halt, err)
	}
	out := &outcome{text: err.Error(), failed: true}
	if errors.Is(err, phone.ErrDump) && !errors.Is(err, c.goesOnAfter) {
		out.text += ". Try screen.capture: ui.tap by x,y, ui.scroll and Back work without elements"
	}
	if on, ok := errors.AsType[*screenError](err); ok {
		out.after = on.now
	}
	return out
}

// watchProgress ends a task that keeps doing what has no effect.
func (c *call) watchProgress(out *outcome) {
	if !out.failed && !out.stuck {
		clear(c.repeats)
		return
	}
	key := c.tool.name + string(c.args)
	if c.repeats[key]++; c.repeats[key] >= maxRepeats && c.task.Context().Err() == nil {
		last, _, _ := strings.Cut(c.mask(out.text), "\n")
		out.text, out.failed = c.halt(access.Failed, notice.NoProgress(last)).Error(), true
	}
}

// result puts the listing in a block of its own, so that an agent can drop old
// screens from its context and keep what happened.
func (o *outcome) result() *mcp.CallToolResult {
	result := &mcp.CallToolResult{IsError: o.failed, Content: []mcp.Content{&mcp.TextContent{Text: o.text}}}
	if o.structured != nil {
		result.StructuredContent = o.structured
	}
	if o.listing != "" {
		result.Content = append(result.Content, &mcp.TextContent{Text: o.listing})
		if o.after.Empty() {
			result.Meta = mcp.Meta{emptyTreeKey: true}
		}
	}
	if o.picture != nil {
		result.Content = append(result.Content, &mcp.ImageContent{Data: o.picture.jpeg, MIMEType: "image/jpeg"})
	}
	return result
}
