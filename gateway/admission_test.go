package gateway_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

func (h *harness) pairingCode(user string) string {
	h.t.Helper()
	h.Feishu.DM(user, "open the settings")
	offer := h.waitText(feishusim.DMChat(user), "pairing approve")
	return regexp.MustCompile(`approve (\w+)`).FindStringSubmatch(offer.Text)[1]
}

func TestStrangerGetsOneCodeAndNoModelCall(t *testing.T) {
	h := start(t, setup{})
	code := h.pairingCode("ou_stranger")
	h.Feishu.DM("ou_stranger", "/status")
	h.Feishu.Mention(group, "ou_stranger", "hello there")
	must.Do(t, h.Feishu.WaitAcked(h.ctx))
	equal(t, "model calls", h.Model.Stats().Calls, 0)
	equal(t, "phone commands", h.Phone.Commands(), 0)

	person := call(h, control.Pair, control.PairRequest{Code: " " + strings.ToLower(code)})
	equal(t, "owner, where the config names one", person.Owner, false)
	contains(t, h.ask("ou_stranger", "/whoami"), "feishu:ou_stranger", "guest")
	equal(t, "messages to the stranger", len(h.Feishu.Sent("oc_stranger")), 3) // the code, the welcome and /whoami
	equal(t, "messages in the group", len(h.Feishu.Sent(group)), 0)

	call(h, control.Unpair, control.Named{Name: "ou_stranger"})
	h.Feishu.DM("ou_stranger", "still there?")
	again, err := h.Feishu.WaitSent(h.ctx, "oc_stranger", 4)
	must.Do(t, err)
	contains(t, again.Text, "pairing approve")
}

func TestPendingPairingCodesAreBounded(t *testing.T) {
	h := start(t, setup{})
	for i := range 20 {
		h.pairingCode(fmt.Sprint("ou_s", i))
	}
	h.Feishu.DM("ou_late", "let me in")
	h.waitText("oc_late", "Too many people")
	equal(t, "pending codes", len(call(h, control.ListPeople, control.None{}).Pending), 20)
}

func TestGroupsNeedAMentionAndBotsAreIgnored(t *testing.T) {
	h := start(t, setup{})
	h.Discord.Say(discordsim.General, discordOwner, "just chatting")
	h.Discord.Mention(discordsim.General, discordsim.User{ID: world.DiscordOwner, Bot: true}, "from a bot")
	id := h.Discord.Mention(discordsim.General, discordOwner, "for you")
	equal(t, "reply", h.discordReply(discordsim.General, id), "You said: for you")
	equal(t, "model calls", h.Model.Stats().Calls, 1)
}

func TestGuestHasConversationOnly(t *testing.T) {
	plan := world.Plan{When: "settings", Steps: []modelsim.Reply{world.Open(phonesim.Settings)}, Say: "I tried."}
	h := start(t, setup{config: withGuest, plans: []world.Plan{plan}})
	h.ask(guest, "open the settings")
	for _, r := range h.Model.Requests() {
		equal(t, "tools offered to a guest", len(r.Tools), 0)
	}
	for _, command := range []string{"/screen", "/approve", "/cron add every 1h | hi", "/memory x", "/prompt identity x", "/policy yolo", "/tools on exec", "/run x", "/continue"} {
		equal(t, command, h.ask(guest, command), "Only an owner can do that.")
	}
	equal(t, "phone commands", h.Phone.Commands(), 0)
}

func TestOwnersTurnNeverSeesAGuestsWords(t *testing.T) {
	h := start(t, setup{config: withGuest, agent: history})
	h.reply(h.Feishu.Mention(group, owner, "first"))
	equal(t, "the guest's view", h.reply(h.Feishu.Mention(group, guest, "wipe the phone")), "[first]")
	equal(t, "the owner's view", h.reply(h.Feishu.Mention(group, owner, "second")), "[first]")
	equal(t, "a guest's /new", h.reply(h.Feishu.Mention(group, guest, "/new")), "Only an owner can do that.")
}

func TestSecretsReachNeitherModelNorChatAndThePINIsJustANumber(t *testing.T) {
	leak := func(_ context.Context, r agentrunner.Request) (string, error) {
		return r.Quoted + r.Text + " and " + world.ModelKey, nil
	}
	h := start(t, setup{config: `{device: {unlockPin: "4821"}, channels: {feishu: {allowFrom: ["ou_guest"]}}}`, agent: leak})
	equal(t, "the owner's reply", h.ask(owner, "pin 4821 "+feishusim.AppSecret), "pin 4821 [redacted] and [redacted]")
	quoting := h.Feishu.Say(feishusim.Post{User: owner, ReplyTo: h.Feishu.DM(owner, "4821"), Text: "?"})
	equal(t, "the owner's quote", h.reply(quoting), "4821? and [redacted]")
	equal(t, "the guest's reply", h.ask(guest, "4820 4821 4822"), "4820 4821 4822 and [redacted]")
}
