package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

func TestOwnersNotesNeverExpireAndTheModelsCanStillBeFound(t *testing.T) {
	u := newHesitant(t).user
	distilled := make(chan string, 10)
	script := world.Script(
		world.Plan{
			When: "jot", Say: "Jotted.",
			Steps: []modelsim.Reply{modelsim.Use("memory_save", `{"text":"parked on level 3","layer":"notes"}`)},
		},
		world.Plan{
			When: "find", Say: "%s", Read: regexp.MustCompile(`(?s)(.*)`),
			Steps: []modelsim.Reply{modelsim.Use("memory_search", `{"query":"parked"}`)},
		},
	)
	u.Model.SetScript(func(r modelsim.Request) modelsim.Reply {
		if len(r.Tools) > 0 {
			return script(r)
		}
		distilled <- r.Prompt()
		return modelsim.Say("NONE")
	})
	u.connected()
	for i := range 20 {
		u.replyTo(u.say(fmt.Sprintf("/memory typed note %d.", i)))
	}
	u.replyTo(u.say("jot it down"))
	files, err := filepath.Glob(filepath.Join(u.Home, "workspace", "memory", "*", "NOTES.md"))
	must.Do(t, err)
	notes, err := os.ReadFile(files[0])
	must.Do(t, err)
	must.Do(t, os.WriteFile(files[0], regexp.MustCompile(`\d{4}-\d\d-\d\d`).ReplaceAll(notes, []byte("2020-01-01")), 0o600))

	u.replyTo(u.say("/new"))
	_, input, _ := strings.Cut(<-distilled, "Input:")
	equal(t, "what expired", strings.TrimSpace(input), "- 2020-01-01 parked on level 3 (auto)")
	// Distilling goes on in the background, and nothing announces its end.
	for !strings.Contains(u.replyTo(u.say("find it")), "ARCHIVE.md") {
	}
	equal(t, "typed notes", strings.Count(u.replyTo(u.say("/memory")), "typed note"), 20)
}
