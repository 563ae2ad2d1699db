package discord

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

func TestBrokenLinkIsResumedWithWhatWasMissed(t *testing.T) {
	for name, breakLink := range map[string]func(*discordsim.Server){
		"cut":       (*discordsim.Server).DropSockets,
		"op 7":      (*discordsim.Server).AskReconnect,
		"half-open": (*discordsim.Server).GoSilent,
		"code 1001": func(s *discordsim.Server) { s.CloseSockets(1001) },
		"code 4008": func(s *discordsim.Server) { s.CloseSockets(4008) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHarness(t, discordsim.Options{Heartbeat: 500 * time.Millisecond})
			h.up(false)
			h.sim.Say(h.dm, alice, "before")
			h.expect("before")
			breakLink(h.sim)
			_ = h.down()
			h.sim.Say(h.dm, alice, "during")
			h.up(true)
			h.sim.Say(h.dm, alice, "after")
			h.expect("during", "after")
			must.Do(t, h.sim.WaitStats(h.ctx, func(s discordsim.Stats) bool { return s.Sockets == 1 }))
			if s := h.sim.Stats(); s.Identifies != 1 || s.Refused != 0 {
				t.Errorf("stats = %+v, want one identify and no refusal", s)
			}
		})
	}
}

func TestSpoiltReconnectEndsAndTheNextSucceeds(t *testing.T) {
	for name, handshake := range map[string]discordsim.Handshake{
		"no Hello":          discordsim.NoHello,
		"no RESUMED":        discordsim.NoReady,
		"op 7 before Hello": discordsim.ReconnectBeforeHello,
		"op 7 after Hello":  discordsim.ReconnectAfterHello,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHarness(t, discordsim.Options{})
			h.up(false)
			h.sim.SpoilHandshakes(handshake)
			h.sim.DropSockets()
			_ = h.down()
			h.stepTimeout = 100 * time.Millisecond
			h.start()
			_ = h.down()
			h.stepTimeout = time.Minute
			h.up(true)
			h.sim.Say(h.dm, alice, "later")
			h.expect("later")
		})
	}
}

func TestHungAddressRequestEnds(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	h.sim.Inject(discordsim.Fault{Route: discordsim.RouteGateway, Hang: true})
	h.api.timeout = 100 * time.Millisecond
	h.start()
	if err := h.down(); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Run = %v, want a deadline", err)
	}
}

func TestHungUpgradeCanBeCancelled(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	ctx, cancel := context.WithCancel(h.ctx)
	mute := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}))
	defer mute.Close()
	h.stepTimeout = time.Minute
	h.session = resumePoint{id: "1", url: "ws" + strings.TrimPrefix(mute.URL, "http")}
	if err := h.Run(ctx, h); !errors.Is(err, context.Canceled) || h.ctx.Err() != nil {
		t.Errorf("Run = %v, want it cancelled at once", err)
	}
}

func TestLostSessionIsReplaced(t *testing.T) {
	for name, lose := range map[string]func(*harness){
		"op 9":      func(h *harness) { h.sim.InvalidateSessions() },
		"code 4007": func(h *harness) { h.sim.CloseSockets(4007) },
		"code 4009": func(h *harness) { h.sim.CloseSockets(4009) },
		"resumes keep failing": func(h *harness) {
			h.sim.DropSockets()
			for range maxFailedResumes {
				_ = h.down()
				h.sim.SpoilHandshakes(discordsim.ReconnectAfterHello)
				h.start()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, discordsim.Options{})
			h.up(false)
			lose(h)
			_ = h.down()
			h.up(false)
		})
	}
}

func TestSessionOutlivesAnOutage(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	h.up(false)
	h.sim.Inject(discordsim.Fault{Status: 503, Times: -1})
	h.sim.DropSockets()
	for range 2 * maxFailedResumes {
		_ = h.down()
		h.sim.SpoilHandshakes(discordsim.ReconnectAfterHello)
		h.start()
	}
	_ = h.down()
	h.up(true)
}

func TestMessageThatWasNotStoredComesAgain(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	diskFull, failed := errors.New("disk full"), false
	h.onAccept = func(m platforms.Message) error {
		if m.Text == "two" && !failed {
			failed = true
			return diskFull
		}
		return nil
	}
	h.up(false)
	for _, text := range []string{"one", "two", "three"} {
		h.sim.Say(h.dm, alice, text)
	}
	if err := h.down(); !errors.Is(err, diskFull) {
		t.Fatalf("Run = %v, want the inbox's error", err)
	}
	h.up(true)
	h.expect("one", "two", "three")
}

func TestHeartbeatsGoOnWhileTheInboxIsSlow(t *testing.T) {
	t.Parallel()
	h := newHarness(t, discordsim.Options{Heartbeat: 400 * time.Millisecond})
	h.onAccept = func(platforms.Message) error {
		return h.sim.WaitStats(h.ctx, func(s discordsim.Stats) bool { return s.Heartbeats >= 3 })
	}
	h.up(false)
	h.sim.Say(h.dm, alice, "slow")
	h.expect("slow")
}

func TestHeartbeatIsSentOnRequest(t *testing.T) {
	h := newHarness(t, discordsim.Options{Heartbeat: 24 * time.Hour})
	h.up(false)
	h.sim.AskHeartbeat()
	must.Do(t, h.sim.WaitStats(h.ctx, func(s discordsim.Stats) bool { return s.Heartbeats > 0 }))
}

