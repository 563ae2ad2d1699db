package gateway_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

var turnOnWiFi = world.Plan{
	When:  "Wi-Fi",
	Steps: []modelsim.Reply{world.Open(phonesim.Settings), world.Tap("Network & internet"), world.Tap("Wi-Fi")},
	Read:  regexp.MustCompile(`"Wi-Fi" (on|off)`), Say: "Wi-Fi is %s.",
}

func (h *harness) question(chat string, n int) feishusim.Message {
	h.t.Helper()
	return h.waitText(chat, fmt.Sprintf("(#%d)", n))
}

func TestOnlyAnOwnersPressCountsAndOnlyOnce(t *testing.T) {
	h := start(t, setup{config: withGuest, plans: []world.Plan{turnOnWiFi}})
	h.Feishu.Mention(group, owner, "turn on Wi-Fi")
	card := h.question(group, 1)
	contains(t, card.Text, "Settings", "/approve")

	_, err := h.Feishu.Press(h.ctx, guest, card.ID, "Approve")
	must.Do(t, err)
	h.waitText(group, "Only an owner")
	equal(t, "actions before an owner's yes", len(h.Phone.Actions()), 0)

	for range 2 {
		_, err = h.Feishu.Press(h.ctx, owner, card.ID, "Approve")
		must.Do(t, err)
	}
	h.waitText(group, "No such question")
	h.waitText(group, "Wi-Fi is on.")
	equal(t, "Wi-Fi", h.Phone.Value(phonesim.WiFi), "on")
}

func TestDiscordButtonsAndSlashCommands(t *testing.T) {
	h := start(t, setup{plans: []world.Plan{turnOnWiFi}})
	_, err := h.Discord.WaitCommands(h.ctx)
	must.Do(t, err)
	wait := func(match func(discordsim.Message) bool) discordsim.Message {
		m, err := h.Discord.WaitMessage(h.ctx, discordsim.General, match)
		must.Do(t, err)
		return m
	}
	h.Discord.Mention(discordsim.General, discordOwner, "turn on Wi-Fi")
	card := wait(func(m discordsim.Message) bool { return len(m.Buttons) == 3 })
	_, err = h.Discord.Press(card.ID, discordOwner, "Approve")
	must.Do(t, err)
	wait(func(m discordsim.Message) bool { return m.Text == "Wi-Fi is on." })
	_, err = h.Discord.Slash(discordsim.General, discordOwner, "policy", "safe")
	must.Do(t, err)
	wait(func(m discordsim.Message) bool { return m.Text == "This chat's /policy is `safe`." })
}

func TestDeniedAppIsNotTouchedAndAlwaysIsRemembered(t *testing.T) {
	insist := world.Plan{When: "insist", Steps: []modelsim.Reply{turnOnWiFi.Steps[0], turnOnWiFi.Steps[0]}, Read: turnOnWiFi.Read}
	h := start(t, setup{plans: []world.Plan{insist, turnOnWiFi}})
	h.Feishu.DM(owner, "open Settings, and insist")
	h.question(ownerChat, 1)
	equal(t, "/deny", h.ask(owner, "/deny"), "Denied.")
	h.waitText(ownerChat, "the owner denied this")
	equal(t, "actions", len(h.Phone.Actions()), 0)

	h.Feishu.DM(owner, "now turn on Wi-Fi")
	h.question(ownerChat, 2)
	contains(t, h.ask(owner, "/approve always"), "remembered")
	h.waitText(ownerChat, "Wi-Fi is on.")

	h.stop()
	h.start()
	h.Phone.CloseApps()
	h.Feishu.DM(owner, "flip Wi-Fi again")
	h.waitText(ownerChat, "Wi-Fi is off.")
}

