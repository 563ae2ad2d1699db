package tui

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/platforms/local/feed"
)

// Ask prints the answer to text on Out, and all else on Err. With attended, a
// person is at In and Err, and is shown the steps and asked the questions.
func (c Chat) Ask(ctx context.Context, text string, attended bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := &prompter{Chat: c, answers: make(chan message)}
	return c.once(ctx, text, p.answers, func(e event) {
		switch {
		case e.question != nil && e.mine && attended:
			p.put(ctx, e.question)
		case e.question != nil && e.mine:
			writeLine(c.Err, e.question.Text+"\n"+answerElsewhere(e.question))
		case e.Kind == feed.Said && e.File != nil:
			writeLine(c.Out, e.Text)
		case e.Kind == feed.Said && e.question == nil, e.Kind == remark && attended:
			writeLine(c.Err, e.Text)
		case !e.mine:
		case e.Kind == feed.Calling && attended:
			writeLine(c.Err, "· "+e.Text)
		case e.failed(), e.Kind == rejected:
			writeLine(c.Err, e.Text)
		case e.Kind == feed.Ended:
			writeLine(c.Out, e.Text)
		}
	})
}

// once sends text, and whatever comes from more, until text has been answered.
func (c Chat) once(ctx context.Context, text string, more <-chan message, show func(event)) error {
	var ended, failed bool
	conv := c.converse(func(e event) {
		if e.mine && (e.Kind == feed.Ended || e.Kind == rejected) {
			ended, failed = true, e.failed() || e.Kind == rejected
		}
		show(e)
	})
	defer func() { conv.hangUp() }()
	if err := conv.listen(ctx); err != nil {
		return err
	}
	conv.send(ctx, message{text: text})
	err := conv.run(ctx, more, func() bool { return ended })
	if failed && (err == nil || errors.Is(err, ctx.Err())) {
		return ErrFailed
	}
	return err
}

func writeLine(to io.Writer, text string) {
	if text != "" {
		_, _ = io.WriteString(to, text+"\n") // nowhere is left to report it
	}
}

// A prompter puts questions to the person at the terminal.
type prompter struct {
	Chat
	answers chan message
	open    atomic.Pointer[control.Question]
	// Input is left alone until the first question, so that the command can run in the background.
	reading sync.Once
}

func (p *prompter) put(ctx context.Context, q *control.Question) {
	p.open.Store(q)
	writeLine(p.Err, q.Text)
	p.prompt(q)
	// A read of the terminal cannot be cancelled, and ends with the process.
	p.reading.Do(func() { go p.read(ctx) })
}

func (p *prompter) prompt(q *control.Question) {
	choices := "[y]es, [n]o"
	if q.Rememberable {
		choices = "[y]es, [a]lways, [n]o"
	}
	_, _ = fmt.Fprintf(p.Err, "Approve? %s: ", choices) // nowhere is left to report it
}

func (p *prompter) read(ctx context.Context) {
	for lines := bufio.NewScanner(p.In); lines.Scan(); {
		q := p.open.Load()
		if q == nil {
			continue
		}
		command := answerCommand(lines.Text(), q.Rememberable)
		if command == "" {
			p.prompt(q)
			continue
		}
		p.open.CompareAndSwap(q, nil)
		select {
		case p.answers <- message{text: fmt.Sprintf("%s %d", command, q.ID), quiet: true}:
		case <-ctx.Done():
			return
		}
	}
	// Ctrl+D leaves nobody to ask.
	select {
	case p.answers <- interrupt:
	case <-ctx.Done():
	}
}

// answerCommand returns the command that a typed answer stands for, or "" if it is unclear.
func answerCommand(typed string, rememberable bool) string {
	switch strings.ToLower(strings.TrimSpace(typed)) {
	case "y", "yes", "/approve", "是", "同意":
		return "/approve"
	case "n", "no", "/deny", "否", "拒绝":
		return "/deny"
	case "a", "always", "/approve always", "始终", "总是":
		if rememberable {
			return "/approve always"
		}
	}
	return ""
}
