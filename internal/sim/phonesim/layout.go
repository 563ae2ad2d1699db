package phonesim

import (
	"cmp"
	"fmt"
	"image"
	"strings"
	"unicode/utf8"
)

// Sizes in density-independent pixels, of which a screen's short side has 360.
const (
	statusBar = 24
	titleBar  = 56
	navBar    = 48
	rowHeight = 64
	margin    = 16
)

// A view is a page that is open.
type view struct {
	pkg, name string
	page      Page
	scroll    int    // pixels
	maxScroll int    // as last laid out
	focus     string // the key of the focused field
	loading   int    // dumps left until it shows
}

func (v *view) activity() string {
	return cmp.Or(v.page.Activity, "."+strings.ToUpper(v.name[:1])+strings.ReplaceAll(v.name[1:], " ", "")+"Activity")
}

func (p *Phone) dp(n int) int { return n * min(p.size.X, p.size.Y) / 360 }

// render draws the window in front.
func (p *Phone) render() *node {
	v := p.top()
	var root *node
	switch {
	case v.loading > 0:
		root = &node{class: "android.widget.FrameLayout", bounds: image.Rectangle{Max: p.size}, children: []*node{{
			class: "android.widget.ProgressBar", bounds: image.Rectangle{Min: p.size.Div(2), Max: p.size.Div(2)}.Inset(-p.dp(24)),
		}}}
	case v.page.playback != nil:
		dump := v.page.XML(&UI{p})
		root = p.parse(dump)
		root.verbatim = dump
		return root
	case v.page.XML != nil:
		root = p.replay(v)
	default:
		root = p.layOut(v)
	}
	pkg, _ := splitUser(v.pkg)
	for n := range root.all {
		n.pkg = cmp.Or(n.pkg, pkg)
		n.text, n.desc = cmp.Or(p.renames[n.text], n.text), cmp.Or(p.renames[n.desc], n.desc)
		if n.field == "" {
			continue
		}
		if p.profile.Hints && v.page.XML == nil {
			n.hint = n.text
		}
		if v.focus != "" {
			n.focused = v.focus == n.field
		}
		if typed := p.values[n.field]; n.password && typed != "" {
			n.text = strings.Repeat("•", utf8.RuneCountInString(typed))
		} else if typed != "" {
			n.text = typed
		}
	}
	return root
}

// visible is the part of render that accessibility services are shown.
func (p *Phone) visible() *node {
	root := p.render()
	if p.top().page.Hidden {
		root.children = nil
	}
	return root
}

func (p *Phone) replay(v *view) *node {
	root := p.parse(v.page.XML(&UI{p}))
	for n := range root.all {
		if strings.Contains(n.class, "EditText") || strings.Contains(n.class, "AutoComplete") {
			n.field = cmp.Or(n.id, "field"+n.bounds.String())
		}
		for _, key := range []string{n.text, n.desc, n.id} {
			if effect := v.page.Taps[key]; key != "" && effect != nil {
				n.tap = effect
				if owner := root.target(n.centre()); owner.tap == nil && owner.holds(n) {
					owner.tap = effect
				}
			}
		}
	}
	return root
}

func (p *Phone) layOut(v *view) *node {
	var items []Item
	if v.page.Items != nil {
		items = v.page.Items(&UI{p})
	}
	pkg, _ := splitUser(v.pkg)
	window := image.Rectangle{Max: p.size}
	body := image.Rect(0, p.dp(statusBar), p.size.X, p.size.Y-p.dp(navBar))
	if v.page.Dialog {
		half := p.dp(titleBar+len(items)*rowHeight)/2 + len(items)
		window = image.Rect(p.dp(32), p.size.Y/2-half, p.size.X-p.dp(32), p.size.Y/2+half)
		body = window
	} else if v.pkg != systemUI {
		items = append(p.extraRows(), items...)
	}
	root := &node{class: "android.widget.FrameLayout", bounds: window}
	if v.page.Title != "" {
		bar := image.Rect(body.Min.X+p.dp(margin), body.Min.Y, body.Max.X, body.Min.Y+p.dp(titleBar))
		root.children = append(root.children, &node{class: textView, id: pkg + ":id/page_title", text: v.page.Title, bounds: bar})
		body.Min.Y = bar.Max.Y
	}
	height := p.dp(rowHeight)
	v.maxScroll = max(len(items)*height-body.Dy(), 0)
	v.scroll = min(max(v.scroll, 0), v.maxScroll)
	list := &node{class: "androidx.recyclerview.widget.RecyclerView", id: pkg + ":id/list", bounds: body, scrollable: v.maxScroll > 0}
	for i, item := range items {
		y := body.Min.Y + i*height - v.scroll
		if n := clip(p.itemNode(pkg, item, image.Rect(body.Min.X, y, body.Max.X, y+height)), body); n != nil {
			list.children = append(list.children, n)
		}
	}
	root.children = append(root.children, list)
	return root
}

func (p *Phone) extraRows() (rows []Item) {
	for i := range p.extra {
		rows = append(rows, Row(fmt.Sprintf("Suggestion %c", 'A'+i%26), "", func(*UI) {}))
	}
	return rows
}

const textView = "android.widget.TextView"

func (p *Phone) itemNode(pkg string, item Item, box image.Rectangle) *node {
	n := &node{class: textView, text: item.label, bounds: box.Inset(p.dp(8)), clickable: item.tap != nil, tap: item.tap}
	if item.id != "" {
		n.id = pkg + ":id/" + item.id
	}
	switch item.kind {
	case textItem:
	case iconItem:
		n.desc, n.longClickable = item.label, true
	case buttonItem:
		n.class = "android.widget.Button"
	case fieldItem, passwordItem:
		n.class, n.field, n.password = "android.widget.EditText", item.key, item.kind == passwordItem
		n.clickable, n.longClickable = true, true
	case rowItem, switchItem:
		n.class, n.text, n.bounds = "android.widget.LinearLayout", "", box
		left, right, middle := box.Min.X+p.dp(margin), box.Max.X-p.dp(80), box.Min.Y+p.dp(34)
		n.children = []*node{{class: textView, id: "android:id/title", text: item.label, bounds: image.Rect(left, box.Min.Y+p.dp(10), right, middle)}}
		if item.detail != "" {
			n.children = append(n.children, &node{
				class: textView, id: "android:id/summary", text: item.detail, bounds: image.Rect(left, middle, right, middle+p.dp(20)),
			})
		}
		if item.kind == switchItem {
			n.children = append(n.children, &node{
				class: "android.widget.Switch", id: "android:id/switch_widget", checkable: true, checked: p.values[item.key] == "on",
				bounds: image.Rect(right+p.dp(12), box.Min.Y+p.dp(margin), box.Max.X-p.dp(margin), box.Max.Y-p.dp(margin)),
			})
		}
	}
	return n
}

// clip cuts a node to what shows in the list, and drops it if nothing does.
func clip(n *node, to image.Rectangle) *node {
	if n.bounds = n.bounds.Intersect(to); n.bounds.Empty() {
		return nil
	}
	children := n.children
	n.children = nil
	for _, child := range children {
		if clip(child, to) != nil {
			n.children = append(n.children, child)
		}
	}
	return n
}
