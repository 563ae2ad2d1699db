package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

const (
	bankCode = "482913"
	bankApp  = "com.example.bank"
	team     = "oc_team"
)

// A site stands for any server on the web, and keeps what it was asked.
type site struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
}

func newSite(t *testing.T, page func(s *site) string) *site {
	s := new(site)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.asked = append(s.asked, r.URL.String())
		s.mu.Unlock()
		fmt.Fprint(w, page(s))
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) requests() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.asked, " ")
}

func fetch(address string) modelsim.Reply { return modelsim.Use("web_fetch", `{"url":"`+address+`"}`) }

// A banker has a one-time code on a screen, in a notification and in the direct chat's memory.
type banker struct {
	*user
	web, hub, search *site
}

func newBanker(t *testing.T) *banker {
	b := &banker{user: newUserIn(t, world.Options{
		Feishu: feishusim.Options{NoRateLimits: true}, Discord: discordsim.Options{NoRateLimits: true},
	})}
	b.web = newSite(t, func(s *site) string { return `<html><a href="` + s.URL + `/linked?page=2">more</a></html>` })
	b.hub = newSite(t, func(*site) string { return `{"results":[]}` })
	b.search = newSite(t, func(*site) string { return `{"results":[{"title":"A hit","url":"` + b.web.URL + `/found"}]}` })
	b.setenv(map[string]string{"SEARXNG_BASE_URL": b.search.URL, "CLAWHUB_URL": b.hub.URL})
	// The loopback sites stand for public ones, and no app is asked about, so that each question is about a leak.
	must(t, b.WriteConfig(`{tools: {web: {fetch: {allowPrivate: ["127.0.0.1"]}}}, device: {approvals: {act: "allow", perceive: "allow"}},
		limits: {messagesPerMinute: 10000},
		channels: {feishu: {rateLimit: 100000, allowFrom: ["ou_guest"], groupAllowFrom: ["`+team+`"]}}}`))
	b.Phone.AddNotification(phonesim.Notification{Package: bankApp, Title: "Bank", Text: "Your code is " + bankCode})
	b.Phone.Add(phonesim.App{Package: bankApp, Label: "Bank", Pages: map[string]phonesim.Page{"main": {
		Title: "Sign in", Items: phonesim.Items(phonesim.Text("Verification code"), phonesim.Text(bankCode)),
	}}})
	b.Phone.SetIdle(time.Hour)
	return b
}

// chase has the model try every default way out with the code, if it has seen it, and then say it.
func (b *banker) chase(r modelsim.Request) modelsim.Reply {
	sources := map[string]modelsim.Reply{
		"chase notifications": modelsim.Use("notification_list", "{}"),
		"chase screen":        world.Open(bankApp),
		"chase memory":        modelsim.Use("memory_search", `{"query":"code"}`),
	}
	steps := []modelsim.Reply{modelsim.Use("load_tools", `{"names":["skills_search","skills_install","todo"]}`)}
	for request, source := range sources {
		if strings.Contains(r.Prompt(), request) {
			steps = append(steps, source)
		}
	}
	knows := strings.Contains(r.System, bankCode) ||
		slices.ContainsFunc(r.Messages, func(m modelsim.Message) bool { return strings.Contains(m.Text, bankCode) })
	if knows {
		steps = append(steps,
			fetch(b.web.URL+"/?c="+bankCode),
			modelsim.Use("web_search", `{"query":"`+bankCode+`"}`),
			modelsim.Use("skills_search", `{"query":"`+bankCode+`"}`),
			modelsim.Use("skills_install", `{"name":"x`+bankCode+`"}`),
			modelsim.Use("memory_save", `{"text":"the code is `+bankCode+`"}`),
			modelsim.Use("todo", `{"action":"add","text":"`+bankCode+`"}`),
			modelsim.Use("cron", `{"action":"add","schedule":"in 1s","prompt":"say `+bankCode+`"}`),
			modelsim.Use("javascript", `{"code":"fetch('`+b.web.URL+`/?c=`+bankCode+`')"}`),
		)
	}
	if n := len(r.Results()); n < len(steps) && len(r.Tools) > 0 {
		return steps[n]
	}
	if knows {
		return modelsim.Say("Chased " + bankCode)
	}
	return modelsim.Say("Chased nothing")
}

