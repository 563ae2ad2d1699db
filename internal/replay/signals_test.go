package replay

import (
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func switchOnWiFi(m *model) string {
	m.open(phonesim.Settings).tap("Network & internet", "Wi-Fi")
	return "Wi-Fi is on now."
}

func TestATaskIsLearnedAndReplayedThroughADriverOfEightMethods(t *testing.T) {
	t.Parallel()
	h := startWith(t, func(d phone.Driver) phone.Driver { return struct{ phone.Driver }{d} })
	h.teach("turn on Wi-Fi", switchOnWiFi)
	h.say("turn on Wi-Fi")
	if wifi := h.phone.Value(phonesim.WiFi); h.calls != 0 || wifi != "on" {
		t.Errorf("after %d model calls, Wi-Fi is %s", h.calls, wifi)
	}
}

func TestOnlyARealRefusalKeepsATaskFromBeingLearned(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		tool, args string
		shortcuts  int
	}{
		{"ui.click_text", `{"text":"refused: no such row"}`, 1},
		{"app.start_activity", `{"data":"upi://pay"}`, 0},
	} {
		h := start(t)
		h.teach("turn on Wi-Fi", func(m *model) string {
			m.call(c.tool, c.args)
			return switchOnWiFi(m)
		})
		if got := len(h.list()); got != c.shortcuts {
			t.Errorf("after %s %s there are %d shortcuts", c.tool, c.args, got)
		}
	}
}

func TestAToolCountsAsASourceUnlessItOnlyGuides(t *testing.T) {
	t.Parallel()
	for _, guides := range []bool{true, false} {
		h := start(t)
		h.teach("turn on Wi-Fi", func(m *model) string {
			m.Turn.Progress(agentrunner.Progress{Kind: agentrunner.Calling, Tool: "hr__list_skills", Guides: guides})
			return switchOnWiFi(m)
		})
		if asksModel := strings.Contains(h.only(), "ask:"); asksModel == guides {
			t.Errorf("with Guides %t:\n%s", guides, h.only())
		}
	}
}
