package shortcuts

import (
	"crypto/sha256"
	"encoding/hex"
	"image"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

const maxTitle = 60

// A Screen names one page of an app, whatever its state. An empty field
// matches anything, so that a person can write one by its title alone.
type Screen struct {
	App   string `json:"app,omitempty"`
	Title string `json:"title,omitempty"`
	// ID is the fingerprint.
	ID string `json:"id,omitempty"`
	// Marks, if there are any, decide in place of the fingerprint.
	Marks Marks `json:"marks,omitzero"`
}

// Identify fingerprints a page by its app, its title and the containers that
// frame it. It leaves out what changes while the page stays the same: digits,
// the rows of lists, what fields hold, switches and every position. The maps
// are drawn in fingerprints, and files without marks are held to them, so they
// must never change.
func Identify(l *screen.Listing) Screen {
	frame := map[string]bool{}
	for n := range l.Tree.All() {
		if n.ID != "" && len(n.Children) > 0 && !within(n, isList) {
			frame[n.ShortID()] = true
		}
	}
	s := Screen{App: l.Tree.App(), Title: asTitle(Title(l))}
	s.ID = digest(append(slices.Sorted(maps.Keys(frame)), s.App, screen.Fold(s.Title))...)[:10]
	return s
}

func (s Screen) titled(now Screen) bool {
	return screen.Fold(asTitle(s.Title)) == screen.Fold(now.Title)
}

func (s Screen) String() string {
	switch {
	case s.Title == "":
		return "a screen of " + s.App
	case s.App == "":
		return quote(s.Title)
	}
	return quote(s.Title) + " of " + s.App
}

// Title is what heads a page: a view that is named as a title, or else the
// topmost words that do not scroll.
func Title(l *screen.Listing) string {
	if best, _ := titleView(l, func(*phone.Node) bool { return false }); best != nil {
		return wordsOn(best)
	}
	return ""
}

func titleView(l *screen.Listing, skip func(*phone.Node) bool) (best *phone.Node, bestRank int) {
	for n := range l.Tree.All() {
		if skip(n) {
			continue
		}
		rank := titleRank(n, l.Tree.Bounds())
		if rank > bestRank || rank > 0 && rank == bestRank && n.Bounds.Max.Y <= best.Bounds.Min.Y {
			best, bestRank = n, rank
		}
	}
	return best, bestRank
}

func titleRank(n *phone.Node, window image.Rectangle) int {
	words, id := wordsOn(n), strings.ToLower(n.ShortID())
	// A title that scrolls heads the page only if the whole page scrolls.
	wholePage := func(n *phone.Node) bool { return n.Scrolls() && n.Bounds.Min.Y < window.Min.Y+window.Dy()/12 }
	heads := id != "title" && n.Bounds.Min.Y < window.Min.Y+window.Dy()/4 && within(n, wholePage)
	movable := func(n *phone.Node) bool { return n.LongClickable } // an icon or a widget
	switch {
	case n.Editable || n.Checkable || !strings.ContainsFunc(words, unicode.IsLetter) || within(n, (*phone.Node).HoldsRows):
		return 0
	case strings.HasSuffix(n.Class, "WebView"):
		return 4
	case strings.HasSuffix(id, "toolbar"), strings.HasSuffix(id, "title") && (heads || !within(n, (*phone.Node).Scrolls)):
		return 3
	case within(n, (*phone.Node).Scrolls), movable(n), within(n, movable):
		return 0
	case n.Text != "":
		return 2
	}
	return 1
}

func asTitle(words string) string {
	title := []rune(withoutNumbers(withoutCounter(screen.Clean(words))))
	return strings.TrimSpace(string(title[:min(len(title), maxTitle)]))
}

// wordsOn is what a visible view says.
func wordsOn(n *phone.Node) string {
	if n.Bounds.Empty() {
		return ""
	}
	if text := screen.Clean(n.Text); text != "" {
		return text
	}
	return screen.Clean(n.Desc)
}

func isList(n *phone.Node) bool { return n.HoldsRows() || n.Scrolls() }

func within(n *phone.Node, is func(*phone.Node) bool) bool {
	for n = n.Parent; n != nil; n = n.Parent {
		if is(n) {
			return true
		}
	}
	return false
}

// Loading reports whether the page shows a spinner, or nothing yet.
func Loading(l *screen.Listing) bool {
	for n := range l.Tree.All() {
		// A wide bar is more often a gauge than a wait.
		if strings.HasSuffix(n.Class, "ProgressBar") && !n.Bounds.Empty() && n.Bounds.Dx() < 2*n.Bounds.Dy() {
			return true
		}
	}
	return l.Empty() || slices.ContainsFunc(l.Texts(), func(s string) bool { return words().loading.MatchString(screen.Fold(s)) })
}

// isDialog reports whether the window floats over another.
func isDialog(l *screen.Listing) bool {
	corner := l.Tree.Bounds().Min
	return corner.X > 0 && corner.Y > 0
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

func quote(s string) string { return `"` + s + `"` }