func TestStoppingLeavesNoSocket(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	for range 2 {
		h.up(false)()
		if err := <-h.ended; !errors.Is(err, context.Canceled) {
			t.Errorf("Run = %v, want it cancelled", err)
		}
		must.Do(t, h.sim.WaitStats(h.ctx, func(s discordsim.Stats) bool { return s.Sockets == 0 }))
	}
}

func TestFatalAnswersNameTheFix(t *testing.T) {
	for name, c := range map[string]struct {
		run func(*harness)
		fix string
	}{
		"wrong token":    {func(h *harness) { h.api.token = "wrong"; h.start() }, "Reset Token"},
		"token reset":    {func(h *harness) { h.up(false); h.sim.CloseSockets(4004) }, "Reset Token"},
		"missing intent": {func(h *harness) { h.sim.SetMessageContent(false); h.start() }, "Message Content Intent"},
		"needs shards":   {func(h *harness) { h.up(false); h.sim.CloseSockets(4011) }, "too many servers"},
		"old protocol":   {func(h *harness) { h.up(false); h.sim.CloseSockets(4012) }, "update hermesd"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, discordsim.Options{})
			c.run(h)
			err := <-h.ended
			e, ok := errors.AsType[*platforms.FatalError](err)
			if !ok || !strings.Contains(e.Fix, c.fix) || strings.Contains(e.Error(), h.sim.Token()) {
				t.Errorf("Run = %v, want a FatalError with %q and no token", err, c.fix)
			}
		})
	}
}

func TestCrashLoopNeverSpendsTheIdentifyBudget(t *testing.T) {
	const budget = 12
	h := newHarness(t, discordsim.Options{IdentifyBudget: budget, NoRateLimits: true})
	var err error
	for range 2 * budget {
		h.restart()
		stop := h.start()
		select {
		case <-h.connected:
			stop()
			err = <-h.ended
		case err = <-h.ended:
		}
	}
	if s := h.sim.Stats(); s.Identifies != budget-identifyReserve || s.Refused != 0 || !strings.Contains(err.Error(), "logins are left") {
		t.Errorf("stats = %+v and last error %v, want the reserve kept and explained", s, err)
	}
}

func TestIdentifiesAreSpacedAndALowBudgetIsSpread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b identifyBudget
		limit := discordgo.SessionInformation{Total: 1000, Remaining: 900, ResetAfter: 3_600_000, MaxConcurrency: 1}
		b.spend()
		start := time.Now()
		must.Do(t, b.wait(t.Context(), limit))
		if got := time.Since(start); got != identifyGap {
			t.Errorf("waited %s, want %s", got, identifyGap)
		}
		limit.Remaining = identifyReserve + 60
		if b.wait(t.Context(), limit) == nil {
			t.Error("a low budget was spent at once")
		}
		time.Sleep(time.Minute)
		must.Do(t, b.wait(t.Context(), limit))
	})
}

func TestProxyCarriesCallsAndTheSocket(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	var calls, tunnels atomic.Int32
	forward := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) { calls.Add(1) }, Transport: &http.Transport{}}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			forward.ServeHTTP(w, r)
			return
		}
		tunnels.Add(1)
		far, err := new(net.Dialer).DialContext(h.ctx, "tcp", strings.TrimPrefix(h.sim.URL(), "http://"))
		if err != nil {
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}))
	defer proxy.Close()
	var err error
	h.Adapter, err = newAdapter(settings(h.sim.Token(), h.sim.URL(), proxy.URL))
	must.Do(t, err)
	h.up(false)
	if calls.Load() != 1 || tunnels.Load() != 1 {
		t.Errorf("the proxy saw %d calls and %d tunnels, want one of each", calls.Load(), tunnels.Load())
	}
}

func TestBadOptionsAreExplainedWithoutSecrets(t *testing.T) {
	for want, opts := range map[string]platforms.Settings{
		"DISCORD_BOT_TOKEN": settings("hunter2 x", "https://discord.com", ""),
		"API base":          settings("hunter2", "discord.com", ""),
		"proxy":             settings("x", "https://discord.com", "ftp://me:hunter2@127.0.0.1"),
	} {
		if _, err := newAdapter(opts); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("New = %v, want %q named and no secret", err, want)
		}
	}
}

func TestCheckFindsTheBotAndWhatIsMissing(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	want := platforms.Checkup{Bot: discordsim.BotName,
		Note: "its invite link: https://discord.com/oauth2/authorize?client_id=" + discordsim.BotID + "&scope=bot+applications.commands&permissions=274878008320"}
	if bot, err := h.Check(h.ctx); err != nil || bot != want {
		t.Errorf("Check = %+v, %v, want %+v", bot, err, want)
	}
	h.sim.SetMessageContent(false)
	if bot, err := h.Check(h.ctx); !errors.Is(err, errNoIntent) || bot != want {
		t.Errorf("Check = %+v, %v, want the bot and its missing intent", bot, err)
	}
	h.api.token = "wrong"
	if _, err := h.Check(h.ctx); !errors.Is(err, errRejectedToken) || h.sim.Stats().Identifies != 0 {
		t.Errorf("Check = %v, want a rejected token and no login spent", err)
	}
}
