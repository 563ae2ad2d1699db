package replay

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

const signInRequest = "在商城和集市签到"

var seeds = flag.Uint64("seeds", 1, "how many months of each kind the two-app job runs")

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
		for m.tapLine(`"跳过`) {
			// The tap is refused if the count has moved on.
		}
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
		m.outcome = agentrunner.Failed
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
		"after learning":  {quiet, quiet, popup},
		"after a retry":   {popup, {Failures: 1}},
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

// A month counts the days of a job on which something was so.
type month struct{ withModel, failing int }

// runMonth runs the job on 30 days, each of which change may alter. It fails the test at a false result or a stray tap.
func runMonth(t *testing.T, seed uint64, change func(day int, app string, drawn *phonesim.Day)) (m month) {
	h := start(t)
	mess := h.phone.AddMess(seed)
	h.script = signInEverywhere
	for day := range 30 {
		failing := false
		for _, app := range messyApps {
			drawn := mess.Today(app)
			change(day, app, &drawn)
			mess.SetToday(app, drawn)
			failing = failing || drawn.Failures > 0
		}
		h.phone.SetScreen(false)
		reply := h.say(signInRequest, asJob(store.Grant{Apps: messyApps}))
		signed := mess.SignedIn(phonesim.Mall) && mess.SignedIn(phonesim.Market)
		if signed == strings.Contains(reply, "失败") || mess.Strays() > 0 {
			t.Fatalf("day %d: signed in %v after the taps %q, and replied %q", day+1, signed, h.phone.Taps(), reply)
		}
		if h.calls > 0 {
			m.withModel++
		} else {
			h.contains(reply, "今日已签到")
		}
		if failing {
			m.failing++
		}
		mess.NextDay()
	}
	t.Logf("seed %d: the model was needed on %d days of 30; a sign-in failed on %d", seed, m.withModel, m.failing)
	return m
}

// With -v this prints the figures of docs/performance.md.
func TestThirtyDaysOfATwoAppJob(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("one failure, seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := runMonth(t, seed, func(day int, app string, drawn *phonesim.Day) {
				drawn.Failures = 0
				if day == (1+9*int(seed))%30 && app == messyApps[seed/2%2] {
					drawn.Failures = 1 + int(seed%2)*100
				}
			})
			if m.withModel > 5 {
				t.Error("want the model on 5 days at most")
			}
		})
		t.Run(fmt.Sprint("failures as drawn, seed ", 100+seed), func(t *testing.T) {
			t.Parallel()
			// Two days teach the job and one the pop-up of each app. A failure is always the model's to look at.
			if m := runMonth(t, 100+seed, func(int, string, *phonesim.Day) {}); m.withModel > 4+m.failing {
				t.Error("want the model on 4 days at most, besides those with a failure")
			}
		})
	}
}
