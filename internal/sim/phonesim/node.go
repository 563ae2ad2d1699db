package phonesim

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"image"
	"slices"
	"strings"
)

// A node is one view of the window in front.
type node struct {
	class, id, pkg, text, desc, hint string
	bounds                           image.Rectangle

	checkable, checked, clickable, longClickable bool
	scrollable, password, focused, selected      bool
	disabled                                     bool

	children []*node
	tap      Effect
	field    string // the value that it edits
	verbatim string // the dump of a recorded window
}

func (n *node) all(yield func(*node) bool) { n.walk(yield) }

func (n *node) walk(yield func(*node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.children, func(c *node) bool { return !c.walk(yield) })
}

func (n *node) clone() *node {
	c := *n
	c.children = nil
	for _, child := range n.children {
		c.children = append(c.children, child.clone())
	}
	return &c
}

func (n *node) holds(inner *node) bool { return !n.walk(func(o *node) bool { return o != inner }) }

func (n *node) centre() image.Point { return n.bounds.Min.Add(n.bounds.Max).Div(2) }

func (n *node) ownLabel() string { return cmp.Or(n.text, n.desc) }

func (n *node) label() string {
	for inner := range n.all {
		if label := inner.ownLabel(); label != "" {
			return label
		}
	}
	return ""
}

// under returns the topmost, innermost node at a point that fits, or nil.
func (n *node) under(at image.Point, fits func(*node) bool) *node {
	children := n.children
	if len(children) > 0 && strings.HasSuffix(children[0].id, ":id/"+raisedID) {
		children = append(slices.Clone(children[1:]), children[0])
	}
	for _, child := range slices.Backward(children) {
		if hit := child.under(at, fits); hit != nil {
			return hit
		}
	}
	if at.In(n.bounds) && fits(n) {
		return n
	}
	return nil
}

// target is the node that gets a touch: a clickable one, or else a labelled one.
func (n *node) target(at image.Point) *node {
	return cmp.Or(
		n.under(at, func(n *node) bool { return n.clickable }),
		n.under(at, func(n *node) bool { return n.ownLabel() != "" }),
		&node{},
	)
}

func (n *node) xml() string {
	if n.verbatim != "" {
		return n.verbatim
	}
	var b strings.Builder
	b.WriteString(`<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0">`)
	n.writeXML(&b, 0)
	b.WriteString("</hierarchy>")
	return b.String()
}

func (n *node) writeXML(b *strings.Builder, index int) {
	fmt.Fprintf(b, `<node index="%d" text="%s" resource-id="%s" class="%s" package="%s" content-desc="%s" `+
		`checkable="%t" checked="%t" clickable="%t" enabled="%t" focusable="%t" focused="%t" scrollable="%t" `+
		`long-clickable="%t" password="%t" selected="%t" bounds="[%d,%d][%d,%d]"`,
		index, escape(n.text), escape(n.id), escape(n.class), escape(n.pkg), escape(n.desc),
		n.checkable, n.checked, n.clickable, !n.disabled, n.clickable, n.focused, n.scrollable,
		n.longClickable, n.password, n.selected, n.bounds.Min.X, n.bounds.Min.Y, n.bounds.Max.X, n.bounds.Max.Y)
	if n.hint != "" {
		b.WriteString(` hint="` + escape(n.hint) + `"`)
	}
	b.WriteString(">")
	for i, child := range n.children {
		child.writeXML(b, i)
	}
	b.WriteString("</node>")
}

func escape(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a Builder cannot fail
	return b.String()
}

type xmlNode struct {
	Attrs []xml.Attr `xml:",any,attr"`
	Nodes []xmlNode  `xml:"node"`
}

// parse returns a fresh copy of a captured screen. A capture that is not a dump
// is a mistake in the test that supplied it.
func (p *Phone) parse(dump string) *node {
	if p.parsed[dump] == nil {
		var top xmlNode
		if err := xml.Unmarshal([]byte(dump), &top); err != nil || len(top.Nodes) == 0 {
			panic(fmt.Sprintf("phonesim: %.60q is not a uiautomator dump: %v", dump, err))
		}
		root := top.Nodes[0].node()
		for _, window := range top.Nodes[1:] {
			root.children = append(root.children, window.node())
		}
		p.parsed[dump] = root
	}
	return p.parsed[dump].clone()
}

func (x xmlNode) node() *node {
	attr := map[string]string{}
	for _, a := range x.Attrs {
		attr[a.Name.Local] = a.Value
	}
	is := func(name string) bool { return attr[name] == "true" }
	n := &node{
		class: attr["class"], id: attr["resource-id"], pkg: attr["package"], text: attr["text"], desc: attr["content-desc"],
		checkable: is("checkable"), checked: is("checked"), clickable: is("clickable"), longClickable: is("long-clickable"),
		scrollable: is("scrollable"), password: is("password"), focused: is("focused"), selected: is("selected"),
		hint: attr["hint"], disabled: attr["enabled"] == "false",
	}
	b := &n.bounds
	_, _ = fmt.Sscanf(attr["bounds"], "[%d,%d][%d,%d]", &b.Min.X, &b.Min.Y, &b.Max.X, &b.Max.Y) // none leaves them empty
	for _, child := range x.Nodes {
		n.children = append(n.children, child.node())
	}
	return n
}
