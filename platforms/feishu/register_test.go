package feishu

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
)

func TestCheckNamesTheBotOrTheFix(t *testing.T) {
	h := unlimited(t)
	if got, err := h.Check(h.ctx); got.Bot != feishusim.BotName || h.sim.Stats().Connects != 0 {
		t.Errorf("got %q, %v, %+v", got.Bot, err, h.sim.Stats())
	}
	for _, secret := range []string{"wrong", ""} {
		s := settings(h.sim.URL)
		s.Values[keyAppSecret] = secret
		_, err := mustNew(t, s).Check(h.ctx)
		if !strings.Contains(fix(err), "FEISHU_APP_SECRET") {
			t.Errorf("secret %q: %v", secret, err)
		}
	}
}

func TestCreateAppByQRCode(t *testing.T) {
	made := func(domain string) app { return app{feishusim.AppID, feishusim.AppSecret, alice, domain} }
	for name, c := range map[string]struct {
		scan   feishusim.Scan
		hiccup bool
		want   app
		err    string
	}{
		"after a bad answer": {scan: feishusim.Scan{User: alice}, hiccup: true, want: made("feishu")},
		"on Lark":            {scan: feishusim.Scan{User: alice, Lark: true}, want: made("lark")},
		"declined":           {scan: feishusim.Scan{Deny: true}, err: "declined"},
		"too late":           {scan: feishusim.Scan{Expired: true}, err: "expired"},
	} {
		t.Run(name, func(t *testing.T) {
			h := unlimited(t)
			got, err := createApp(h.ctx, h.sim.URL, "", func(url string) {
				if !strings.Contains(url, "user_code=") || !strings.Contains(url, "addons=") {
					t.Errorf("shown %s", url)
				}
				if c.hiccup {
					h.sim.Fail(feishusim.Register, feishusim.Fault{Times: 1, Status: http.StatusBadGateway})
				}
				h.sim.ScanQRCode(c.scan)
			})
			if got != c.want || c.err != "" && !says(err, c.err) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestAQRCodeLastsAsLongAsFeishuSays(t *testing.T) {
	h := newHarness(t, feishusim.Options{QRCodeLife: time.Second})
	if _, err := createApp(h.ctx, h.sim.URL, "", func(string) {}); !errors.Is(err, errCodeExpired) {
		t.Errorf("got %v", err)
	}
}
