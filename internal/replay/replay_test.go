package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

func TestJobLearnsThenReportsAFreshValueWithNoModel(t *testing.T) {
	t.Parallel()
	h := start(t)
	job := func(turn *store.Turn, r *agentrunner.Request, hd *handle) {
		asJob(store.Grant{Apps: []string{phonesim.CheckIn}, Targets: []string{phonesim.CheckIn + ": Confirm"}})(turn, r, hd)
		h.phone.SetScreen(false)
	}
	h.teach("每天签到", checkIn, job)
	if file := h.only(); strings.Contains(file, "130") || strings.Contains(file, "140") || strings.Contains(file, "You have") {
		t.Errorf("the file holds a value or the model's prose:\n%s", file)
	}
	h.phone.Set(phonesim.Points, "777")
	h.contains(h.say("每天签到", job), "Points：787")
	h.contains(h.footnotes, "未调用模型")
	if !h.task.Seen(phonesim.CheckIn, "Checked in") {
		t.Error("the job's proof was not seen")
	}
	// The app is now open on its last page, with an old value.
	reply := h.say("每天签到", job)
	h.contains(reply, "Points：797")
	h.tapped("Check in", "Confirm")
	if strings.Contains(reply, "20") {
		t.Errorf("the time is left in %q", reply)
	}
	if got := h.list()[0]; got.Runs != 2 || got.SuccessRate != 1 || got.CallsSaved != 8 || got.TokensSaved != 8000 {
		t.Errorf("listed as %+v", got)
	}

	h.reset()
	if _, err := h.try("每天签到", asJob(store.Grant{Apps: []string{phonesim.CheckIn}}), func(*store.Turn, *agentrunner.Request,
		*handle) {
		h.phone.SetScreen(false)
	}); !errors.Is(err, errNoModel) || h.phone.Value(phonesim.CheckIns) != "4" {
		t.Errorf("a step outside the grant: %v, %s check-ins", err, h.phone.Value(phonesim.CheckIns))
	}
}

func TestEverydayWordingsNeedNoModel(t *testing.T) {
	t.Parallel()
	for request, c := range map[string]struct {
		script func(*model) string
		want   string
	}{
		"Every morning, check in and tell me my points": {func(m *model) string { return "You earned 10. " + checkIn(m) }, "Points: 150"},
		"Send Bob how are you all": {func(m *model) string {
			m.open(phonesim.Messages).tap("Bob", "Message").typeText("how are you all").tap("Send")
			return "Sent. Anything else?"
		}, `Done. The phone shows "how are you all".`},
		"Is Bluetooth on?": {func(m *model) string { m.open("Settings").tap("Connected devices"); return "No, it is off." },
			"Bluetooth: off"},
		"Open the network settings": {func(m *model) string { m.open("Settings").tap("Network & internet"); return "There." }, "Done."},
		"Open Settings":             {func(m *model) string { m.open("Settings"); return "It is open." }, "Done."},
		"Check the battery": {func(m *model) string { return fmt.Sprintf("It is at %d%% and not charging.", m.battery()) },
			"Battery: 80%\nCharging: no"},
		"Give me my points and battery level": {func(m *model) string {
			return m.open(phonesim.CheckIn).value("Points") + " points. " + readBattery(m)
		}, "Points: 120\nBattery level: 80%"},
	} {
		t.Run(request, func(t *testing.T) {
			t.Parallel()
			h := start(t)
			h.teach(request, c.script)
			h.contains(h.say(request), c.want)
		})
	}
}

func TestStatusOnlyTaskIsLearned(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.teach("看一下电量", func(m *model) string { return fmt.Sprintf("现在电量是 %d%%。", m.battery()) })
	h.phone.SetBattery(37)
	h.contains(h.say("看一下电量"), "电量：37%")
	if h.phone.Dumps() != 0 || len(h.questions) != 0 {
		t.Errorf("%d dumps, questions %q", h.phone.Dumps(), h.questions)
	}
	h.phone.SetLink(phonesim.Unplugged)
	if reply, err := h.try("看一下电量"); err == nil || h.calls != 0 {
		t.Errorf("with no phone: %q, %v, %d model calls", reply, err, h.calls)
	}
}

