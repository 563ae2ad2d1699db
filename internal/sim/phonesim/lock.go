package phonesim

import (
	"strings"
	"time"
)

// unlockAnimation is how long the lock screen is still reported after the app beneath has the focus.
const unlockAnimation = time.Second

// A lockScreen is the keyguard, with the prompts that share its one window.
type lockScreen struct {
	exists, up bool
	secret     string // "" for a swipe lock
	isPassword bool
	occluded   bool // an app shows over it, as a call or an alarm does

	prompt   prompt
	typed    string
	tries    int
	simAsks  bool
	simTries int
	goneAt   time.Duration // of the phone's clock
}

type prompt int

const (
	noPrompt prompt = iota
	fingerprintPrompt
	secretPrompt
)

// Lock gives the phone a lock screen, a swipe lock if pin is empty, and turns
// the screen off. From then on it locks whenever the screen goes off.
func (p *Phone) Lock(pin string) {
	p.update(func() { p.lock.exists, p.lock.secret = true, pin; p.sleep() })
}

// LockWithPassword is Lock for a lock screen that wants a password.
func (p *Phone) LockWithPassword(password string) {
	p.Lock(password)
	p.update(func() { p.lock.isPassword = true })
}

// LockSIM makes the lock screen ask for the second SIM's PIN before its own.
func (p *Phone) LockSIM() { p.update(func() { p.lock.simAsks = true }) }

// ShowOverLock lets the app in front show, and take input, while the phone stays locked.
func (p *Phone) ShowOverLock() { p.update(func() { p.lock.occluded = true }) }

// Unlock is the owner waking and unlocking the phone by hand.
func (p *Phone) Unlock() { p.update(func() { p.screenOn, p.lock.up = true, false }) }

// UnlockByFace is Unlock as it happens under a script's feet, with the animation still to run.
func (p *Phone) UnlockByFace() { p.update(p.openLock) }

// Locked reports whether the lock screen is up.
func (p *Phone) Locked() bool { return read(p, func() bool { return p.lock.up }) }

// PINTries counts the PINs and passwords submitted, right or wrong.
func (p *Phone) PINTries() int { return read(p, func() int { return p.lock.tries }) }

// SIMTries counts the PINs submitted to the SIM, which allows three.
func (p *Phone) SIMTries() int { return read(p, func() int { return p.lock.simTries }) }

func (p *Phone) sleep() {
	p.screenOn, p.keyboardUp = false, false
	p.lock.up, p.lock.occluded, p.lock.prompt, p.lock.typed = p.lock.exists, false, noPrompt, ""
}

func (p *Phone) openLock() {
	p.lock.up, p.lock.prompt, p.lock.typed = false, noPrompt, ""
	p.lock.goneAt = p.clock + unlockAnimation
}

// usable reports whether input reaches an app.
func (p *Phone) usable() bool { return p.screenOn && (!p.lock.up || p.lock.occluded) }

// dismissLock opens a swipe lock, or brings up its first prompt.
func (p *Phone) dismissLock() {
	switch l := &p.lock; {
	case !p.screenOn || !l.up || l.prompt != noPrompt:
	case l.secret == "" && !l.simAsks:
		l.up = false
	case p.profile.FingerprintFirst && !l.simAsks:
		l.prompt = fingerprintPrompt
	default:
		l.prompt = secretPrompt
	}
}

// skipToSecret is a swipe or the Menu key, either of which passes a fingerprint prompt.
func (p *Phone) skipToSecret() {
	p.dismissLock()
	if p.lock.prompt == fingerprintPrompt {
		p.lock.prompt = secretPrompt
	}
}

func (p *Phone) asksSecret() bool { return !p.usable() && p.lock.up && p.lock.prompt == secretPrompt }

func (p *Phone) lockView() *view {
	field := "lock.pinEntry"
	switch {
	case !p.asksSecret() && p.lock.prompt == fingerprintPrompt:
		return &view{pkg: systemUI, name: "fingerprint", page: Page{Items: Items(Text("Touch the sensor"))}}
	case !p.asksSecret():
		return &view{pkg: systemUI, name: "lock", page: Page{Items: Items(Text("Swipe up to open"))}}
	case p.lock.simAsks:
		field = "lock.simPinEntry"
	case p.lock.isPassword:
		field = "lock.passwordEntry"
	}
	page := Page{Secure: true, Title: "Enter your PIN", Items: Items(Password("PIN area", field))}
	return &view{pkg: systemUI, name: "pin", focus: field, page: page}
}

func (p *Phone) typeSecret(text string) {
	p.lock.typed += text
	if p.profile.OpensAtLastDigit && !p.lock.simAsks && len(p.lock.typed) >= len(p.lock.secret) {
		p.submitSecret()
	}
}

func (p *Phone) submitSecret() {
	typed := p.lock.typed
	p.lock.typed = ""
	switch {
	case len(typed) < 4: // Android does not count so short a try
	case p.lock.simAsks:
		p.lock.simTries++
	default:
		p.lock.tries++
		if typed == p.lock.secret {
			p.openLock()
		}
	}
}

func (p *Phone) simStates() string {
	return strings.Join([]string{"LOADED", either(p.lock.simAsks, "PIN_REQUIRED", "ABSENT")}, ",")
}