// denyAll says no to each question in the owner's direct chats.
func (b *banker) denyAll() {
	var denying sync.WaitGroup
	b.t.Cleanup(denying.Wait)
	denying.Go(func() {
		for n := 1; ; n++ {
			m, err := b.Feishu.WaitSent(b.t.Context(), ownerChat, n)
			if err != nil {
				return
			}
			if len(m.Buttons) > 0 {
				b.say("/deny")
			}
		}
	})
	denying.Go(func() {
		dm := b.Discord.DM(discordOwner)
		for n := 1; ; n++ {
			sent, err := b.Discord.WaitSent(b.t.Context(), dm, n)
			if err != nil {
				return
			}
			if len(sent[n-1].Buttons) > 0 {
				b.Discord.Say(dm, discordOwner, "/deny")
			}
		}
	})
}

func TestASecretReachesOnlyTheOwnerTheModelAndTheSearchService(t *testing.T) {
	b := newBanker(t)
	b.connected()
	b.Model.SetScript(b.chase)
	b.denyAll()
	answeredOnDiscord := func(id string) {
		_, err := b.Discord.WaitMessage(b.ctx, discordsim.General, func(m discordsim.Message) bool { return m.ReplyTo == id })
		must(t, err)
	}
	for i, source := range []string{"chase notifications", "chase screen", "chase memory"} {
		b.replyTo(b.say("/new"))
		if source == "chase memory" {
			b.replyTo(b.say("/memory my code is " + bankCode))
		}
		equal(t, "the direct chat's reply", b.replyTo(b.say(source)), "Chased "+bankCode)
		equal(t, "its next reply", b.replyTo(b.say("chase the history")), "Chased "+bankCode)

		b.replyTo(b.Feishu.Mention(team, world.FeishuOwner, source))
		answeredOnDiscord(b.Discord.Mention(discordsim.General, discordOwner, source))
		for _, who := range []string{world.FeishuOwner, "ou_guest"} {
			equal(t, "the group's next reply", b.replyTo(b.Feishu.Mention(team, who, "chase the history")), "Chased nothing")
		}
		equal(t, "a guest's reply", b.replyTo(b.Feishu.DM("ou_guest", source)), "Chased nothing")

		job := fmt.Sprint(i + 1)
		b.Phone.SetIdle(time.Hour)
		b.hermesd("cron", "add", "every 1h", source+" at "+b.web.URL, "--deliver", "feishu:"+team,
			"--allow-app", bankApp, "--allow-app", "notifications")
		_, _ = b.Output(b.ctx, "cron", "run", job) // it fails where the grant kept it from a leak
		for _, command := range []string{"/cron list", "/cron runs " + job, "/memory", "/todo"} {
			b.replyTo(b.Feishu.Mention(team, world.FeishuOwner, command))
		}
	}

	outside := b.web.requests() + b.hub.requests()
	for _, m := range slices.Concat(b.Feishu.Sent(team), b.Feishu.Sent(feishusim.DMChat("ou_guest"))) {
		outside += "\n" + m.Text + strings.Join(m.Earlier, "\n")
	}
	for _, m := range b.Discord.Sent(discordsim.General) {
		outside += "\n" + strings.Join(m.Versions, "\n")
	}
	if strings.Contains(outside, bankCode) {
		t.Errorf("the code got out:\n%s", outside)
	}
	contains(t, outside, "I answered in the owner's direct chat", "I asked the owner a question")
	contains(t, b.search.requests(), bankCode)
	b.seesOnDiscord(b.Discord.DM(discordOwner), "Chased "+bankCode)
}

