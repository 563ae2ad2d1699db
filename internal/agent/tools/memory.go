package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/agent/memory"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

func (b *Box) memoryTools() []Tool {
	layer := choice("layer", "long_term", "notes")
	return []Tool{{
		Name: "memory_save", Toolset: Memory, Description: "Remember a fact for this chat; notes last 7 days.",
		Phrases: []string{"save to memory"},
		Schema:  object(text("text", ""), optional(layer), optional(text("replaces", "words of an outdated entry"))),
		Run:     typed(b.memorySave),
	}, {
		Name: "memory_search", Toolset: Memory, Description: "Search this chat's memory.",
		Phrases: []string{`memory search "{query}"`},
		Schema:  object(text("query", "")),
		Run:     typed(b.memorySearch),
	}, {
		Name: "memory_get", Toolset: Memory, OnDemand: true, Description: "Read a whole layer of this chat's memory.",
		Phrases: []string{"read the memory"},
		Schema:  object(optional(layer), offsetArg),
		Run:     typed(b.memoryGet),
	}, {
		Name: "todo", Toolset: Memory, OnDemand: true,
		Phrases:     []string{"todo {action}"},
		Description: "List or change this chat's to-do list. It sends no reminders.",
		Schema:      object(choice("action", "list", "add", "done", "remove"), optional(text("text", "the item, or some of its words"))),
		Run:         typed(b.todo),
	}}
}

type memoryArgs struct {
	Text, Layer, Replaces string
	Offset                int
}

func (a memoryArgs) layer() (memory.Layer, error) {
	switch a.Layer {
	case "", "long_term":
		return memory.LongTerm, nil
	case "notes":
		return memory.Notes, nil
	}
	return "", fmt.Errorf("layer: want long_term or notes, not %q", a.Layer)
}

func (b *Box) memorySave(ctx context.Context, call Call, a memoryArgs) (string, error) {
	layer, err := a.layer()
	if err != nil {
		return "", err
	}
	text := b.cfg.Redact(a.Text)
	return "Saved.", effect{tool: "memory_save", summary: fmt.Sprintf("remember %q", text)}.atomically(ctx, func() error {
		if a.Replaces != "" {
			return b.memory.Replace(call.SessionKey, layer, a.Replaces, text)
		}
		return b.memory.Take(call.SessionKey, layer, text)
	})
}

func (b *Box) memorySearch(_ context.Context, call Call, a queryArgs) (string, error) {
	hits, err := b.memory.Search(call.SessionKey, a.Query)
	var lines []string
	for _, hit := range hits {
		from := string(hit.Layer)
		if hit.Shared {
			from = "shared"
		}
		lines = append(lines, hit.Text+" ("+from+")")
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing in memory has those words."), err
}

func (b *Box) memoryGet(ctx context.Context, call Call, a memoryArgs) (string, error) {
	layer, err := a.layer()
	if err != nil {
		return "", err
	}
	text, err := b.memory.Read(call.SessionKey, layer)
	if err != nil {
		return "", err
	}
	return b.page(ctx, notice.TheResult("memory_get"), cmp.Or(text, "It is empty."), a.Offset)
}

func (b *Box) todo(ctx context.Context, call Call, a struct{ Action, Text string }) (string, error) {
	session, change := call.SessionKey, effect{tool: "todo", summary: fmt.Sprintf("to-do: %s %q", a.Action, a.Text)}
	var err error
	switch a.Action {
	case "list":
		if a.Text != "" {
			err = errors.New("list takes no text")
		}
	case "add":
		err = change.atomically(ctx, func() error { return b.memory.Add(session, memory.Todo, b.cfg.Redact(a.Text)) })
	case "done":
		err = change.atomically(ctx, func() error { return b.memory.FinishTodo(session, a.Text) })
	case "remove":
		err = change.atomically(ctx, func() error { return b.memory.Replace(session, memory.Todo, a.Text, "") })
	default:
		err = errors.New("action: want list, add, done or remove")
	}
	if err != nil {
		return "", err
	}
	list, err := b.memory.Read(session, memory.Todo)
	return cmp.Or(list, "The list is empty."), err
}
