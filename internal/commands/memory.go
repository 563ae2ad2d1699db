package commands

import (
	"context"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/agent/memory"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/text/words"
)

func (c invocation) memory(context.Context) (notice.Text, error) {
	given := strings.Fields(c.args)
	// Phone keyboards turn two hyphens into a dash.
	plain := slices.DeleteFunc(slices.Clone(given), func(w string) bool { return w == "--ltm" || w == "—ltm" || w == "–ltm" })
	text, layer := strings.Join(plain, " "), memory.Notes
	if len(plain) < len(given) {
		layer = memory.LongTerm
	}
	switch {
	case (text == "share" || text == "unshare") && layer == memory.LongTerm:
		return notice.Text{}, c.misuse()
	case text == "share", text == "unshare":
		return notice.MemoryShared(text == "share"), c.opts.Memory.Share(c.turn.Session, text == "share")
	case text != "":
		return notice.Noted(), c.opts.Memory.Add(c.turn.Session, layer, text)
	case layer == memory.LongTerm:
		return c.show(memory.LongTerm)
	}
	return c.show(memory.LongTerm, memory.Notes)
}

func (c invocation) show(layers ...memory.Layer) (notice.Text, error) {
	var parts []notice.Text
	for _, layer := range layers {
		text, err := c.opts.Memory.Read(c.turn.Session, layer)
		if err != nil {
			return notice.Text{}, err
		}
		parts = append(parts, notice.FileContents(string(layer), text))
	}
	return notice.Join("\n\n", parts...), nil
}

func (c invocation) todo(context.Context) (notice.Text, error) {
	var err error
	if word, rest := words.Cut(c.args); word == "done" && rest != "" {
		err = c.opts.Memory.FinishTodo(c.turn.Session, rest)
	} else if c.args != "" {
		err = c.opts.Memory.Add(c.turn.Session, memory.Todo, c.args)
	}
	if err != nil {
		return notice.Text{}, err
	}
	return c.show(memory.Todo)
}

func (c invocation) prompt(context.Context) (notice.Text, error) {
	name, text := words.Cut(c.args)
	if name == "" {
		return notice.Text{}, notice.Fail(notice.NotAChoice("FILE", memory.PromptFiles()))
	}
	if text == "" {
		text, err := c.opts.Memory.PromptFile(name)
		return notice.FileContents(name, text), err
	}
	if text == useDefault {
		text = ""
	}
	return notice.PromptChanged(name), c.opts.Memory.SetPromptFile(name, text)
}