func TestJudgementTakesOneModelCall(t *testing.T) {
	t.Parallel()
	for request, c := range map[string]struct {
		script func(*model) string
		fresh  string
	}{
		"Tell me only if battery is under 15%": {func(m *model) string { m.battery(); return "[SILENT]" }, `"battery_percent":9`},
		"Summarise the battery page":           {readBattery, `"9%"`},
		"Summarise this page": {func(m *model) string { m.call("ui.get_accessibility_tree", ""); return "Icons." },
			`"Settings"`},
	} {
		h := start(t)
		h.teach(request, saying(agentrunner.Judged, c.script))
		h.phone.SetBattery(9)
		h.script = func(*model) string { return "Judged." }
		if reply := h.say(request); reply != "Judged." || h.calls != 1 {
			t.Errorf("%q: %q after %d calls", request, reply, h.calls)
		}
		h.contains(h.briefing, c.fresh)
	}
}

func TestLongPressIsNotReplayedAsATap(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.teach("Hold Bob", func(m *model) string {
		m.open(phonesim.Messages)
		at, _ := h.phone.Find("Bob")
		m.call("ui.tap", fmt.Sprintf(`{"x":%d,"y":%d,"long_press":true}`, at.X, at.Y))
		return "Held."
	})
	h.say("Hold Bob")
	if actions := h.phone.Actions(); len(actions) != 2 || actions[1].Kind != phonesim.LongPress {
		t.Errorf("did %q", h.phone.Log())
	}
}

func TestSwitchStepNeverTurnsItBack(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.script = turnOnWiFi
	h.say("Turn on Wi-Fi")
	// The second run finds the app open and the switch set.
	h.script = func(m *model) string { m.open("Settings"); return "Wi-Fi is on already." }
	h.say("Turn on Wi-Fi")
	h.script = nil
	h.contains(h.say("Turn on Wi-Fi"), "Wi-Fi: on")
	h.tapped("Network & internet")
	h.phone.Set(phonesim.WiFi, "off")
	h.say("Turn on Wi-Fi")
	h.tapped("Network & internet", "Wi-Fi")
}

func TestRunsThatFoundNothingToDoAreNotLearnedAsDone(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.teach("打开蓝牙", func(m *model) string { m.open("Settings").tap("Connected devices"); return "蓝牙已经开着。" })
	if reply, err := h.try("打开蓝牙"); !errors.Is(err, errNoModel) {
		t.Errorf("replied %q, %v", reply, err)
	}
}

func TestOnlyTheSameWordsFromTheSameOwnerTrigger(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.teach("打开蓝牙", func(m *model) string { m.open("设置").tap("Connected devices", "Bluetooth"); return "好了" })
	for name, c := range map[string]struct {
		text string
		option
	}{
		"look-alike": {"关闭蓝牙", func(*store.Turn, *agentrunner.Request, *handle) {}},
		"other user": {"打开蓝牙", func(t *store.Turn, _ *agentrunner.Request, _ *handle) { t.UserID = "ou_2" }},
		"guest":      {"打开蓝牙", func(t *store.Turn, _ *agentrunner.Request, _ *handle) { t.Owner = false }},
		"quote":      {"打开蓝牙", func(_ *store.Turn, r *agentrunner.Request, _ *handle) { r.Quoted = "x" }},
		"an answer": {"打开蓝牙", func(_ *store.Turn, r *agentrunner.Request, _ *handle) {
			r.History = []agentrunner.Exchange{{Reply: "这个定时任务要做什么？"}}
		}},
	} {
		if _, err := h.try(c.text, c.option); !errors.Is(err, errNoModel) || len(h.phone.Actions()) > 0 {
			t.Errorf("%s: %v, %q", name, err, h.phone.Log())
		}
	}
	h.contains(h.say(" 打开蓝牙。"), "Bluetooth：已开启")
	h.cfg.Tools.Deny = []string{"ui_tap"}
	if _, err := h.try("打开蓝牙"); !errors.Is(err, errNoModel) || len(h.phone.Actions()) > 0 {
		t.Errorf("with a denied tool: %v, %q", err, h.phone.Log())
	}
}

