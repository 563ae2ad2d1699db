package commands

import (
	"context"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/text/words"
)

const (
	maxPending = 5
	// maxRequest is in characters.
	maxRequest = 60
)

// shortcuts lists what is learned and what is not yet, or forgets one.
func (c invocation) shortcuts(ctx context.Context) (notice.Text, error) {
	switch verb, name := words.Cut(c.args); {
	case c.turn.Details.InGroup:
		return notice.ShortcutsInPrivate, nil
	case strings.EqualFold(verb, "forget") && name != "":
		return notice.ShortcutForgotten(name), c.opts.Shortcuts.Remove(ctx, name)
	case verb != "":
		return notice.Text{}, c.misuse()
	}
	list, err := c.opts.Shortcuts.List(ctx)
	if err != nil {
		return notice.Text{}, err
	}
	var learned, waiting []notice.Text
	for _, s := range list {
		learned = append(learned, notice.ShortcutLine(s.Name, words.Clip(s.Description, maxRequest), s.Successes, s.Runs, s.Problem != ""))
	}
	pending, err := c.opts.Shortcuts.Pending(ctx)
	for _, p := range pending[:min(len(pending), maxPending)] {
		job, isJob := strings.CutPrefix(p.Session, "job:")
		if !isJob {
			job = ""
		}
		waiting = append(waiting, notice.PendingLine(words.Clip(p.Request, maxRequest), job, p.Why))
	}
	return notice.Shortcuts(learned, waiting), err
}
