// Package screen turns a phone's accessibility tree into something a model can
// read and code can reason about: a compact listing, the element under a point,
// the same element on a later screen. It does no I/O.
package screen

import (
	"image"
	"iter"
	"strings"
)

// A Node is one view. Bounds are in the phone's pixels and may be empty or
// inverted, as they are in real dumps.
type Node struct {
	Class   string // android.widget.Button
	ID      string // com.android.settings:id/title; empty on old phones
	Package string
	Text    string
	Desc    string // content description
	Hint    string // what an empty field shows
	Bounds  image.Rectangle

	Clickable, LongClickable bool
	Checkable, Checked       bool
	Scrollable, Editable     bool
	Password                 bool
	Focused, Selected        bool
	Disabled                 bool

	Parent   *Node // set by NewTree
	Children []*Node
}

// A Tree is the active window at one moment. Its nodes must not change once
// a Listing has been made of it.
type Tree struct {
	Roots []*Node
}

// NewTree links each node to its parent. It also drops what password fields
// hold, so that no later code can leak it.
func NewTree(roots ...*Node) *Tree {
	t := &Tree{Roots: roots}
	for n := range t.All() {
		if n.Password {
			n.Text, n.Editable = "", true
		}
		// Some vendors' switches have a state without saying that they can.
		n.Checkable = n.Checkable || n.Checked || strings.HasSuffix(n.Class, ".Switch")
		for _, c := range n.Children {
			c.Parent = n
		}
	}
	return t
}

// All yields every node, parents first, in drawing order.
func (t *Tree) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, r := range t.Roots {
			if !r.walk(yield) {
				return
			}
		}
	}
}

// All yields n and everything inside it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, c := range n.Children {
		if !c.walk(yield) {
			return false
		}
	}
	return true
}

// Package names the app that drew the window, or is empty if no node says.
func (t *Tree) Package() string {
	for n := range t.All() {
		if n.Package != "" {
			return n.Package
		}
	}
	return ""
}

// Bounds is the area that the window covers.
func (t *Tree) Bounds() image.Rectangle {
	var r image.Rectangle
	for _, n := range t.Roots {
		r = r.Union(n.Bounds)
	}
	return r
}

// Focused returns the text field that typing would go to, or nil.
func (t *Tree) Focused() *Node {
	for n := range t.All() {
		if n.Focused && n.Editable {
			return n
		}
	}
	return nil
}

// ShortID is the resource id without its package: "title".
func (n *Node) ShortID() string { return n.ID[strings.LastIndexByte(n.ID, '/')+1:] }