func TestTurnThatHadActedIsReportedNotRepeated(t *testing.T) {
	h := start(t, setup{config: `{device: {approvals: {perceive: "allow", act: "allow"}}}`, plans: []world.Plan{turnOnWiFi}})
	stuck := make(chan struct{})
	h.Phone.OnAction(func(ctx context.Context, kind phonesim.Kind) {
		if kind == phonesim.Tap {
			close(stuck)
			<-ctx.Done()
		}
	})
	h.Feishu.DM(owner, "turn on Wi-Fi")
	<-stuck
	h.stop()
	h.Phone.OnAction(nil)
	h.start()
	contains(t, h.waitText(ownerChat, "interrupted").Text, "Done: open", "Unknown, please check: tap", "Network")
	equal(t, "the chat carries on", h.ask(owner, "hello"), "You said: hello")
	equal(t, "taps", len(h.Phone.Taps()), 0)
}

func TestHandOverFreesThePhoneAndContinueKeepsTheApps(t *testing.T) {
	h := start(t, setup{plans: []world.Plan{
		{When: "handed over", Steps: []modelsim.Reply{modelsim.Use("ui_get_accessibility_tree", "{}")}, Read: regexp.MustCompile(`(Thank you)`), Say: "It says %s."},
		{When: "buy", Steps: []modelsim.Reply{world.Open(phonesim.Shop), world.Tap("Coffee beans"), world.Tap("Checkout"), world.Tap("Pay now")}, Say: "Paid."},
	}})
	contains(t, h.ask(owner, "/continue"), "No task was handed over")
	h.Feishu.DM(owner, "buy the beans")
	h.question(ownerChat, 1)
	h.Feishu.DM(owner, "/approve")
	contains(t, h.question(ownerChat, 2).Text, "Checkout")
	h.Feishu.DM(owner, "/approve")
	contains(t, h.waitText(ownerChat, "Done: ").Text, "/continue")
	equal(t, "payments", h.Phone.Value(phonesim.Payments), "0")
	equal(t, "the task that holds the phone", call(h, control.GetStatus, control.None{}).Phone.Task, "")

	h.Phone.Touch("Pay now")
	h.Feishu.DM(owner, "/continue")
	h.waitText(ownerChat, "It says Thank you.")
	contains(t, h.ask(owner, "/continue"), "No task was handed over")
}

func TestGroupsScreenshotGoesToTheOwnerUnlessAllowed(t *testing.T) {
	h := start(t, setup{config: `{channels: {feishu: {screenshotGroups: ["oc_allowed"]}}}`})
	h.ask(owner, "hello")
	h.Feishu.Mention(group, owner, "/screen")
	h.waitText(group, "direct chat")
	h.Feishu.Mention("oc_allowed", owner, "/screen")
	for _, chat := range []string{ownerChat, "oc_allowed"} {
		_, err := h.Feishu.WaitFor(h.ctx, chat, isPicture)
		must.Do(t, err)
	}
	equal(t, "a picture in the group", slices.ContainsFunc(h.Feishu.Sent(group), isPicture), false)
}

func TestChatWorksWithNoPhoneAndToolsSayWhatToPlugIn(t *testing.T) {
	h := start(t, setup{plans: []world.Plan{{When: "Wi-Fi", Steps: turnOnWiFi.Steps[:1], Read: turnOnWiFi.Read}}})
	h.Phone.SetLink(phonesim.Unplugged)
	equal(t, "chat", h.ask(owner, "hello"), "You said: hello")
	contains(t, h.ask(owner, "turn on Wi-Fi"), "USB")
}

func TestOnlyTheAppsOfConfiguredPlatformsAreOffLimits(t *testing.T) {
	list := func(app string) world.Plan {
		return world.Plan{
			When: app, Steps: []modelsim.Reply{modelsim.Use("notification_list", `{"package":"`+app+`"}`)},
			Read: regexp.MustCompile(`(carries the owner's approvals|\d+ notifications)`), Say: "It says: %s.",
		}
	}
	h := start(t, setup{plans: []world.Plan{list("com.discord"), list("org.telegram.messenger")}})
	h.Feishu.Mention(group, owner, "com.discord")
	h.waitText(group, "carries the owner's approvals")
	h.Feishu.Mention(group, owner, "org.telegram.messenger")
	contains(t, h.question(group, 1).Text, "notifications")
}