func TestSomeTurnsAreNeverLearned(t *testing.T) {
	t.Parallel()
	send := func(text string) func(*model) string {
		return func(m *model) string {
			m.open(phonesim.Messages).tap("Bob", "Message").typeText(text).tap("Send")
			return "Sent."
		}
	}
	for name, c := range map[string]struct {
		request string
		script  func(*model) string
		deny    string
		steer   []string
		saves   bool
	}{
		"follow-up": {request: "继续", script: turnOnWiFi, saves: true},
		"denied": {request: "Check in", script: func(m *model) string {
			m.open(phonesim.CheckIn).tap("Check in", "Confirm",
				"Cancel")
			return "OK."
		}, deny: "Confirm"},
		"steered": {request: "Turn on Wi-Fi", script: turnOnWiFi, steer: []string{"quickly"}},
		"gave up": {request: "Turn on 5G",
			script: saying(agentrunner.Failed, func(m *model) string { m.open("Settings").tap("Display"); return "No lo encuentro." })},
		"nothing said": {request: "Turn on Wi-Fi", script: saying(0, turnOnWiFi), saves: true},
		"a date":       {request: "Send Bob the date", script: send("December the fifth"), saves: true},
		"a code":       {request: "Send Bob 48213957", script: send("48213957"), saves: true},
		"the PIN":      {request: "Use 739154 and turn on Wi-Fi", script: turnOnWiFi},
		"password":     {request: "My password is hunter, turn on Wi-Fi", script: turnOnWiFi},
		"a swipe on a row": {request: "Archive the chat with Bob", script: func(m *model) string {
			m.open(phonesim.Messages).call("ui.swipe", `{"x1":900,"y1":520,"x2":100,"y2":520}`)
			return "Archived."
		}},
		"a feed": {request: "Open the game and watch two clips", script: func(m *model) string {
			m.open(phonesim.Game).call("ui.scroll", "").call("ui.scroll", "")
			return "Watched."
		}},
		"other tool": {request: "Turn on Wi-Fi and log the fact", script: func(m *model) string {
			_ = access.TaskFrom(m.ctx).Do(m.ctx, access.Op{Tool: "write_file"}, func(context.Context) error { return nil })
			return turnOnWiFi(m)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := start(t)
			if h.deny = c.deny; name == "a feed" {
				h.phone.SetResolution(360, 800) // its screenshots are the slow part
			}
			h.teach(c.request, c.script, func(_ *store.Turn, _ *agentrunner.Request, hd *handle) { hd.steering = c.steer })
			if list := h.list(); len(list) > 0 {
				t.Errorf("learned:\n%s", h.only())
			}
			if _, err := h.lib.Save(t.Context(), "feishu:oc_1", "kept"); (err == nil) != c.saves {
				t.Errorf("save: %v", err)
			}
			for _, e := range must.Get(h.store.Phone(store.DefaultPhone).Episodes(t.Context(), store.Episode{})) {
				for _, private := range []string{"48213957", "739154", "hunter", "fifth"} {
					if strings.Contains(e.Body, private) {
						t.Errorf("stored %s", e.Body)
					}
				}
			}
		})
	}
}

func TestSavedShortcutRunsByNameWithItsParameter(t *testing.T) {
	t.Parallel()
	h := start(t)
	if _, err := h.lib.Save(t.Context(), "feishu:oc_1", "x"); err == nil {
		t.Error("saved with no task")
	}
	h.script = func(m *model) string {
		m.open(phonesim.Messages).tap("Bob", "Message").typeText("It is Friday").tap("Send")
		return "Sent."
	}
	h.say("Send Bob the day")
	h.script = nil
	if _, err := h.lib.Save(t.Context(), "feishu:oc_1", "../x"); err == nil {
		t.Error("saved outside the folder")
	}
	h.contains(must.Get(h.lib.Save(t.Context(), "feishu:oc_1", "发消息")).EN, "/run 发消息 text=…")

	h.phone.Set(phonesim.Draft, "an old draft")
	h.say("/run 发消息 text=“hi {0} $(id)”")
	if sent := h.phone.Value(phonesim.Sent); sent != "It is Friday\nhi {0} $(id)" {
		t.Errorf("sent %q", sent)
	}
	h.contains(strings.Join(h.questions, "\n"), phonesim.Messages, "hi {0} $(id)")
	for command, want := range map[string]string{"/run 发消息": "text", "/run 发消息 txt=a": "no parameter", "/run nope": "There are: 发消息",
		"/run": "Use /run NAME"} {
		_, err := h.try(command)
		h.contains(fmt.Sprint(err), want)
		h.tapped()
	}
}

