package phone

import (
	"cmp"
	"image"
	"iter"
	"slices"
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
	Hint    string // what an empty field shows; most phones do not say
	Bounds  image.Rectangle
	// DrawingOrder is higher for a view that is drawn over its siblings. Most phones do not say, and leave it 0.
	DrawingOrder int

	Clickable, LongClickable bool
	Checkable, Checked       bool
	Scrollable, Editable     bool
	Password                 bool
	Focused, Selected        bool
	Disabled                 bool
	// Placeholder marks a field that is known to be empty, though it has a Text.
	Placeholder bool

	Parent   *Node // set by NewTree
	Children []*Node
}

// A Tree is the active window at one moment. Its reader gives it away:
// the caller may change the nodes.
type Tree struct {
	Roots []*Node
	// AppID, which hermesd sets, tells a dual app or a work profile's from the main copy, which no dump does.
	AppID string
}

// NewTree links each node to its parent. It also drops what password fields
// hold, so that no later code can leak it.
func NewTree(roots ...*Node) *Tree {
	t := &Tree{Roots: roots}
	for n := range t.All() {
		if n.Password {
			n.Text, n.Editable = "", true
		}
		n.Placeholder = n.Placeholder || n.Editable && n.Text != "" && n.Text == n.Hint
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

// Holds reports whether inner is n or lies inside it.
func (n *Node) Holds(inner *Node) bool {
	for inner != nil && inner != n {
		inner = inner.Parent
	}
	return inner != nil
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

// App names the copy of the app that drew the window.
func (t *Tree) App() string { return cmp.Or(t.AppID, t.Package()) }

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

// HoldsRows goes by class, since a list that fits its window does not scroll.
func (n *Node) HoldsRows() bool {
	return slices.ContainsFunc([]string{"RecyclerView", "ListView", "GridView", "WebView"}, func(class string) bool {
		return strings.HasSuffix(n.Class, class)
	})
}

// Scrolls reports whether the view scrolls, or would if it held more.
func (n *Node) Scrolls() bool { return n.Scrollable || strings.HasSuffix(n.Class, "ScrollView") }

// Content is what a field holds, as far as is known. Without a hint to compare
// it with, an empty field's placeholder looks like content.
func (n *Node) Content() string {
	if n.Placeholder {
		return ""
	}
	return n.Text
}
