package gateway_test

import (
	"net/http"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
)

func TestColleaguesMentionIsNotTakenForTheBotsWhenItsIdentityComesLate(t *testing.T) {
	h := prepare(t, setup{agent: history})
	h.Feishu.Fail(feishusim.BotInfo, feishusim.Fault{Status: http.StatusBadGateway, Times: 1})
	h.start()
	h.Feishu.Say(feishusim.Post{User: owner, Chat: group, Group: true, Text: "@_user_1 lunch?", Mentions: []feishusim.Mention{{ID: "ou_bob", Name: "Bob"}}})
	h.waitLink("feishu", control.Connected)
	equal(t, "the turns before the bot was called", h.reply(h.Feishu.Mention(group, owner, "hello")), "[]")
	equal(t, "messages sent", len(h.Feishu.Sent(group)), 1)
	equal(t, "identity calls", h.Feishu.Calls(feishusim.BotInfo), 2)
}