func TestSaveNamesWhatWasLearned(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.teach("Turn on Wi-Fi", turnOnWiFi)
	h.say("Turn on Wi-Fi")
	must.Get(h.lib.Save(t.Context(), "feishu:oc_1", "WiFi"))
	h.say("Turn on Wi-Fi")
	h.say("/run wifi")
	if list := h.list(); len(list) != 1 || list[0].Name != "wifi" || !list[0].Saved || list[0].Runs != 3 {
		t.Errorf("listed %+v", list)
	}
	if err := h.lib.Remove(t.Context(), "wifi"); err != nil {
		t.Fatal(err)
	}
	if _, err := h.try("Turn on Wi-Fi"); !errors.Is(err, errNoModel) {
		t.Errorf("after its removal: %v", err)
	}
}

func TestDeniedStepEndsTheReplayAndStaysInTheJournal(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.teach("Check in", checkIn)
	var midway []store.Op
	h.phone.OnAction(func(ctx context.Context, kind phonesim.Kind) {
		if kind == phonesim.Tap {
			midway = must.Get(h.store.Ops(ctx, "t3"))
		}
	})
	h.deny = "Confirm"
	_, err := h.try("Check in")
	h.contains(fmt.Sprint(err), "denied", `Not finished: tap "Confirm"`)
	h.tapped("Check in")
	var states []store.OpState
	for _, op := range midway {
		states = append(states, op.State)
	}
	// This is what a crash at that moment would have found.
	if want := []store.OpState{store.OpSucceeded, store.OpRunning, store.OpNotStarted}; !slices.Equal(states, want) || h.calls != 0 {
		t.Errorf("journal %v after %d model calls, want %v", states, h.calls, want)
	}
}

func TestModelGoesOnAndTheShortcutIsMended(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.teach("Turn on Wi-Fi", turnOnWiFi)
	popUp := func(_ context.Context, n int) {
		if n == 2 {
			h.phone.Popup("What is new", "Understood")
		}
	}
	h.phone.OnDump(popUp)
	h.script = func(m *model) string { m.tap("Understood", "Wi-Fi"); return "Wi-Fi is on." }
	h.say("Turn on Wi-Fi")
	h.contains(h.briefing, `tap "Network & internet"`, `Steps left: turn "Wi-Fi" on`)

	h.script = nil
	h.reset()
	h.say("Turn on Wi-Fi")
	h.tapped("Network & internet", "Understood", "Wi-Fi")
	h.phone.OnDump(nil)
	h.reset()
	h.say("Turn on Wi-Fi")
	h.tapped("Network & internet", "Wi-Fi")

	h.phone.Rename("Wi-Fi", "WLAN")
	h.reset()
	h.script = func(m *model) string { m.tap("WLAN"); return "It is on." }
	h.say("Turn on Wi-Fi")
	h.script = nil
	h.reset()
	h.contains(h.say("Turn on Wi-Fi"), "WLAN: on")
	h.contains(h.only(), "Understood")
}

func TestEditedFileIsNeverRewritten(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.teach("Turn on Wi-Fi", turnOnWiFi)
	edited := "# mine\n" + h.only()
	h.write(h.list()[0].Name+".yaml", edited)
	h.phone.Rename("Wi-Fi", "WLAN")
	h.script = func(m *model) string { m.tap("WLAN"); return "It is on." }
	if h.say("Turn on Wi-Fi"); h.only() != edited || h.phone.Value(phonesim.WiFi) != "on" {
		t.Errorf("the file became:\n%s", h.only())
	}
}

func TestFailingShortcutFadesUnlessSaved(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.script = readBattery
	h.say("What is the battery level?")
	must.Get(h.lib.Save(t.Context(), "feishu:oc_1", "level"))
	h.teach("Turn on Wi-Fi", turnOnWiFi)
	h.phone.Rename("Settings", "Preferences")
	for range 4 {
		for _, request := range []string{"Turn on Wi-Fi", "What is the battery level?"} {
			if _, err := h.try(request); !errors.Is(err, errNoModel) || h.briefing == "" {
				t.Fatalf("%q: %v, briefing %q", request, err, h.briefing)
			}
		}
	}
	if list := h.list(); len(list) != 1 || list[0].Name != "level" || list[0].Runs != 4 || list[0].Successes != 0 {
		t.Errorf("listed %+v", list)
	}
}

