package replay

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

const signInRequest = "在商城和集市签到"

var messyApps = []string{phonesim.Mall, phonesim.Market}

// tapLine taps the element whose line on the latest screen fits a pattern, and reports whether there is one.
func (m *model) tapLine(pattern string) bool {
	found := regexp.MustCompile(`(?m)^ *(\d+) .*` + pattern).FindStringSubmatch(m.last.Screen)
	if found != nil {
		m.call("ui.tap", `{"ref":`+found[1]+`}`)
	}
	return found != nil
}

// signInEverywhere goes by what it sees. It goes on from a replay's screen, and tries a failed sign-in once more.
func signInEverywhere(m *model) string {
	apps, failed := messyApps, false
	if strings.Contains(m.Briefing, "Screen of "+phonesim.Market) {
		apps = apps[1:]
	}
	for _, app := range apps {
		if !strings.Contains(m.last.Screen, "Screen of "+app) {
			m.open(app)
		}
		m.tapLine(`"跳过`)
		m.tapLine(`iv_b`)
		if m.shows("我的") && !m.shows("金币") {
			m.tapLine(`"我的"`)
		}
		for range 2 {
			m.tapLine(`"签到"`)
		}
		failed = failed || !m.shows("今日已签到")
	}
	if failed {
		return "抱歉，签到失败了。"
	}
	return "两个都签到了。"
}

// messyDay begins a day that is the same in both apps.
func messyDay(mess *phonesim.Mess, day phonesim.Day) {
	mess.NextDay()
	for _, app := range messyApps {
		mess.SetToday(app, day)
	}
}

func (h *harness) wantSignedIn(mess *phonesim.Mess) {
	h.Helper()
	if !mess.SignedIn(phonesim.Mall) || !mess.SignedIn(phonesim.Market) || mess.Strays() > 0 {
		h.Fatalf("after the taps %q, of which %d went astray:\n%s", h.phone.Taps(), mess.Strays(), h.briefing)
	}
}

func TestWhatOnlySomeRunsMetIsOptional(t *testing.T) {
	t.Parallel()
	quiet, splash, popup := phonesim.Day{}, phonesim.Day{Splash: true}, phonesim.Day{Popup: true}
	for name, taught := range map[string][]phonesim.Day{
		"in one run each": {splash, popup},
		"in both runs":    {{Splash: true, Popup: true}, {Splash: true, Popup: true}},
		"after learning":  {quiet, quiet, popup, splash},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := start(t)
			mess := h.phone.AddMess(1)
			h.script = signInEverywhere
			for _, day := range taught {
				messyDay(mess, day)
				h.say(signInRequest)
				h.wantSignedIn(mess)
			}
			h.script = nil
			for _, day := range []phonesim.Day{quiet, {Splash: true, Popup: true}, popup, splash} {
				messyDay(mess, day)
				if _, err := h.try(signInRequest); err != nil {
					t.Fatalf("%+v: %v\n%s\n%s", day, err, h.briefing, h.only())
				}
				h.wantSignedIn(mess)
			}
		})
	}
}

func TestNothingIsTappedThroughAnUnknownPopUp(t *testing.T) {
	t.Parallel()
	h := start(t)
	mess := h.phone.AddMess(2)
	h.script = signInEverywhere
	for range 2 {
		messyDay(mess, phonesim.Day{})
		h.say(signInRequest)
	}
	h.script = nil
	for app, taps := range map[string]int{phonesim.Mall: 0, phonesim.Market: 2} {
		messyDay(mess, phonesim.Day{})
		mess.SetToday(app, phonesim.Day{Popup: true})
		if _, err := h.try(signInRequest); !errors.Is(err, errNoModel) || h.briefing == "" || len(h.phone.Taps()) != taps {
			t.Errorf("a pop-up in %s: %v after the taps %q", app, err, h.phone.Taps())
		}
	}
}
