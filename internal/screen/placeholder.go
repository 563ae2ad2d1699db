package screen

// Content is what a field holds, as far as is known. Without a hint to compare
// it with, an empty field's placeholder looks like content.
func (n *Node) Content() string {
	if n.Placeholder {
		return ""
	}
	return n.Text
}

// Placeholders remembers the texts that typing has shown to be placeholders.
// The zero value is ready for use.
type Placeholders struct{ known map[fieldText]bool }

type fieldText struct{ pkg, id, text string }

func textOf(field *Node) fieldText { return fieldText{field.Package, field.ID, field.Text} }

// Learn takes a field before and after typed was added to it. A text that gave
// way to typed, where content would have stayed, was its placeholder.
func (p *Placeholders) Learn(was, is *Node, typed string) {
	if was == nil || is == nil || was.ID != is.ID || was.Text == "" || was.Text == typed || is.Text != typed {
		return
	}
	if p.known == nil {
		p.known = map[fieldText]bool{}
	}
	p.known[textOf(was)] = true
}

// Forget is for a field into which its own placeholder may just have been typed.
func (p *Placeholders) Forget(field *Node) {
	if field != nil {
		delete(p.known, textOf(field))
	}
}

// Shown reports whether a field shows its placeholder.
func (p *Placeholders) Shown(field *Node) bool {
	return field.Placeholder || field.Editable && p.known[textOf(field)]
}

// Mark sets Placeholder on the fields of a tree of which no Listing has been made yet.
func (p *Placeholders) Mark(t *Tree) {
	for n := range t.All() {
		n.Placeholder = p.Shown(n)
	}
}
