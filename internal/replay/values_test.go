package replay

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// teachEach has the model do a request once for each value, and then takes the model away.
func (h *harness) teachEach(request string, script func(m *model, value string), values ...string) {
	for _, value := range values {
		h.reset()
		h.script = func(m *model) string { script(m, value); return "OK." }
		h.say(request + value)
	}
	h.script = nil
	h.reset()
}

func search(m *model, text string) { m.open(phonesim.Shop).tap("Search").typeText(text) }

func TestOppositeOrFurtherWishIsNeverAValue(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.teachEach("Search the shop for ", search, "tea", "rice")
	for request, value := range map[string]string{
		"Search the shop for milk and then turn on Wi-Fi": "milk and then turn on Wi-Fi",
		"Search the shop for milk and add it to the cart": "milk",
		"Search the shop for milk if the battery is full": "milk",
		"Don't search the shop for milk":                  "milk",
		"在商店搜索牛奶，然后打开蓝牙":                                  "牛奶",
		"关闭商店的搜索":                                         "关闭",
		"Search the shop for what I like":                 "tea",
	} {
		h.pick = []string{value}
		h.leftToModel(request)
	}
	h.pick = []string{"salt and pepper"}
	h.say("Could the shop find me some salt and pepper")
	if got := h.phone.Value(phonesim.Search); got != "salt and pepper" || h.calls != 1 {
		t.Errorf("searched for %q with %d model calls", got, h.calls)
	}
}

func TestJobAndRunGiveValuesWithNoModel(t *testing.T) {
	t.Parallel()
	h := start(t)
	// The same words twice make a shortcut of their own, which serves as the first run.
	h.teachEach("Search the shop for ", search, "tea", "tea", "tea", "rice")
	h.pick = []string{"milk"}
	job := asJob(store.Grant{Apps: []string{phonesim.Shop}})
	for _, calls := range []int{1, 0} {
		h.reset()
		h.phone.SetScreen(false)
		h.say("Look for milk in the shop", job)
		if got := h.phone.Value(phonesim.Search); got != "milk" || h.calls != calls {
			t.Errorf("searched for %q with %d model calls, want %d", got, h.calls, calls)
		}
	}
	must.Get(h.lib.Save(t.Context(), "job:1", "find"))
	for request, want := range map[string]string{"/run find text=oats": "oats", "Look for milk in the shop": "milk"} {
		h.reset()
		h.phone.SetScreen(false)
		h.say(request, job)
		if got := h.phone.Value(phonesim.Search); got != want || h.calls != 0 {
			t.Errorf("%s: searched for %q with %d model calls", request, got, h.calls)
		}
	}
}

func TestChosenRowIsAValueAndItsShortcutIsMended(t *testing.T) {
	t.Parallel()
	h := start(t)
	pages := map[string]phonesim.Page{}
	var rows []phonesim.Item
	for _, plant := range []string{"Basil", "Mint", "Sage"} {
		rows = append(rows, phonesim.Row(plant, "in a pot", phonesim.Go(plant)))
		pages[plant] = phonesim.Page{Title: plant, Items: func(u *phonesim.UI) []phonesim.Item {
			return []phonesim.Item{phonesim.Row("Waterings", "0"+u.Get(plant), nil), phonesim.Button("Water", phonesim.Count(plant, 1))}
		}}
	}
	pages["main"] = phonesim.Page{Title: "Plants", Items: phonesim.Items(rows...)}
	h.phone.Add(phonesim.App{Package: "com.example.plants", Pages: pages})
	h.teachEach("Give a drink to the ", func(m *model, plant string) { m.open("com.example.plants").tap(plant, "Water") }, "Basil", "Mint")

	h.pick = []string{"sage"}
	h.contains(h.say("The sage is thirsty"), "Waterings 01")
	h.tapped("Sage", "Water")

	h.pick = []string{"thyme"}
	h.reset()
	if _, err := h.try("The thyme is thirsty"); !errors.Is(err, errNoModel) {
		t.Errorf("for a row that is not there: %v", err)
	}
	h.tapped()

	h.phone.Rename("Water", "Pour")
	h.pick, h.script = []string{"mint"}, func(m *model) string { m.tap("Pour"); return "OK." }
	h.reset()
	h.say("The mint is thirsty")
	h.pick, h.script = []string{"basil"}, nil
	h.reset()
	h.say("The basil is thirsty")
	h.tapped("Basil", "Pour")
}

func TestButtonsAndSwitchStatesAreNoValues(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.teachEach("Start the check-in, then tap ", func(m *model, button string) {
		m.open(phonesim.CheckIn).tap("Check in", button)
	}, "Confirm", "Cancel")
	h.teachEach("Turn Wi-Fi ", func(m *model, state string) {
		h.phone.Set(phonesim.WiFi, map[string]string{"on": "off", "off": "on"}[state])
		turnOnWiFi(m)
	}, "on", "off")
	if list := h.list(); len(list) > 0 {
		t.Errorf("learned %+v", list)
	}
}

func TestManyShortcutsKeepTheRequestSmall(t *testing.T) {
	t.Parallel()
	h := start(t)
	file := "description: %s {text}\nparams: [text]\nsteps: [{tool: ui.input_text, args: {text: '{text}'}}]\n"
	for n := range 60 {
		h.write(fmt.Sprint("note", n, ".yaml"), fmt.Sprintf(file, "Write in the notebook that"))
	}
	h.write("zoo.yaml", fmt.Sprintf(file, "Book zoo tickets for"))
	h.script = func(m *model) string { return fmt.Sprint(m.Shortcuts) }
	if offers := h.say("Get me zoo tickets for Monday"); len(offers) > 1000 || !strings.Contains(offers, "Book zoo") {
		t.Errorf("offered %s", offers)
	}
	inGroup := func(turn *store.Turn, _ *agentrunner.Request, _ *handle) { turn.Details.InGroup = true }
	if offers := h.say("Get me zoo tickets for Monday", inGroup); offers != "[]" {
		t.Errorf("a group was offered %s", offers)
	}
}

func TestDenialOfAnOppositeIsNoMatch(t *testing.T) {
	t.Parallel()
	h := start(t)
	file := "description: %s {choice}\nparams: [choice]\nsteps: [{tool: ui.tap, target: {label: '{choice}'}, want: '%s'}]\n"
	h.pick = []string{"Bluetooth"}
	h.write("switch.yaml", fmt.Sprintf(file, "打开", "on"))
	h.leftToModel("把Bluetooth关了")
	h.write("switch.yaml", fmt.Sprintf(file, "Turn off", "off"))
	h.leftToModel("Do not turn off Bluetooth")
}
