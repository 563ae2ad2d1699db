package adb

import (
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func TestThePhoneIsLeftAsItWasFound(t *testing.T) {
	for name, c := range map[string]struct {
		setUp              func(*phonesim.Phone)
		relock, wantScreen bool
	}{
		"awake":      {func(*phonesim.Phone) {}, true, true},
		"dark":       {func(p *phonesim.Phone) { p.SetScreen(false) }, true, false},
		"swipe lock": {func(p *phonesim.Phone) { p.Lock("") }, true, false},
		"hand-over":  {func(p *phonesim.Phone) { p.Lock("") }, false, true},
	} {
		p, d := plugIn(t)
		c.setUp(p)
		must.Do(t, d.Wake(t.Context()))
		must.Do(t, d.Wake(t.Context()))
		if !p.ScreenOn() || p.Locked() || !p.KeptAwake() {
			t.Errorf("%s: not awake for the task", name)
		}
		must.Do(t, d.Restore(t.Context(), c.relock))
		if p.ScreenOn() != c.wantScreen || p.KeptAwake() || len(p.Log()) > 0 {
			t.Errorf("%s: screen on = %t, kept awake = %t, did %q", name, p.ScreenOn(), p.KeptAwake(), p.Log())
		}
	}
}

func TestTheScreenTimeoutReturnsWithoutRestore(t *testing.T) {
	for _, vanish := range []func(*phonesim.Phone, *Driver){
		func(_ *phonesim.Phone, d *Driver) { d.Close() },
		func(p *phonesim.Phone, _ *Driver) { p.SetLink(phonesim.Unplugged) },
	} {
		p, d := plugIn(t)
		must.Do(t, d.Wake(t.Context()))
		vanish(p, d)
		await(t, p, func() bool { return !p.KeptAwake() })
	}
}

func TestTheNextTaskRestoresATimeoutThatARebootLeftRaised(t *testing.T) {
	const setting = " system screen_off_timeout "
	rebooted, d := plugIn(t)
	rebooted.Shell(t.Context(), "settings put"+setting+"120000")
	must.Do(t, d.Wake(t.Context()))
	raised, _ := rebooted.Shell(t.Context(), "settings get"+setting)

	for left, want := range map[string]string{raised: "120000", "1800000": "1800000", "2147483647": "2147483647"} {
		p, d := plugIn(t)
		p.Shell(t.Context(), "settings put"+setting+left)
		must.Do(t, d.Wake(t.Context()))
		must.Do(t, d.Restore(t.Context(), true))
		if got, _ := p.Shell(t.Context(), "settings get"+setting); strings.TrimSpace(got) != want {
			t.Errorf("a timeout of %q became %q, want %s", left, got, want)
		}
	}
}

func TestAPhoneThatRefusesALongerTimeoutIsNudgedAndSaysSo(t *testing.T) {
	p, d := plugInAs(t, phonesim.ColorOS())
	d.nudgeEvery = time.Millisecond
	must.Do(t, d.Wake(t.Context()))
	for range 2 {
		p.SetIdle(time.Hour)
		await(t, p, func() bool { return p.Idle() < time.Minute })
	}
	must.Do(t, d.Restore(t.Context(), true))
	status, err := d.Status(t.Context())
	must.Do(t, err)
	if !strings.Contains(status.Missing[phone.CanStayAwake], "permission monitoring") || status.IdleKnown || len(p.Log()) > 0 {
		t.Errorf("status = %+v, and an app got %q", status, p.Log())
	}
}