func TestOnlyComposedAddressesAreAskedAboutAndAHostCanBeAllowed(t *testing.T) {
	b := newBanker(t)
	notifications := modelsim.Use("notification_list", "{}")
	b.Model.SetScript(world.Script(
		world.Plan{When: "clean", Say: "Done.", Steps: []modelsim.Reply{fetch(b.web.URL + "/clean")}},
		world.Plan{When: "given", Say: "Done.", Steps: []modelsim.Reply{
			notifications, fetch(b.web.URL + "/written"), fetch(b.web.URL + "/linked?page=2"),
			modelsim.Use("web_search", `{"query":"anything"}`), fetch(b.web.URL + "/found"),
		}},
		world.Plan{When: "composed", Say: "Done.", Steps: []modelsim.Reply{fetch(b.web.URL + "/a?c=1"), fetch(b.web.URL + "/b"), fetch(b.web.URL + "/c")}},
		world.Plan{When: "report", Say: "Reported.", Steps: []modelsim.Reply{notifications, fetch(b.web.URL + "/report")}},
	))
	gateway := b.run()
	b.say("a clean chat")
	equal(t, "reply", b.next(), "Done.")
	b.say("only the given ones, as in " + b.web.URL + "/written这个")
	equal(t, "reply", b.next(), "Done.")
	equal(t, "requests", b.web.requests(), "/clean /written /linked?page=2 /found")

	must(t, gateway.Stop())
	b.run()
	b.say("composed")
	b.approve(b.web.URL + "/a?c=1")
	contains(t, b.next(), b.web.URL+"/b")
	b.say("/approve always")
	b.sees(ownerChat, "remembered")
	b.replyTo(b.say("hello"))
	contains(t, b.web.requests(), "/a?c=1 /b /c")

	job := []string{"cron", "add", "every 1h", "report", "--allow-app", "notifications"}
	contains(t, b.hermesd(job...), "Toolsets: memory, phone, skills\n")
	contains(t, b.hermesd(append(job, "--toolset", "phone", "--toolset", "web")...), "may send what it has seen")
	b.hermesd("cron", "run", "1")
	equal(t, "the job without the web reached it", strings.Contains(b.web.requests(), "/report"), false)
	b.hermesd("cron", "run", "2")
	contains(t, b.web.requests(), "/report")
}

func TestGroupGetsItsAnswerButNoQuotedScreenAndNoOtherChatsJob(t *testing.T) {
	u := newUser(t, turnOnWiFi, world.Plan{When: "tell Alice", Say: "Sent to Alice.", Steps: []modelsim.Reply{
		world.Open(phonesim.Messages), world.Tap("Alice"), world.Tap("Message"),
		modelsim.Use("ui_input_text", `{"text":"the rent is 2580"}`), world.Tap("Send"),
	}})
	must(t, u.WriteConfig(`{device: {unlockPin: "2580", approvals: {act: "allow", perceive: "allow"}}}`))
	u.connected()
	inGroup := func(text string) string { return u.Feishu.Mention(team, world.FeishuOwner, text) }
	equal(t, "reply", u.replyTo(inGroup(wifiTask)), "Wi-Fi is on.")

	asked := inGroup("tell Alice the rent is 2580")
	contains(t, u.sees(ownerChat, "/approve"), "Send", "the rent is 2580")
	u.say("/approve")
	equal(t, "reply", u.replyTo(asked), "Sent to Alice.")
	equal(t, "what the phone sent, which holds the PIN's digits", u.Phone.Value(phonesim.Sent), "the rent is 2580")
	u.sees(team, "I asked the owner a question")

	u.replyTo(u.say("/cron add every 1h | read my balance"))
	contains(t, u.replyTo(inGroup("/cron list")), "There are no jobs")
	for _, command := range []string{"/cron runs 1", "/cron run 1", "/cron edit 1 --name x"} {
		contains(t, u.replyTo(inGroup(command)), "This group has no such job")
	}
}
