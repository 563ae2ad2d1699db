package recorded

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func load(t *testing.T) []Run {
	runs, err := Load(os.DirFS(testenv.Shared(t, "cases/recorded")))
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func (s Step) script() string {
	switch {
	case s.Action == "tap":
		return fmt.Sprintf("input tap %d %d", s.X, s.Y)
	case s.Action == "scroll":
		return "input swipe 500 1500 500 500"
	case s.Text == "\n":
		return "input keyevent 66"
	}
	half := len(s.Text) / 2
	return fmt.Sprintf(`input text "%s"; input text "%s"`, s.Text[:half], s.Text[half:])
}

func TestEveryRunPlaysOnItsOwnInputsAndOnNoOther(t *testing.T) {
	t.Parallel()
	const strays = "input tap 1 1; input text stray; input swipe 500 500 500 1500"
	p := phonesim.New()
	for _, run := range load(t) {
		playback := run.PlayOn(p)
		p.Show(run.App)
		for i, step := range run.Steps {
			if step.Action == "done" {
				break
			}
			p.Shell(t.Context(), strays)
			if p.XML() != step.XML || playback.Made() != i || playback.Finished() || len(playback.Wrong()) != 3*(i+1) {
				t.Fatalf("%s, step %d: %d were made, and %v were wrong", run.Task, i, playback.Made(), playback.Wrong())
			}
			p.Shell(t.Context(), step.script())
		}
		if !playback.Finished() || p.XML() != run.Steps[len(run.Steps)-1].XML {
			t.Errorf("%s stopped after %d inputs", run.Task, playback.Made())
		}
	}
}

func TestATapCountsAnywhereOnTheRecordedRowAndNotOnTheNext(t *testing.T) {
	t.Parallel()
	runs := load(t)
	run := runs[slices.IndexFunc(runs, func(r Run) bool { return r.Task == "pixel-wifi" })]
	p := phonesim.New()
	playback := run.PlayOn(p)
	p.Show(run.App)
	for _, label := range []string{"Connected devices", "Network & internet"} {
		at, _ := p.Find(label)
		p.Shell(t.Context(), fmt.Sprintf("input tap %d %d", at.X, at.Y))
	}
	if wrong := fmt.Sprint(playback.Wrong()); playback.Made() != 1 || wrong != "[tap Connected devices]" {
		t.Errorf("%d were made, and %s were wrong", playback.Made(), wrong)
	}
}

func TestAFaultInTheIndexNamesItsLine(t *testing.T) {
	for _, line := range []string{`{`, `{}`, `{"steps":[{"action":"pinch"}]}`, `{"steps":[{"action":"tap","screen":"no"}]}`} {
		_, err := Load(fstest.MapFS{"tasks.jsonl": {Data: []byte(line)}})
		if err == nil || !strings.HasPrefix(err.Error(), "tasks.jsonl:1: ") {
			t.Errorf("%s gave %v", line, err)
		}
	}
}
