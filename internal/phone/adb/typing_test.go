package adb

import (
	"context"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func TestWithoutAUsableKeyboardChineseIsRefusedWithItsFixAndASCIIGoesAsKeys(t *testing.T) {
	guarded := phonesim.Stock()
	guarded.GuardsSettings = true
	for fix, c := range map[string]struct {
		profile  phonesim.Profile
		setUp    func(*phonesim.Phone)
		inStatus bool
	}{
		"install ADBKeyBoard":           {phonesim.Stock(), func(p *phonesim.Phone) { p.SetADBKeyboard(false) }, true},
		"Disable permission monitoring": {guarded, func(*phonesim.Phone) {}, true},
		"does not listen":               {phonesim.Stock(), (*phonesim.Phone).UseOldADBKeyboard, false},
	} {
		p, d := plugInAs(t, c.profile)
		c.setUp(p)
		chatting(p)
		keyboard := p.Keyboard()
		err := d.Type(t.Context(), "see you 明早八点见 🙂")
		wantNotDone(t, err, phone.ErrNoUnicode)
		status, _ := d.Status(t.Context())
		if !strings.Contains(err.Error(), fix) || strings.Contains(status.Missing[phone.CanUnicode], fix) != c.inStatus {
			t.Errorf("err = %v, and the status says %q, want %q", err, status.Missing[phone.CanUnicode], fix)
		}
		must.Do(t, d.Type(t.Context(), "see you"))
		equal(t, p.Log(), []string{"type see you"})
		equal(t, p.Keyboard(), keyboard)
	}
}

func TestAPinyinKeyboardRewritesNothingAndANewlineIsStillEnter(t *testing.T) {
	p, d := plugInAs(t, phonesim.Xiaomi())
	chatting(p)
	must.Do(t, d.Type(t.Context(), "hello, nine\nagain"))
	equal(t, p.Value(phonesim.Sent), "hello, nine")
	equal(t, p.Value(phonesim.Draft), "again")
}

func TestAHangUpEndsTheTypingAndBringsTheOwnersKeyboardBack(t *testing.T) {
	p, d := plugIn(t)
	chatting(p)
	before := p.Keyboard()
	ctx, cancel := context.WithCancel(t.Context())
	p.OnAction(func(hangUp context.Context, _ phonesim.Kind) { cancel(); <-hangUp.Done() })
	if err := d.Type(ctx, "one\ntwo\n"); err == nil {
		t.Error("no error")
	}
	await(t, p, func() bool { return p.Keyboard() == before })
	equal(t, p.Log(), nil)
}
