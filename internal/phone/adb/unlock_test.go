package adb

import (
	"errors"
	"image"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

const testPIN = "135790"

// chatting leaves the cursor in a chat's field, where Enter would send.
func chatting(p *phonesim.Phone) {
	p.Show(phonesim.Messages, "alice")
	p.Touch("Message")
}

func TestAWrongPINIsTriedOnceAndShownNowhere(t *testing.T) {
	for _, profile := range []phonesim.Profile{phonesim.Stock(), phonesim.Xiaomi()} {
		p, d := plugInAs(t, profile)
		p.Lock(testPIN)
		wantNotDone(t, d.Wake(t.Context()), phone.ErrLocked)
		err := d.EnterPIN(t.Context(), "246801")
		if !errors.Is(err, phone.ErrWrongPIN) || phone.IsNotDone(err) || p.PINTries() != 1 {
			t.Fatalf("%s: err = %v after %d tries", profile.Name, err, p.PINTries())
		}
		log, logErr := d.Log(t.Context(), 100)
		must.Do(t, logErr)
		if !strings.Contains(log, "adbd service") || strings.Contains(log, "input text") {
			t.Errorf("%s: the phone's log is:\n%s", profile.Name, log)
		}
	}
}

func TestThePINOpensEachLockScreenAndNoKeyReachesTheApp(t *testing.T) {
	enterOnly := phonesim.Stock()
	enterOnly.Name, enterOnly.OnlyEnterSubmits = "Enter only", true
	for _, profile := range append(phonesim.Profiles(), enterOnly) {
		p, d := plugInAs(t, profile)
		chatting(p)
		p.Lock(testPIN)
		wantNotDone(t, d.Wake(t.Context()), phone.ErrLocked)
		if err := d.EnterPIN(t.Context(), testPIN); err != nil || p.Locked() || len(p.Log()) > 0 {
			t.Errorf("%s: err = %v, locked = %t, and the app got %q", profile.Name, err, p.Locked(), p.Log())
		}
	}
}

func TestThePINGoesNowhereButToThePINField(t *testing.T) {
	lookalike := phonesim.App{Package: "com.example.alarm", Pages: map[string]phonesim.Page{
		"main": {Items: phonesim.Items(phonesim.Password("PIN area", "alarm.pinEntry"))},
	}}
	for name, setUp := range map[string]func(*phonesim.Phone){
		"a dark screen":   func(p *phonesim.Phone) { p.SetScreen(false) },
		"the SIM's PIN":   func(p *phonesim.Phone) { p.LockSIM() },
		"a password":      func(p *phonesim.Phone) { p.LockWithPassword("hunter2"); p.SetScreen(true) },
		"a chat above it": func(p *phonesim.Phone) { p.ShowOverLock() },
		"an app's copy of the PIN pad": func(p *phonesim.Phone) {
			p.Add(lookalike)
			p.Show(lookalike.Package)
			p.ShowOverLock()
			p.Touch("PIN area")
		},
		"a screen that cannot be read": func(p *phonesim.Phone) {
			p.FailDumps(slices.Repeat([]phonesim.DumpFault{phonesim.Killed}, 9)...)
		},
	} {
		p, d := plugIn(t)
		chatting(p)
		p.Lock(testPIN)
		p.SetScreen(true)
		p.Hang() // the frozen copy says that the lock screen has the focus
		setUp(p)
		err := d.EnterPIN(t.Context(), testPIN)
		if !phone.IsNotDone(err) || len(p.Log())+p.PINTries()+p.SIMTries() > 0 {
			t.Errorf("%s: err = %v, after %q, %d tries and %d on the SIM", name, err, p.Log(), p.PINTries(), p.SIMTries())
		}
	}
}

func TestNoStateIsReadFromTheCopyFrozenWhenAnAppHung(t *testing.T) {
	p, d := plugInAs(t, phonesim.AfterAHang())
	chatting(p)
	status, err := d.Status(t.Context())
	if err != nil || status.Locked || status.Size != image.Pt(1080, 2400) {
		t.Errorf("status = %+v, err = %v", status, err)
	}
	if front, err := d.Foreground(t.Context()); err != nil || front.Package != phonesim.Messages {
		t.Errorf("%+v is in front, err = %v", front, err)
	}
	must.Do(t, d.Wake(t.Context()))
	must.Do(t, d.EnterPIN(t.Context(), testPIN))
	if got := p.Log(); len(got) > 0 {
		t.Errorf("the chat got %q", got)
	}
}

// interrupt enters the PIN again and again, with change made one program later
// each time, and passes check the program that came straight after the change.
func interrupt(t *testing.T, change func(*phonesim.Phone), check func(p *phonesim.Phone, next string, err error)) {
	p, d := plugIn(t)
	for moment := int64(1); ; moment++ {
		chatting(p)
		p.Set(phonesim.Draft, "unsent")
		p.Lock(testPIN)
		p.SetScreen(true)
		p.ResetLog()
		var count atomic.Int64
		var next atomic.Pointer[string]
		p.OnProgram(func(args []string) {
			if count.Add(1) == moment {
				next.Store(new(strings.Join(args, " ")))
				change(p)
			}
		})
		err := d.EnterPIN(t.Context(), testPIN)
		if next.Load() == nil {
			return
		}
		check(p, *next.Load(), err)
	}
}

func TestAFaceUnlockAtAnyMomentSendsNothingAndLetsAtMostOneKeyThrough(t *testing.T) {
	t.Parallel()
	interrupt(t, (*phonesim.Phone).UnlockByFace, func(p *phonesim.Phone, next string, err error) {
		leaked := strings.TrimPrefix(p.Value(phonesim.Draft), "unsent")
		if err != nil || len(p.Log()) > 1 || len(leaked) > 1 || p.Value(phonesim.Sent) != "" {
			t.Fatalf("unlocked before %q: err = %v, and the chat got %q", next, err, p.Log())
		}
		// Only an unlock in the very last check before a key can be missed.
		if len(p.Log()) == 1 && !strings.HasPrefix(next, "input") && !strings.HasPrefix(next, "grep") {
			t.Fatalf("unlocked before %q, and the chat got %q", next, p.Log())
		}
	})
}

func TestASIMPromptThatComesUpBetweenTheDigitsIsNeverAnswered(t *testing.T) {
	p, d := plugIn(t)
	p.Lock(testPIN)
	p.SetScreen(true)
	p.OnProgram(func(args []string) {
		if slices.Equal(args, []string{"input", "text", "3"}) {
			p.LockSIM()
		}
	})
	if err := d.EnterPIN(t.Context(), testPIN); err == nil || p.SIMTries() > 0 {
		t.Errorf("err = %v, after %d tries on the SIM", err, p.SIMTries())
	}
}
