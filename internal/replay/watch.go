package replay

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone/phonetools"
	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// A watch is a Turn that notes what the agent did besides use the phone.
type watch struct {
	agentrunner.Turn

	mu                           sync.Mutex
	calls, tokens                int
	steered, consulted, sentFile bool
	outcome                      agentrunner.Outcome
}

func (w *watch) note(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *watch) Steering() []string {
	words := w.Turn.Steering()
	w.note(func() { w.steered = w.steered || len(words) > 0 })
	return words
}

func (w *watch) Progress(p agentrunner.Progress) {
	if p.Kind == agentrunner.Calling && !p.Guides && !isPhoneTool(p.Tool) {
		w.note(func() { w.consulted = true })
	}
	if p.Kind == agentrunner.Finished {
		w.note(func() { w.outcome = p.Outcome })
	}
	w.Turn.Progress(p)
}

func (w *watch) SendFile(ctx context.Context, file agentrunner.Attachment) error {
	w.note(func() { w.sentFile = true })
	return w.Turn.SendFile(ctx, file)
}

func (w *watch) Spent(u agentrunner.Usage) {
	w.note(func() { w.calls, w.tokens = w.calls+1, w.tokens+u.PromptTokens+u.CompletionTokens })
	w.Turn.Spent(u)
}

func modelSpelling(tool string) string { return strings.ReplaceAll(tool, ".", "_") }

// isPhoneTool takes a name as MCP or a model spells it.
func isPhoneTool(name string) bool {
	name = modelSpelling(name)
	return strings.HasPrefix(name, modelSpelling(shortcuts.ToolPrefix)) ||
		slices.ContainsFunc(phonetools.All, func(t phonetools.Tool) bool { return modelSpelling(t.Name) == name })
}

var claims = map[agentrunner.Outcome]shortcuts.Claim{
	agentrunner.Repeatable: shortcuts.Repeatable, agentrunner.Judged: shortcuts.Judged, agentrunner.Conditional: shortcuts.Conditional,
}

// run says what the turn cost, and whether anything rules out learning from it.
func (w *watch) run(task *access.Task, err error) shortcuts.Run {
	w.mu.Lock()
	defer w.mu.Unlock()
	run, ops := shortcuts.Run{Calls: w.calls, Tokens: w.tokens, Consulted: w.consulted, Claim: claims[w.outcome]}, task.Ops()
	unknown := slices.ContainsFunc(ops, func(op store.Op) bool { return op.State == store.OpUnknown })
	switch {
	case err != nil, w.outcome == agentrunner.Failed, len(task.LeftUndone()) > 0, unknown:
		run.Flaw = notice.ShortcutFromFailure
	case w.steered:
		run.Flaw = notice.ShortcutFromSteered
	case w.sentFile, slices.ContainsFunc(ops, func(op store.Op) bool { return !isPhoneTool(op.Tool) }):
		run.Flaw = notice.ShortcutFromOtherTool
	}
	return run
}
