package footnote

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

func TestEachByteCountsOnceAndAWholeTextNeedsNoNote(t *testing.T) {
	var notes List
	ctx, file := notes.Collect(t.Context()), notice.TheFile("a.txt")
	for _, step := range []struct {
		from, to int
		want     string
	}{{999, 1000, "(<1%)"}, {0, 300, "(30%)"}, {0, 300, "(30%)"}, {200, 998, "(99%)"}, {500, 999, ""}} {
		Shown(ctx, file, step.from, step.to, 1000)
		if got := notes.Text().EN; !strings.Contains(got, step.want) || (got == "") != (step.want == "") {
			t.Errorf("after %d to %d: %q, want %q", step.from, step.to, got, step.want)
		}
	}
}

func TestNamesStayTextAndManyStayShort(t *testing.T) {
	var notes List
	ctx := notes.Collect(t.Context())
	for i := range 100 {
		Shown(ctx, notice.TheFile(fmt.Sprint("`\n<at id=all>", i, strings.Repeat("x", 500))), 0, 1, 2)
		Add(ctx, notice.HistoryLeftOut())
	}
	got := notes.Text().EN
	if len(got) > 1000 || strings.Count(got, "`") != 10 || strings.Count(got, "\n") != 1 || strings.Contains(got, "<at") ||
		!strings.Contains(got, "95 more") {
		t.Errorf("notes = %q", got)
	}
}
