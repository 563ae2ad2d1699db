package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/recorded"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

// A move is the model's answer to the result that it was last sent. Like a real
// model, it knows nothing of the phone but that.
type move func(result string) modelsim.Reply

// onLine answers with what a pattern's group finds in a listing, and otherwise gives up.
func onLine(pattern string, answer func(found string) modelsim.Reply) move {
	line := regexp.MustCompile(`(?m)^ *` + pattern)
	return func(result string) modelsim.Reply {
		found := line.FindStringSubmatch(result)
		if found == nil {
			return modelsim.Say(fmt.Sprintf("I see no %s in: %.1000s", pattern, result))
		}
		return answer(found[1])
	}
}

func tapLine(pattern string) move {
	return onLine(`(\d+) `+pattern, func(ref string) modelsim.Reply { return modelsim.Use("ui_tap", `{"ref":`+ref+`}`) })
}

func useOnLine(pattern, tool, args string) move {
	return onLine(`(\d+) `+pattern, func(string) modelsim.Reply { return modelsim.Use(tool, args) })
}

func report(pattern, format string) move {
	return onLine(`\d+ `+pattern, func(found string) modelsim.Reply { return modelsim.Say(fmt.Sprintf(format, found)) })
}

// userOfRecording has a phone that plays the first run of a task, and a model
// that opens its app and makes the moves, in the shapes of one API's recorded streams.
func userOfRecording(
	t *testing.T, task string, api modelsim.API, moves ...move,
) (*user, recorded.Run, *phonesim.Playback) {
	runs, err := recorded.Load(os.DirFS(testenv.Shared(t, "cases/recorded")))
	must.Do(t, err)
	run := runs[slices.IndexFunc(runs, func(r recorded.Run) bool { return r.Task == task })]
	u := newScriptedUser(t, world.Options{}, func(r modelsim.Request) modelsim.Reply {
		results := r.Results()
		if r.API != api {
			return modelsim.Say("I was asked through " + string(r.API))
		}
		if len(results) == 0 {
			return world.Open(run.App)
		}
		return moves[min(len(results), len(moves))-1](results[len(results)-1].Text)
	})
	dialects := modelsim.Dialects()
	dialect := dialects[slices.IndexFunc(dialects, func(d modelsim.Dialect) bool { return d.API == api })]
	// What is read on the phone reaches a Discord channel only if the owner has named it.
	const config = `{models: {providers: %s}, channels: {discord: {screenshotGroups: [%q]}}}`
	must.Do(t, u.WriteConfig(fmt.Sprintf(config, u.Model.Providers(), discordsim.General)))
	u.setenv(map[string]string{"HERMESD_MODEL": dialect.Ref()})
	delete(u.Install.Env, "OPENAI_BASE_URL")
	return u, run, run.PlayOn(u.Phone)
}

func wantPlayed(t *testing.T, playback *phonesim.Playback, inputs int) {
	t.Helper()
	if !playback.Finished() || playback.Made() != inputs || len(playback.Wrong()) > 0 {
		t.Errorf("%d of %d recorded inputs were made, and these others: %v", playback.Made(), inputs, playback.Wrong())
	}
}

func TestFeishuDMSearchesAndFiltersInRecordedAmazon(t *testing.T) {
	u, run, playback := userOfRecording(t, "amazon-popular", modelsim.Responses,
		tapLine(`button "Search"`),
		useOnLine(`field .* focused`, "ui_input_text", `{"text":"T-shirt"}`),
		useOnLine(`field "T-shirt" focused`, "ui_press", `{"key":"enter"}`),
		tapLine(`button "Filters"`),
		tapLine(`button "Most Purchased"$`),
		tapLine(`button "Women"`),
		tapLine(`button "Show \d+ results"`),
		report(`button "Filters (\d+)"`, "%s filters are on."))
	u.run()
	u.say(run.Goal)
	u.approve(run.App)
	equal(t, "reply", u.next(), "3 filters are on.")
	wantPlayed(t, playback, 7)
}

func TestDiscordMentionAddsAnEventInRecordedCalendar(t *testing.T) {
	u, run, playback := userOfRecording(t, "calendar-event", modelsim.Anthropic,
		tapLine(`button "New Event"`),
		useOnLine(`field "Title" focused`, "ui_input_text", `{"text":"Group Meeting"}`),
		tapLine(`button "\d\d:\d\d [ap]m"`),
		tapLine(`button "OK"`),
		report(`field "(.*)" focused`, "%s has its time."))
	u.run()
	say := func(text string) string {
		return u.Discord.Mention(discordsim.General, discordsim.User{ID: world.DiscordOwner}, text)
	}
	wait := func(fits func(discordsim.Message) bool) string {
		m, err := u.Discord.WaitMessage(u.ctx, discordsim.General, fits)
		must.Do(t, err)
		return m.Text
	}
	must.Do(t, u.Discord.WaitConnected(u.ctx))
	asked := say(run.Goal)
	contains(t, wait(func(m discordsim.Message) bool { return strings.Contains(m.Text, "(#1)") }), run.App)
	say("/approve")
	equal(t, "reply", wait(func(m discordsim.Message) bool { return m.ReplyTo == asked }), "Group Meeting has its time.")
	wantPlayed(t, playback, 4)
}

func TestScheduleTurnsOnWiFiInRecordedSettings(t *testing.T) {
	u, run, playback := userOfRecording(t, "pixel-wifi", modelsim.Gemini,
		tapLine(`button "Network & internet"`),
		tapLine(`button "Internet"`),
		tapLine(`switch "Wi-Fi" off`),
		report(`switch "Wi-Fi" (\w+)`, "Wi-Fi is %s."))
	u.run()
	u.hermesd("cron", "add", "in 1s", run.Goal, "--deliver", "feishu:"+ownerChat, "--allow-app", run.App)
	equal(t, "message", u.next(), "Wi-Fi is on.")
	wantPlayed(t, playback, 3)
}
