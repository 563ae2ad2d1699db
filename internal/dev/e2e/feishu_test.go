package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/proxysim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

func (u *user) useProxy(scheme string) *proxysim.Server {
	proxy, err := proxysim.Start(nil)
	must.Do(u.t, err)
	u.t.Cleanup(proxy.Close)
	const config = `{channels: {feishu: {proxy: %[1]q}, discord: {proxy: %[1]q}}}`
	must.Do(u.t, u.WriteConfig(fmt.Sprintf(config, scheme+"://"+proxy.Addr())))
	return proxy
}

func TestAnAccountsProxyCarriesItsCallsAndItsSocket(t *testing.T) {
	for _, scheme := range []string{"http", "socks5h"} {
		t.Run(scheme, func(t *testing.T) {
			u := newUser(t)
			proxy := u.useProxy(scheme)
			u.run()
			u.say("hello")
			equal(t, "reply", u.next(), "You said: hello")
			_, err := u.Discord.WaitSent(u.ctx, u.sayOnDiscord("hello"), 1)
			must.Do(t, err)
			carried := proxy.Carried()
			contains(t, carried, "/callback/ws/endpoint", "/open-apis/im/v1/messages", "/api/v9/channels/")
			equal(t, "sockets through the proxy", strings.Count(carried, "Upgrade: websocket"), 2)
		})
	}
}

// sayOnDiscord writes to the bot as its owner once it is connected, and returns the chat.
func (u *user) sayOnDiscord(text string) string {
	must.Do(u.t, u.Discord.WaitConnected(u.ctx))
	owner := discordsim.User{ID: world.DiscordOwner}
	chat := u.Discord.DM(owner)
	u.Discord.Say(chat, owner, text)
	return chat
}

func TestSetupByQRCodeGoesThroughTheProxy(t *testing.T) {
	u := newUser(t)
	proxy := u.useProxy("socks5")
	u.hermesd("config", "set", "channels.feishu.domain", u.Feishu.URL)
	for _, name := range []string{"FEISHU_APP_ID", "FEISHU_APP_SECRET", "FEISHU_ALLOWED_USERS"} {
		delete(u.Install.Env, name)
	}
	u.Feishu.ScanQRCode(feishusim.Scan{User: world.FeishuOwner})
	setup := u.Command(u.ctx, "setup")
	setup.Stdin = strings.NewReader(strings.Repeat("\n", 20))
	out, _ := setup.CombinedOutput() // Only its steps for Feishu matter here.
	contains(t, string(out), "the bot is "+feishusim.BotName)
	contains(t, proxy.Carried(), "/oauth/v1/app/registration", "/open-apis/bot/v3/info")
}

func TestAnAccountThatCannotBeBuiltFailsAlone(t *testing.T) {
	u := newUser(t)
	u.Install.Env["DISCORD_BOT_TOKEN"] = "not a token"
	must.Do(t, u.run().WaitLog(u.ctx, "DISCORD_BOT_TOKEN"))
	u.say("hello")
	equal(t, "reply", u.next(), "You said: hello")
	status, _ := u.Output(u.ctx, "status")
	contains(t, status, "discord: stopped", "DISCORD_BOT_TOKEN")
}

func TestWhatIsSaidOnFeishuReachesTheModelWhole(t *testing.T) {
	u := newUser(t)
	u.run()
	prompt := func(p feishusim.Post) string {
		p.User = world.FeishuOwner
		u.Feishu.Say(p)
		u.next()
		requests := u.Model.Requests()
		return requests[len(requests)-1].Prompt()
	}
	files := []feishusim.File{{Name: "costs.csv", Data: []byte("tea,4471\n")}}
	contains(t, prompt(feishusim.Post{Type: "post", Text: "add these up", Files: files}), "add these up", "tea,4471")
	contains(t, prompt(feishusim.Post{Type: "post", Files: files}), "costs.csv", "tea,4471")

	prompt(feishusim.Post{Text: "**87%** left", ChatType: "private"})
	card, err := u.Feishu.WaitText(u.ctx, ownerChat, "**87%**")
	must.Do(t, err)
	contains(t, prompt(feishusim.Post{Text: "why?", ReplyTo: card.ID}), "You said: **87%** left")
}