func TestUpdatedAppIsFollowedByItsAliases(t *testing.T) {
	t.Parallel()
	h := start(t)
	install := func(version, frame string) {
		xml := fmt.Sprintf(`<hierarchy><node class="android.widget.FrameLayout" package="com.example.bank" resource-id="b:id/%s" bounds="[0,0][1080,2400]">
			<node class="android.widget.TextView" text="Account" bounds="[0,100][1080,200]"/>
			<node class="android.widget.TextView" text="Balance: ¥1,2%s0.50" bounds="[0,400][1080,500]"/></node></hierarchy>`, frame, version)
		h.phone.Add(phonesim.App{Package: "com.example.bank", Label: "Bank", Version: version,
			Pages: map[string]phonesim.Page{"main": {XML: phonesim.XML(xml)}}})
		h.reset()
	}
	install("1", "frame")
	h.teach("What is my balance?", func(m *model) string { m.open("com.example.bank"); return "You have ¥1210.50." })
	install("1", "overlay")
	if _, err := h.try("What is my balance?"); !errors.Is(err, errNoModel) {
		t.Errorf("another frame with no update: %v", err)
	}
	install("2", "frame2")
	h.contains(h.say("What is my balance?"), "Balance: ¥1,220.50")
	if aliases := must.Get(h.store.Phone(store.DefaultPhone).MapOf(t.Context(), "com.example.bank")).Aliases; len(aliases) != 1 {
		t.Errorf("aliases %v", aliases)
	}
}

func TestAppLeftOnAnotherKnownPageIsWalkedBack(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.teach("Turn on Wi-Fi", turnOnWiFi)
	h.phone.Show(phonesim.Settings, "battery")
	if _, err := h.try("Turn on Wi-Fi"); !errors.Is(err, errNoModel) || len(h.phone.Actions()) != 1 {
		t.Errorf("on an unknown page: %v, %q", err, h.phone.Log())
	}
	h.reset()
	h.script = readBattery
	h.say("What is the battery level?")
	h.script = nil
	h.contains(h.say("Turn on Wi-Fi"), "Wi-Fi: on")
}

func TestFileFromTheManualRuns(t *testing.T) {
	t.Parallel()
	h := start(t)
	_, example, _ := strings.Cut(string(must.Get(os.ReadFile("../../docs/shortcuts.md"))), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	h.write("tell-points.yaml", example)
	h.contains(h.say("/run tell-points who=Bob"), "Told Bob about 120 points.")
	if sent := h.phone.Value(phonesim.Sent); sent != "I have 120 points" {
		t.Errorf("sent %q", sent)
	}
	h.phone.SetBattery(5)
	_, err := h.try("/run tell-points who=Bob")
	if h.contains(fmt.Sprint(err), "needs 10% of battery"); len(h.phone.Actions()) > 0 {
		t.Errorf("did %q", h.phone.Log())
	}
}

func TestShortcutIsOfferedAsATool(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.write("level.yaml", "steps:\n- {tool: android.get_status, args: {field: battery_percent}}\n")
	h.write("broken.yaml", "steps:\n- tool: nope\n")
	h.script = func(m *model) string {
		var offered []string
		for _, tool := range must.Get(m.session.Tools(m.ctx)) {
			if strings.HasPrefix(tool.Name, "shortcut.") {
				offered = append(offered, fmt.Sprint(tool.Name, " read-only ", tool.ReadOnly))
			}
		}
		return fmt.Sprint(offered, m.call("shortcut.level", "").last.Text)
	}
	h.contains(h.say("use a tool"), "[shortcut.level read-only true]", "Battery: 80%")
	_, err := h.try("/run broken")
	h.contains(fmt.Sprint(err), "broken.yaml:2", `no tool "nope"`)
}

func BenchmarkPlainChatTurn(b *testing.B) {
	h := start(b)
	task := h.guard.Begin(b.Context(),
		store.Turn{ID: 1, Owner: true, Details: store.Details{Settings: store.Settings{Toolsets: []string{"phone"}}}})
	defer task.End()
	agent := Wrap(func(context.Context, agentrunner.Request) (string, error) { return "hi", nil },
		Options{Library: h.lib, Trace: h.server.Trace, Phone: h.client, Config: h.cfg})
	req := agentrunner.Request{Text: "How are you today?", Turn: &handle{h: h, task: task}}
	for b.Loop() {
		must.Get(agent(task.Context(), req))
	}
}
