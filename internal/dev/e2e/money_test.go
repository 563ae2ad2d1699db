package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

// withPrice starts a gateway that anyone may write to, whose model costs $3 in and $15 out.
func (u *user) withPrice(policies string, usage modelsim.Usage) {
	const config = `{models: {providers: {openai: {models: [{id: "scripted", cost: {input: 3, output: 15}}]}}},
		channels: {feishu: {dmPolicy: "open", allowFrom: ["*"], rateLimit: 100000}}, policies: {%s}}`
	must.Do(u.t, u.WriteConfig(fmt.Sprintf(config, policies)))
	u.Model.SetScript(func(modelsim.Request) modelsim.Reply { return modelsim.Reply{Text: "Fine.", Usage: usage} })
}

// guestAsks sends a guest's nth message and returns the reply.
func (u *user) guestAsks(guest string, n int) string {
	u.t.Helper()
	u.Feishu.DM(guest, "tell me more")
	reply, err := u.Feishu.WaitSent(u.ctx, feishusim.DMChat(guest), n)
	must.Do(u.t, err)
	return reply.Text
}

func TestEachGuestAndTheDayHaveACapByDefault(t *testing.T) {
	u := newUserIn(t, unhurried)
	u.withPrice("", modelsim.Usage{Input: 50_000, Output: 10}) // ¥1.08
	gateway := u.run()
	u.ask("hello there")
	equal(t, "first reply", u.guestAsks("ou_ann", 1), "Fine.")
	equal(t, "second reply", u.guestAsks("ou_ann", 2), "Fine.")
	contains(t, u.guestAsks("ou_ann", 3), "daily budget as a guest")
	contains(t, u.next(), "feishu:ou_ann", "¥2", "policies.guestDailyYuan")

	must.Do(t, gateway.Stop())
	u.run()
	contains(t, u.guestAsks("ou_ann", 4), "daily budget as a guest")
	equal(t, "another guest's reply", u.guestAsks("ou_bob", 1), "Fine.")
	equal(t, "the owner's next message, having been told once", u.ask("hello there"), "Fine.")

	u.Model.SetScript(func(modelsim.Request) modelsim.Reply {
		return modelsim.Reply{Text: "Fine.", Usage: modelsim.Usage{Input: 2_500_000, Output: 10}} // ¥54
	})
	u.ask("hello there")
	u.hermesd("cron", "add", "in 1s", "look around", "--deliver", "feishu:oc_elsewhere")
	contains(t, u.next(), "daily budget of ¥50")
}

func TestCallsAtOnceDoNotPassTheDailyCap(t *testing.T) {
	const chats = 12
	u := newUserIn(t, unhurried)
	u.withPrice("dailyYuan: 2", modelsim.Usage{})
	u.Model.SetScript(func(r modelsim.Request) modelsim.Reply {
		// Each answer takes long enough for the others to be asked, and costs about ¥0.43.
		return modelsim.Reply{
			Text: "Fine.", Delay: 200 * time.Millisecond, Usage: modelsim.Usage{Input: 10, Output: min(4000, r.MaxTokens)},
		}
	})
	u.run()
	for i := range chats {
		u.Feishu.Mention(fmt.Sprint("oc_group", i), world.FeishuOwner, "hello there")
	}
	for i := range chats {
		_, err := u.Feishu.WaitSent(u.ctx, fmt.Sprint("oc_group", i), 1)
		must.Do(t, err)
	}
	if yuan := float64(u.Model.Stats().OutputTokens) * 15 * 7.2 / 1e6; yuan > 2 || yuan < 1.5 {
		t.Errorf("spent ¥%.2f, want just under ¥2", yuan)
	}
}

func TestUsageGoesByTheCatalogueAndMarksAGuess(t *testing.T) {
	u := newUserIn(t, unhurried)
	must.Do(t, u.WriteConfig(`{models: {providers: `+u.Model.Providers()+`}, `+noFeishuLimit+`}`))
	u.Model.SetScript(func(modelsim.Request) modelsim.Reply {
		return modelsim.Reply{Text: "Fine.", Usage: modelsim.Usage{Input: 1_000_000, Output: 1}}
	})
	u.run()
	spentToday := func(model string) string {
		u.ask("/model " + model)
		u.ask("hello there")
		line, _, _ := strings.Cut(u.ask("/usage"), "\n")
		return line[strings.Index(line, "¥"):]
	}
	equal(t, "a model on loopback", spentToday("openai/scripted"), "¥0.00")
	equal(t, "a model in the catalogue", spentToday("deepseek/deepseek-flash"), "¥1.08")
	equal(t, "a model whose price is a guess", spentToday("qwen/qwen3.8-flash"), "¥2.16 (¥1.08 of it at a guessed price)")
}

func TestLongJobOnTheSuggestedModelFitsItsBudget(t *testing.T) {
	u := newUser(t)
	u.setenv(map[string]string{
		"HERMESD_MODEL": "deepseek/deepseek-flash", "DEEPSEEK_API_KEY": world.ModelKey,
		"DEEPSEEK_BASE_URL": u.Model.BaseURL(modelsim.OpenAI),
	})
	u.Model.SetScript(func(r modelsim.Request) modelsim.Reply {
		if len(r.Results()) == 10 {
			return modelsim.Say("The lesson is done.")
		}
		reply := modelsim.Use("memory_search", `{"query":"lesson"}`)
		reply.Usage = modelsim.Usage{Input: 40_000, Output: 500}
		return reply
	})
	u.run()
	u.hermesd("cron", "add", "in 1s", "do the lesson", "--deliver", "feishu:"+ownerChat, "--allow-app", phonesim.Settings)
	equal(t, "message", u.next(), "The lesson is done.")
}
