package e2e

import (
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

const anotherGateway = "Another hermesd is using the same bot or phone"

// twin is the same person with a second home that is set up like the first.
func (u *user) twin() *user {
	other := u.inNewHome()
	must.Do(u.t, other.WriteConfig(actsUnasked))
	return other
}

func TestAMessageThatAnotherGatewayAnsweredIsLeftAlone(t *testing.T) {
	first := newTrusting(t)
	second := first.twin()
	must.Do(t, second.connected().Stop())
	gateway := first.connected()
	equal(t, "reply", first.replyTo(first.say(wifiTask)), "Wi-Fi is on.")
	first.replyTo(first.say("/cron add every 48h | feed the cat"))
	must.Do(t, gateway.Stop())
	calls := len(first.Model.Requests())

	second.run()
	contains(t, second.sees(ownerChat, anotherGateway), second.Home)
	must.Do(t, second.Feishu.WaitStats(second.ctx, func(s feishusim.Stats) bool { return s.Sockets == 1 }))
	second.wifiIsStillOn()
	equal(t, "model calls since", len(first.Model.Requests())-calls, 1)
	contains(t, second.hermesd("doctor"), anotherGateway)
	if jobs := second.hermesd("cron", "list"); strings.Contains(jobs, "cat") {
		t.Errorf("a command ran again:\n%s", jobs)
	}
}

func TestOfTwoGatewaysThatHearOneMessageOneWorksThePhone(t *testing.T) {
	h := newHesitant(t)
	h.run()
	h.twin().run()
	must.Do(t, h.Discord.WaitStats(h.ctx, func(s discordsim.Stats) bool { return s.Connected == 2 }))
	chat := h.sayOnDiscord(wifiTask)
	h.awaitThinking()
	h.awaitThinking()
	h.letGo()
	h.seesOnDiscord(chat, "Wi-Fi is on.")
	h.seesOnDiscord(chat, anotherGateway)
	equal(t, "Wi-Fi", h.Phone.Value(phonesim.WiFi), "on")
	equal(t, "steps on the phone", len(h.Phone.Log()), len(turnOnWiFi.Steps))
}

func TestATaskStopsWhenAnotherGatewayAnswersItsMessage(t *testing.T) {
	h := newHesitant(t)
	h.run()
	model, err := modelsim.Start(modelsim.Options{}, world.Script())
	must.Do(t, err)
	defer model.Close()
	second := h.twin()
	second.Install.Env = h.World.Env()
	second.Install.Env["OPENAI_BASE_URL"] = model.BaseURL(modelsim.OpenAI)
	second.run()
	must.Do(t, h.Discord.WaitStats(h.ctx, func(s discordsim.Stats) bool { return s.Connected == 2 }))

	chat := h.sayOnDiscord(wifiTask)
	contains(t, h.seesOnDiscord(chat, anotherGateway), h.Home)
	h.letGo()
	h.seesOnDiscord(h.sayOnDiscord("and now?"), "You said: and now?")
	h.phoneWasLeftAlone()
}

func TestAPhoneThatAnotherGatewayHoldsIsLeftAlone(t *testing.T) {
	h := newHesitant(t)
	h.connected()
	task := h.say(wifiTask)
	h.awaitThinking()
	h.step <- struct{}{}
	h.awaitThinking()

	model, err := modelsim.Start(modelsim.Options{}, world.Script(readPoints))
	must.Do(t, err)
	defer model.Close()
	second := h.twin()
	second.Install.Env = map[string]string{
		"HERMESD_MODEL": "openai/scripted", "OPENAI_API_KEY": world.ModelKey, "OPENAI_BASE_URL": model.BaseURL(modelsim.OpenAI),
		"ADB_SERVER_SOCKET": h.Install.Env["ADB_SERVER_SOCKET"],
	}
	said, _ := second.Command(h.ctx, "chat", "-q", readPoints.When).CombinedOutput()
	contains(t, string(said), "另一个 hermesd 正在使用这部手机")
	h.letGo()
	equal(t, "the holder's reply", h.replyTo(task), "Wi-Fi is on.")
	contains(t, second.hermesd("chat", "-q", readPoints.When), "120")
}
