package screen

import (
	"github.com/hermesgateway/hermes-gateway/device/phone"
)

// Placeholders remembers the texts that typing has shown to be placeholders.
// The zero value is ready for use.
type Placeholders struct{ known map[fieldText]bool }

type fieldText struct{ pkg, id, text string }

func textOf(field *phone.Node) fieldText { return fieldText{field.Package, field.ID, field.Text} }

// Learn takes a field before and after typed was added to it. A text that gave
// way to typed, where content would have stayed, was its placeholder.
func (p *Placeholders) Learn(was, is *phone.Node, typed string) {
	if was == nil || is == nil || was.ID != is.ID || was.Text == "" || was.Text == typed || is.Text != typed {
		return
	}
	if p.known == nil {
		p.known = map[fieldText]bool{}
	}
	p.known[textOf(was)] = true
}

// Forget is for a field into which its own placeholder may just have been typed.
func (p *Placeholders) Forget(field *phone.Node) {
	if field != nil {
		delete(p.known, textOf(field))
	}
}

// Shown reports whether a field shows its placeholder.
func (p *Placeholders) Shown(field *phone.Node) bool {
	return field.Placeholder || field.Editable && p.known[textOf(field)]
}

// Mark sets Placeholder on the fields of a tree of which no Listing has been made yet.
func (p *Placeholders) Mark(t *phone.Tree) {
	for n := range t.All() {
		n.Placeholder = p.Shown(n)
	}
}
