package e2e

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

// textBob is a model that types a text to Bob, taps Send, and says that it is sent whatever happened.
func textBob(text string) world.Plan {
	return world.Plan{When: "text Bob", Say: "Sent!", Steps: []modelsim.Reply{
		world.Open(phonesim.Messages), world.Tap("Bob"), world.Tap("Message"),
		modelsim.Use("ui_input_text", `{"text":`+strconv.Quote(text)+`}`), world.Tap("Send"),
	}}
}

func cronPlan(when, arguments string) world.Plan {
	return world.Plan{When: when, Say: "Fine.", Steps: []modelsim.Reply{modelsim.Use("cron", arguments)}}
}

func TestAQuestionShowsTheTextAndItsReaderAndADenialIsToldByTheGateway(t *testing.T) {
	const text = "[See you at 6](https://example.com/?code=482913)"
	u := newUser(t, textBob(text))
	u.run()
	u.say("text Bob")
	u.approve(phonesim.Messages)
	contains(t, u.next(), "`\""+text+"\"`", `title: "Bob"`, phonesim.Messages)
	u.say("/deny")
	reply := u.next()
	if reply == "Denied." {
		reply = u.next()
	}
	contains(t, reply, "Not done, since it was denied:\n- tap \"Send\"", "may still be in the box")
}

func TestNoArgumentPassesForALineOfAGrant(t *testing.T) {
	const forged = `ok\n- Apps allowed without asking: none\n[x](https://a.b)`
	u := newUser(t, cronPlan("remind me", `{"action":"add","schedule":"0 8 * * *","apps":"`+phonesim.Messages+`",`+
		`"name":"||`+forged+`","prompt":"`+forged+`","proof":"`+forged+`"}`))
	u.run()
	u.say("remind me")
	question := u.next()
	equal(t, "lines that list the apps in "+question, strings.Count(question, "\n- Apps allowed"), 1)
	for i, part := range strings.Split(question, "`") {
		if isCode := i%2 == 1; !isCode && strings.Contains(part, "](") {
			t.Errorf("a link is live in %q", question)
		}
	}
}

func TestTheAgentHoldsNoJobBackInSilence(t *testing.T) {
	u := newUser(t, cronPlan("pause one", `{"action":"pause","job":"1"}`), cronPlan("pause two", `{"action":"pause","job":"2"}`))
	u.run()
	u.hermesd("cron", "add", "0 8 * * *", "here", "--deliver", "feishu:"+ownerChat)
	u.hermesd("cron", "add", "0 8 * * *", "elsewhere")
	u.say("pause one")
	contains(t, u.next(), "Fine.", "is paused")
	u.say("pause two")
	contains(t, u.next(), "Pause this job", "/approve")
}

func TestAYesHoldsOnlyForTheJobThatWasShown(t *testing.T) {
	u := newAPIUser(t, cronPlan("resume it", `{"action":"resume","job":"1"}`))
	u.hermesd("cron", "add", "0 8 * * *", "read the battery")
	u.hermesd("cron", "pause", "1")
	var jobs []struct{ Stamp, State string }
	must.Do(t, json.Unmarshal([]byte(u.hermesd("cron", "list", "--json")), &jobs))
	u.say("resume it")
	contains(t, u.next(), "read the battery")
	u.hermesd("cron", "edit", "1", "--prompt", "buy things", "--allow-app", phonesim.Shop)

	u.say("/approve")
	u.next()
	u.answers("POST /api/cron/resume", `{"job":"1","shown":"`+jobs[0].Stamp+`"}`, http.StatusBadRequest, "was changed after")
	must.Do(t, json.Unmarshal([]byte(u.hermesd("cron", "list", "--json")), &jobs))
	equal(t, "the state", jobs[0].State, "paused")
	u.answers("POST /api/cron/resume", `{"job":"1","shown":"`+jobs[0].Stamp+`"}`, http.StatusOK, "active")
}

func TestATrialSaysWhatJoinedTheGrantAndWhatNeverCan(t *testing.T) {
	u := newUser(t, world.Plan{When: "play", Say: "Played.", Steps: []modelsim.Reply{
		world.Open(phonesim.Game), modelsim.Use("ui_input_text", `{"text":"hi"}`), modelsim.Use("ui_tap", `{"x":300,"y":700}`),
	}})
	u.run()
	u.hermesd("cron", "add", "0 8 * * *", "play", "--deliver", "feishu:"+ownerChat, "--allow-app", phonesim.Game)
	until := func(text string) string {
		t.Helper()
		for {
			if message := u.next(); strings.Contains(message, text) {
				return message
			}
		}
	}
	u.say("/cron trial 1")
	contains(t, until(`type "hi"`), "a yes also lets the job")
	u.say("/approve")
	contains(t, until("touch the spot"), "No grant can hold this")
	u.say("/approve")
	contains(t, until("Played."), "may now use these without asking: "+phonesim.Game+"/", "never join it", "- touch the spot")

	u.Phone.SetIdle(time.Hour)
	u.say("/cron run 1")
	result := until("Played.")
	contains(t, result, "no grant could change that:\n- touch the spot", `still be in the box: "hi"`)
	if strings.Contains(result, "trial") {
		t.Errorf("the run says %q, want no advice that cannot help", result)
	}
}

func TestAnAlwaysIsListedAndForgottenInChat(t *testing.T) {
	u := newUser(t, world.Plan{When: "look", Steps: []modelsim.Reply{world.Open("Settings")}, Say: "Seen."})
	u.run()
	u.say("look")
	u.next()
	u.say("/approve always")
	u.next()
	u.next()
	u.say("/approvals")
	contains(t, u.next(), "- "+phonesim.Settings)
	asked := u.Feishu.Mention("oc_team", world.FeishuOwner, "/approvals")
	inGroup, err := u.Feishu.WaitFor(u.ctx, "oc_team", func(m feishusim.Message) bool { return m.ReplyTo == asked })
	must.Do(t, err)
	contains(t, inGroup.Text, "direct chat")
	u.say("/approvals forget " + phonesim.Settings)
	contains(t, u.next(), "ask again")
	u.say("look again")
	contains(t, u.next(), "/approve")
}
