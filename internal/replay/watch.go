package replay

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// A watch is a Turn that notes what the agent did besides use the phone.
type watch struct {
	agentrunner.Turn

	mu                           sync.Mutex
	calls, tokens                int
	steered, consulted, sentFile bool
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
	// Loading a tool or a skill tells the model how, and nothing about today.
	if p.Kind == agentrunner.Calling && !isPhoneTool(p.Tool) && p.Tool != "load_tools" && !strings.Contains(p.Tool, "skill") {
		w.note(func() { w.consulted = true })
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

// isPhoneTool takes a name as MCP or a model spells it.
func isPhoneTool(name string) bool {
	group, _, _ := strings.Cut(strings.ReplaceAll(name, ".", "_"), "_")
	return name == "file_check_exists" || name == "task_get_last_result" ||
		slices.Contains([]string{"ui", "app", "android", "screen", "camera", "sensor", "location", "notification", "shortcut"}, group)
}

// run says what the turn cost, and whether anything rules out learning from it.
func (w *watch) run(task *access.Task, err error) shortcuts.Run {
	w.mu.Lock()
	defer w.mu.Unlock()
	run, ops := shortcuts.Run{Calls: w.calls, Tokens: w.tokens, Consulted: w.consulted}, task.Ops()
	switch {
	case err != nil, len(task.LeftUndone()) > 0, slices.ContainsFunc(ops, func(op store.Op) bool { return op.State == store.OpUnknown }):
		run.Flaw = notice.ShortcutFromFailure
	case w.steered:
		run.Flaw = notice.ShortcutFromSteered
	case w.sentFile, slices.ContainsFunc(ops, func(op store.Op) bool { return !isPhoneTool(op.Tool) }):
		run.Flaw = notice.ShortcutFromOtherTool
	}
	return run
}
