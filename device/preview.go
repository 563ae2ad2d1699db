package device

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// The chat apps are never read, but other windows show parts of them: the
// notification shade, a widget, a card among the recent apps.

// blankChatWidgets removes the words that a chat app draws inside another's window.
func blankChatWidgets(tree *screen.Tree) {
	for n := range tree.All() {
		if isChatApp(n.Package) {
			n.Text, n.Desc, n.Hint = "", "", ""
		}
	}
}

// chatNamed returns the chat app whose name is among labels, or "".
func chatNamed(labels []string) string {
	for _, pkg := range chatApps {
		en, zh := phone.AppName(pkg)
		if slices.Contains(labels, en) || slices.Contains(labels, zh) {
			return pkg
		}
	}
	return ""
}

// chatInShade returns the chat app whose notification the system's window shows, or "".
func (c *call) chatInShade(ctx context.Context, shade *screen.Listing) string {
	labels := shade.Texts()
	all, _ := c.phone.Notifications(ctx) // not every way in can list them
	for _, n := range all {
		if isChatApp(n.Package) && slices.ContainsFunc(labels, func(label string) bool { return showsPartOf(label, n) }) {
			return n.Package
		}
	}
	return chatNamed(labels)
}

// showsPartOf goes by the words, since a folded row names no app and shows only the start of a long text.
func showsPartOf(label string, n phone.Notification) bool {
	texts := []string{n.Text}
	for _, line := range n.Lines {
		_, message, _ := strings.Cut(line, ": ")
		texts = append(texts, cmp.Or(message, line))
	}
	return label == screen.Clean(n.Title) || slices.ContainsFunc(texts, func(text string) bool {
		start := fmt.Sprintf("%.20s", screen.Clean(text))
		return start != "" && strings.Contains(label, start)
	})
}

// chatInPicture returns the chat app that a screenshot of now would show, or "".
func (c *call) chatInPicture(now *snapshot) string {
	for n := range now.Tree.All() {
		if isChatApp(n.Package) && !n.Bounds.Empty() {
			return n.Package
		}
	}
	if !c.isLauncher(now.app()) {
		return ""
	}
	for _, e := range now.Elements {
		if pkg := chatNamed(e.Labels); pkg != "" && e.Box.Dy() > now.Tree.Bounds().Dy()/4 { // a card, not an icon
			return pkg
		}
	}
	return ""
}
