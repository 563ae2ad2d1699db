package model

import (
	"bytes"
	"encoding/json"
	"strings"
)

// A draft is an answer that is still arriving.
type draft struct {
	watch           func(string, bool)
	text, reasoning strings.Builder
	calls           []*draftCall
	thinking        []anthropicBlock
	details         []json.RawMessage
	usage           usage
	plainReasoning  bool
	finished        bool
	truncated       bool
}

type draftCall struct {
	Call
	index int
	args  []byte
}

func (d *draft) write(text string) {
	if text != "" {
		d.text.WriteString(text)
		d.watch(d.text.String(), false)
	}
}

func (d *draft) think(text string) {
	if text != "" {
		d.reasoning.WriteString(text)
		d.watch(d.reasoning.String(), true)
	}
}

func (d *draft) addCall(index int, c Call) *draftCall {
	d.calls = append(d.calls, &draftCall{Call: c, index: index})
	return d.calls[len(d.calls)-1]
}

// call returns the latest call with that index, or nil.
func (d *draft) call(index int) *draftCall {
	for i := len(d.calls) - 1; i >= 0; i-- {
		if d.calls[i].index == index {
			return d.calls[i]
		}
	}
	return nil
}

func (d *draft) size() int {
	n := d.text.Len() + d.reasoning.Len()
	for _, c := range d.calls {
		n += len(c.Name) + len(c.args)
	}
	return n
}

func (d *draft) response(m Model) Response {
	r := Response{
		Message: Message{
			Role: Assistant, Text: d.text.String(), Reasoning: d.reasoning.String(),
			author: m.Ref, thinking: d.thinking, details: d.details, plainReasoning: d.plainReasoning,
		},
		Truncated: d.truncated, CutCall: d.truncated && len(d.calls) > 0, usage: d.usage,
	}
	if d.truncated {
		return r
	}
	for _, c := range d.calls {
		c.Name, c.Args = ToolName(c.Name), bytes.TrimSpace(c.args)
		if !bytes.HasPrefix(c.Args, []byte("{")) || !json.Valid(c.Args) {
			c.Malformed = len(c.Args) > 0 && string(c.Args) != "null"
			c.Args = json.RawMessage("{}")
		}
		r.Calls = append(r.Calls, c.Call)
	}
	return r
}

// MaxToolName is the length of the longest name that every provider accepts.
const MaxToolName = 64

// ToolName returns name in the form that every provider accepts.
func ToolName(name string) string {
	name = identifier(name)
	if name == "" || name[0] < 'A' || name[0] == '_' {
		name = "x" + name
	}
	return name[:min(len(name), MaxToolName)]
}

func identifier(s string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, s)
}
