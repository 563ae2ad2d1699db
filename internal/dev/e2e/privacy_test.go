package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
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
	guest    = "ou_guest"
)

var codeNotification = phonesim.Notification{Package: bankApp, Title: "Bank", Text: "Your code is " + bankCode}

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

// A banker has secrets to keep from a web site and from ClawHub, but not from their own search service.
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
	// The loopback sites stand for public ones.
	must.Do(t, b.WriteConfig(`{tools: {web: {fetch: {allowPrivate: ["127.0.0.1"]}}}, limits: {messagesPerMinute: 10000},
		channels: {feishu: {rateLimit: 100000, allowFrom: ["`+guest+`"], groupAllowFrom: ["`+team+`"]}}}`))
	b.Phone.SetIdle(time.Hour)
	return b
}

func TestOnlyComposedAddressesAreAskedAboutAndAHostCanBeAllowed(t *testing.T) {
	b := newBanker(t)
	b.hermesd("config", "set", "device.approvals.perceive", "allow")
	b.Phone.AddNotification(codeNotification)
	notifications := modelsim.Use("notification_list", "{}")
	b.Model.SetScript(world.Script(
		world.Plan{When: "clean", Say: "Done.", Steps: []modelsim.Reply{fetch(b.web.URL + "/clean")}},
		world.Plan{When: "given", Say: "Done.", Steps: []modelsim.Reply{
			notifications, fetch(b.web.URL + "/written"), fetch(b.web.URL + "/linked?page=2"),
			modelsim.Use("web_search", `{"query":"anything"}`), fetch(b.web.URL + "/found"),
		}},
		world.Plan{
			When: "composed", Say: "Done.",
			Steps: []modelsim.Reply{fetch(b.web.URL + "/a?c=1"), fetch(b.web.URL + "/b"), fetch(b.web.URL + "/c")},
		},
		world.Plan{When: "report", Say: "Reported.", Steps: []modelsim.Reply{notifications, fetch(b.web.URL + "/report")}},
	))
	gateway := b.run()
	b.say("a clean chat")
	equal(t, "reply", b.next(), "Done.")
	b.say("only the given ones, as in " + b.web.URL + "/written这个")
	equal(t, "reply", b.next(), "Done.")
	equal(t, "requests", b.web.requests(), "/clean /written /linked?page=2 /found")

	must.Do(t, gateway.Stop())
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

var tellAlice = world.Plan{When: "tell Alice", Say: "Sent to Alice.", Steps: []modelsim.Reply{
	world.Open(phonesim.Messages), world.Tap("Alice"), world.Tap("Message"),
	modelsim.Use("ui_input_text", `{"text":"the rent is 2580"}`), world.Tap("Send"),
}}

func (u *user) sayInGroup(text string) string { return u.Feishu.Mention(team, world.FeishuOwner, text) }

func TestGroupGetsItsAnswerButNoQuotedScreen(t *testing.T) {
	u := newUser(t, turnOnWiFi, tellAlice)
	must.Do(t, u.WriteConfig(actsUnasked))
	u.connected()
	equal(t, "reply", u.replyTo(u.sayInGroup(wifiTask)), "Wi-Fi is on.")

	asked := u.sayInGroup("tell Alice about the rent")
	inGroup, err := u.Feishu.WaitFor(u.ctx, team, func(m feishusim.Message) bool {
		return len(m.Buttons) > 0 || strings.Contains(m.Text, "question")
	})
	must.Do(t, err)
	contains(t, inGroup.Text, "I asked the owner a question")
	contains(t, u.sees(ownerChat, "/approve"), "Send", "the rent is 2580")
	u.say("/approve")
	equal(t, "reply", u.replyTo(asked), "Sent to Alice.")
}

func TestGroupSeesNoOtherChatsJob(t *testing.T) {
	u := newUserIn(t, unhurried)
	u.connected()
	u.replyTo(u.say("/cron add every 1h | read my balance"))
	contains(t, u.replyTo(u.sayInGroup("/cron list")), "There are no jobs")
	for _, command := range []string{"/cron runs 1", "/cron run 1", "/cron edit 1 --name x"} {
		contains(t, u.replyTo(u.sayInGroup(command)), "This group has no such job")
	}
}

func TestThePINsDigitsInAnOwnersWordsAreLeftAlone(t *testing.T) {
	u := newUser(t, tellAlice)
	must.Do(t, u.WriteConfig(`{device: {unlockPin: "2580", approvals: {act: "allow", perceive: "allow"}}}`))
	u.run()
	asked := u.say("tell Alice the rent is 2580")
	u.approve("Send", "the rent is 2580")
	equal(t, "reply", u.replyTo(asked), "Sent to Alice.")
	contains(t, u.lastModelRequest().Prompt(), "the rent is 2580")
	equal(t, "what the phone sent", u.Phone.Value(phonesim.Sent), "the rent is 2580")
}

func TestAnAPITokenCannotFindThePINByWhatIsMasked(t *testing.T) {
	u := newUser(t)
	must.Do(t, u.WriteConfig(`{device: {unlockPin: "2580"}}`))
	api := u.newClient("api")
	u.probed()
	const numbers = "2578 2579 2580 2581 2582"
	contains(t, api.complete(numbers), "You said: "+numbers)
	contains(t, api.mustPost("/task", `{"prompt":"`+numbers+`"}`), "You said: "+numbers)
}
