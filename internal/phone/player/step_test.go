package player

import (
	"fmt"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

func TestOnlyAControlThatStaysInPlaceHidesARow(t *testing.T) {
	const (
		dump = `<hierarchy><node package="a.b" bounds="[0,0][1000,2000]"><node scrollable="%t" bounds="[0,0][1000,2000]">
			<node text="Add" clickable="true" bounds="[600,1850][1000,1950]"/>%s</node>%s</node></hierarchy>`
		bar = `<node text="Check out" clickable="true" bounds="[0,1800][1000,2000]"/>`
	)
	for name, c := range map[string]struct {
		inList, overList string
		scrolls, want    bool
	}{
		"a bar":                      {overList: bar, scrolls: true, want: true},
		"nothing":                    {scrolls: true},
		"a bar that leaves a strip":  {overList: `<node text="Check out" clickable="true" bounds="[0,1890][1000,2000]"/>`, scrolls: true},
		"a text":                     {overList: `<node text="Total" bounds="[0,1800][1000,2000]"/>`, scrolls: true},
		"a bar that scrolls with it": {inList: bar, scrolls: true},
		"a bar over a fixed page":    {overList: bar},
	} {
		l := screen.NewListing(must.Get(screen.Parse(fmt.Appendf(nil, dump, c.scrolls, c.inList, c.overList))))
		if got := isUnderBar(l, l.Find("Add", screen.Exact)[0]); got != c.want {
			t.Errorf("under %s: got %v", name, got)
		}
	}
}
