package replay

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

// addRewards installs an app that answers a tap on "Collect" with its value "answer", on the same page or in a dialog.
func (h *harness) addRewards(app string, dialog bool) {
	collect := func(u *phonesim.UI) { u.Set(app+".said", u.Get(app+".answer")) }
	said := func(u *phonesim.UI) phonesim.Item { return phonesim.Text(u.Get(app + ".said")) }
	if dialog {
		collect = phonesim.Do(collect, phonesim.Go("result"))
	}
	h.phone.Add(phonesim.App{Package: app, Label: app, Pages: map[string]phonesim.Page{
		"main": {Title: "Rewards", Items: func(u *phonesim.UI) []phonesim.Item {
			items := []phonesim.Item{phonesim.Text("Every day"), phonesim.Row("Rules", "", nil), phonesim.Button("Collect", collect)}
			if !dialog && u.Get(app+".said") != "" {
				items = append(items, said(u))
			}
			return items
		}},
		"result": {Title: "Result", Dialog: true, Items: func(u *phonesim.UI) []phonesim.Item {
			return []phonesim.Item{said(u), phonesim.Button("Close", phonesim.Back)}
		}},
	}})
}

func (h *harness) newDay(answers map[string]string) {
	h.reset()
	for app, answer := range answers {
		h.phone.Set(app+".said", "")
		h.phone.Set(app+".answer", answer)
	}
}

func TestSuccessIsSeenInEachApp(t *testing.T) {
	t.Parallel()
	const request, first, second = "Collect in both apps", "com.example.first", "com.example.second"
	for _, dialog := range []bool{false, true} {
		t.Run(fmt.Sprint("dialog ", dialog), func(t *testing.T) {
			t.Parallel()
			h := start(t)
			h.addRewards(first, dialog)
			h.addRewards(second, false)
			h.script = func(m *model) string {
				if m.open(first).tap("Collect"); dialog {
					m.tap("Close")
				}
				m.open(second).tap("Collect")
				return "Erledigt."
			}
			day := func(n int) {
				h.newDay(map[string]string{first: fmt.Sprint(n, " Bohnen erhalten"), second: fmt.Sprint("Tag ", n)})
			}
			for n := range 2 {
				day(n)
				h.say(request)
			}
			h.script = nil
			day(17)
			h.contains(h.say(request), `"17 Bohnen erhalten", "Tag 17"`)

			// No list of words knows this refusal.
			day(18)
			h.newDay(map[string]string{first: "Zu viel Andrang"})
			h.script = saying(agentrunner.Failed, func(*model) string { return "Nein." })
			if reply := h.say(request); reply != "Nein." {
				t.Errorf("after a refusal the reply is %q", reply)
			}
			h.contains(h.briefing, "open "+second)

			h.script = nil
			day(19)
			h.contains(h.say(request), "19 Bohnen erhalten")
		})
	}
}

func TestRewordedSuccessIsLearnedAndStillChecked(t *testing.T) {
	t.Parallel()
	const request, app = "Collect", "com.example.first"
	h := start(t)
	h.addRewards(app, false)
	h.teach(request, func(m *model) string {
		h.newDay(map[string]string{app: "Erhalten"})
		m.open(app).tap("Collect")
		return "Erledigt."
	})
	h.newDay(map[string]string{app: "Abgeholt"})
	h.script = func(*model) string { return "Erledigt." }
	h.say(request)
	h.script = nil
	h.newDay(map[string]string{app: "Abgeholt"})
	h.contains(h.say(request), `"Abgeholt"`)
	h.newDay(map[string]string{app: "Zu viel Andrang"})
	if reply, err := h.try(request); !errors.Is(err, errNoModel) {
		t.Errorf("got %q, %v", reply, err)
	}
}

func TestFileWithNoProofStopsAtAComplaint(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.addRewards("com.example.first", false)
	h.write("old.yaml", "steps:\n- {tool: app.open, args: {package_name: com.example.first}}\n- {tool: ui.tap, target: {label: Collect}}\n")
	h.newDay(map[string]string{"com.example.first": "活动太火爆，签到失败，请稍后再试"})
	if reply, err := h.try("/run old"); !errors.Is(err, errNoModel) {
		t.Errorf("got %q, %v", reply, err)
	}
	h.contains(h.briefing, "may have failed")
}

