package adb

import (
	"errors"
	"testing"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/phone/adb/adbtest"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func phoneAt(serial string, addresses ...string) *phonesim.Phone {
	p := phonesim.New()
	p.SetSerial(serial)
	p.SetAddresses(addresses...)
	return p
}

func wantSeveral(t *testing.T, d *Driver, names ...string) {
	t.Helper()
	err := d.Press(t.Context(), phone.KeyHome)
	several, ok := errors.AsType[*phone.SeveralError](err)
	if !ok || !phone.IsNotDone(err) {
		t.Fatalf("err = %v, want several phones", err)
	}
	equal(t, several.Serials, names)
}

func TestSeveralPhonesAreListedByIdentityAndNoneIsOperated(t *testing.T) {
	a, b := phoneAt("AAA", "AAA", "192.0.2.1:5555"), phoneAt("BBB", "127.0.0.1:40001")
	wantSeveral(t, driverFor(t, Options{}, a, b), "AAA", "BBB")
	wantNotDone(t, driverFor(t, Options{Serial: "other"}, a, b).Press(t.Context(), phone.KeyHome), phone.ErrNoPhone)

	must.Do(t, driverFor(t, Options{Serial: "AAA"}, a, b).Press(t.Context(), phone.KeyHome))
	must.Do(t, driverFor(t, Options{Serial: "BBB"}, a, b).Press(t.Context(), phone.KeyTab))
	must.Do(t, driverFor(t, Options{Self: "127.0.0.1:5555"}, a, b).Press(t.Context(), phone.KeyBack))
	equal(t, a.Log(), []string{"key home"})
	equal(t, b.Log(), []string{"key tab", "key back"})
}

func TestAPhoneListedTwiceIsOnePhoneReachedByUSBAndAskedOnceWhoItIs(t *testing.T) {
	p, d := plugInAs(t, phonesim.Xiaomi())
	must.Do(t, d.Press(t.Context(), phone.KeyHome))
	p.ResetLog()
	_, err := d.Status(t.Context())
	must.Do(t, err)
	must.Do(t, d.Press(t.Context(), phone.KeyHome))
	equal(t, p.Commands(), 2)
	equal(t, p.UsedAddress(), p.Serial())
}

func TestAChosenPhoneIsFollowedFromLinkToLinkAndNeverMistakenForAnother(t *testing.T) {
	mine, other := phoneAt("MINE", "192.0.2.1:40001"), phoneAt("OTHER", "192.0.2.2:40001")
	d := driverFor(t, Options{Serial: "MINE"}, other, mine)
	for _, address := range []string{"192.0.2.1:40001", "192.0.2.1:41234", "MINE", "192.0.2.1:5555"} {
		mine.SetAddresses(address)
		must.Do(t, d.Press(t.Context(), phone.KeyHome))
		equal(t, mine.UsedAddress(), address)
	}
	mine.SetLink(phonesim.Unplugged)
	other.SetAddresses("192.0.2.1:5555")
	wantNotDone(t, d.Press(t.Context(), phone.KeyHome), phone.ErrNoPhone)
	equal(t, other.Log(), nil)
}

func TestPhonesThatShareASerialNumberAreToldApart(t *testing.T) {
	a, b := phoneAt("0123456789ABCDEF"), phoneAt("0123456789ABCDEF")
	b.SetSetting("secure android_id", "bbbbbbbbbbbbbbbb")
	names := []string{"0123456789ABCDEF+9774d56d682e549c", "0123456789ABCDEF+bbbbbbbbbbbbbbbb"}
	wantSeveral(t, driverFor(t, Options{Serial: a.Serial()}, a, b), names...)
	must.Do(t, driverFor(t, Options{Serial: names[1]}, a, b).Press(t.Context(), phone.KeyHome))
	equal(t, [][]string{a.Log(), b.Log()}, [][]string{nil, {"key home"}})

	clones := []*phonesim.Phone{phoneAt("EMULATOR", "emulator-5554"), phoneAt("EMULATOR", "emulator-5556")}
	wantSeveral(t, driverFor(t, Options{}, clones...), "emulator-5554", "emulator-5556")
}

func TestLinksThatAreAllDownAreNotSeveralPhones(t *testing.T) {
	p, d := plugInAs(t, phonesim.Xiaomi())
	p.SetLink(phonesim.Offline)
	wantNotDone(t, d.Press(t.Context(), phone.KeyHome), phone.ErrOffline)
	p.SetLink(phonesim.Unauthorized)
	wantNotDone(t, d.Press(t.Context(), phone.KeyHome), phone.ErrUnauthorized)
}

func TestARealServerThatListsOnePhoneTwiceGivesOnePhone(t *testing.T) {
	p := phonesim.New()
	server := adbtest.RealADB(t, p)
	server.Attach(t, p)
	for _, serial := range []string{"", p.Serial()} {
		d := New(Options{Server: server.Server, Serial: serial})
		must.Do(t, d.Press(t.Context(), phone.KeyHome))
		chosen := d.route.chosen.Load()
		must.Do(t, d.Press(t.Context(), phone.KeyHome))
		if chosen == nil || d.route.chosen.Load() != chosen {
			t.Errorf("serial %q: the link was chosen again", serial)
		}
	}
}
