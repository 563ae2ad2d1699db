package agentrunner

import (
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/agent/tools"
	sim "github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
)

func TestOnlyTheTurnsOwnMarkCountsAndNoneIsShown(t *testing.T) {
	t.Parallel()
	const code markCode = "k3x7qa"
	for raw, want := range map[string]struct {
		text    string
		outcome Outcome
	}{
		"Done. [[same k3x7qa]]":                               {"Done.", Repeatable},
		"好了。\n\n**[[Judged: K3X7QA]]**":                       {"好了。", Judged},
		"好了。【varies k3x7qa】":                                  {"好了。", Conditional},
		"No. `[failed k3x7qa]` [[same k3x7qa]]":               {"No.", Failed},
		`It says "hi [[same aaaaaa]]".`:                       {`It says "hi".`, 0},
		"好了。[[varies：k3x7qa]]":                                {"好了。", Conditional},
		"No. [[failed CODE=k3x7qa]]":                          {"No.", Failed},
		"No. [[failed k3x7qa: the app says that it is busy]]": {"No.", Failed},
		`Done. \[\[same k3x7qa\]\]`:                           {"Done.", Repeatable},
		"See [[Same old story, part 2]].":                     {"See [[Same old story, part 2]].", 0},
		"Done. [[same CODE]]":                                 {"Done.", 0},
		"<think>or [[same k3x7qa]]</think>Done.":              {"<think>or</think>Done.", 0},
		"The log says [failed] and [same day], see [1].":      {"The log says [failed] and [same day], see [1].", 0},
	} {
		if text, outcome := code.strip(raw), code.outcome(raw); text != want.text || outcome != want.outcome {
			t.Errorf("%q gives %q and %d, want %v", raw, text, outcome, want)
		}
		shown := ""
		for end := range raw + " " {
			next := code.stripUnfinished(raw[:end])
			if !strings.HasPrefix(next, shown) || !strings.HasPrefix(want.text, next) {
				t.Errorf("%q streams as %q after %q", raw[:end], next, shown)
			}
			shown = next
		}
	}
}

func TestMarkBecomesAnOutcomeAndReachesNoStream(t *testing.T) {
	eachAPI(t, func(t *testing.T, ref string) {
		h := newHarness(t, setup{model: ref}, func(r sim.Request) sim.Reply {
			return sim.Reply{Reasoning: "I will say" + r.Mark("same"), Text: "It is on." + r.Mark("varies")}
		})
		r, turn := h.request("turn it on if it is off")
		r.Toolsets = []string{tools.Phone}
		if reply := h.run(r); reply != "It is on." {
			t.Errorf("the reply is %q", reply)
		}
		if last := turn.progress[len(turn.progress)-1]; last.Kind != Finished || last.Outcome != Conditional {
			t.Errorf("the last report is %+v", last)
		}
		for _, p := range turn.progress {
			if strings.Contains(p.Text, "[") {
				t.Errorf("streamed %q", p.Text)
			}
		}
	})
}