func TestTapThatNeverShowsAnythingIsNotCalledDone(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.addRewards("com.example.first", false)
	h.teach("Collect", func(m *model) string { m.open("com.example.first").tap("Collect"); return "Erledigt." })
	if reply := h.say("Collect"); strings.Contains(reply, "Done") {
		t.Errorf("the reply is %q", reply)
	}
	h.newDay(map[string]string{"com.example.first": "Zu viel Andrang"})
	if reply, err := h.try("Collect"); !errors.Is(err, errNoModel) {
		t.Errorf("got %q, %v", reply, err)
	}
}

func TestValueKeepsItsUnitAndANameIsNoValue(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.phone.Add(phonesim.App{Package: "com.example.car", Pages: map[string]phonesim.Page{"main": {XML: phonesim.XML(
		`<hierarchy><node class="android.widget.FrameLayout" package="com.example.car" bounds="[0,0][1080,2400]">
		<node class="android.widget.TextView" text="ID.4 Pro" bounds="[0,100][1080,200]"/>
		<node class="android.widget.LinearLayout" bounds="[0,400][1080,500]">
			<node class="android.widget.TextView" text="Battery" bounds="[0,400][400,500]"/>
			<node class="android.widget.TextView" text="88" bounds="[500,400][600,500]"/>
			<node class="android.widget.TextView" text="%" bounds="[600,400][650,500]"/>
		</node></node></hierarchy>`)}}})
	h.teach("How full is the car?", func(m *model) string { m.open("com.example.car"); return "Your ID.4 is at 88%." })
	if reply := h.say("How full is the car?"); reply != "Battery: 88%" {
		t.Errorf("the reply is %q", reply)
	}
}

func TestComplaintOutweighsTheUsualLabel(t *testing.T) {
	t.Parallel()
	const app = "com.example.first"
	h := start(t)
	h.phone.Add(phonesim.App{Package: app, Pages: map[string]phonesim.Page{
		"main": {Title: "Rewards", Items: func(u *phonesim.UI) []phonesim.Item {
			items := []phonesim.Item{phonesim.Button("Collect", phonesim.Set(app+".said", "Collected"))}
			if said := u.Get(app + ".said"); said != "" {
				items = append(items, phonesim.Text(said), phonesim.Text(u.Get(app+".answer")))
			}
			return items
		}},
	}})
	h.write("collect.yaml", "steps:\n- {tool: app.open, args: {package_name: "+app+"}}\n"+
		"- {tool: ui.tap, target: {label: Collect}, proof: {shows: [Collected]}}\n")
	for answer, fails := range map[string]bool{
		"Something went wrong while we were handling your request. Please try again later.": true,

		"No internet connection": true, "Request timed out": true, "Can’t connect to the server": true,
		"网络不给力": true, "请求超时": true, "无法连接服务器": true, "登录已过期，请重新登录": true,
		"Come back tomorrow": false, "Can't wait to see you again": false, "明天再来": false,
	} {
		h.newDay(map[string]string{app: answer})
		if reply, err := h.try("/run collect"); errors.Is(err, errNoModel) != fails {
			t.Errorf("%q: got %q, %v", answer, reply, err)
		}
	}
}

func TestSecondAppDoesNotVouchForTheFirst(t *testing.T) {
	t.Parallel()
	const request, first, second = "Collect in both apps", "com.example.first", "com.example.second"
	h := start(t)
	h.addRewards(first, false)
	h.addRewards(second, false)
	h.teach(request, func(m *model) string {
		h.newDay(map[string]string{second: "Erhalten"})
		m.open(first).tap("Collect").open(second).tap("Collect")
		return "Erledigt."
	})
	h.newDay(map[string]string{second: "Erhalten"})
	if reply := h.say(request); strings.Contains(reply, "Done") {
		t.Errorf("the reply is %q", reply)
	}
}
