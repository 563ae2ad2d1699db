package shortcuts

import (
	"fmt"
	"image"
	"testing"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

func TestRecorderKeepsATurnedPageButNotARowPushedAside(t *testing.T) {
	list := func(labels ...string) *screen.Listing {
		root := &phone.Node{Package: "com.example.mail", Scrollable: true, Bounds: image.Rect(0, 0, 1080, 2400)}
		for i, label := range labels {
			root.Children = append(root.Children,
				&phone.Node{Text: label, Clickable: true, Bounds: image.Rect(0, 400+200*i, 1080, 600+200*i)})
		}
		return screen.NewListing(phone.NewTree(root))
	}
	inbox := list("a", "b", "c", "d", "e")
	for name, c := range map[string]struct {
		before, after *screen.Listing
		steps         int
	}{
		"a turned page":        {inbox, list("v", "w", "x", "y", "z"), 1},
		"an archived row":      {inbox, list("b", "c", "d", "e", "f"), 0},
		"an unreadable screen": {list(), inbox, 0},
	} {
		var said string
		r := &recorder{Scene: Scene{Mark: func(*Event) {}, Report: func(line string) { said += fmt.Sprintln(line) }},
			size: image.Pt(1080, 2400), now: c.after}
		r.infer(c.before, []gesture{{from: image.Pt(800, 500), to: image.Pt(200, 500), moved: true}})
		if len(r.events) != c.steps {
			t.Errorf("%s gave %d steps: %s", name, len(r.events), said)
		}
	}
}
