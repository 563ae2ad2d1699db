// Package phonetest holds a [phone.Driver] to its contract, on a simulated
// Android phone. It is for the tests of outside programs too.
package phonetest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/phone/adb"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

// A Subject is a driver under test.
type Subject struct {
	// Way is what its Status must give.
	Way phone.Way
	// Make is one of [Makes]. Empty is stock Android.
	Make string
	// Connect returns a driver for a fresh phone, without touching it. Run closes the driver.
	Connect func(*testing.T, *Phone) phone.Driver
}

// Makes names the makes of phone that can be simulated, each with its vendor's quirks.
func Makes() (names []string) {
	for _, profile := range phonesim.Profiles() {
		names = append(names, profile.Name)
	}
	return names
}

// Run checks each promise of the contract in a subtest. An optional interface is checked if the driver has it.
func Run(t *testing.T, s Subject) {
	profiles := phonesim.Profiles()
	i := slices.Index(Makes(), cmp.Or(s.Make, phonesim.Stock().Name))
	if i < 0 {
		t.Fatalf("no make is named %q: use one of %q", s.Make, Makes())
	}
	for _, name := range slices.Sorted(maps.Keys(promises)) {
		t.Run(name, func(t *testing.T) {
			p := &Phone{t, profiles[i], phonesim.NewAs(profiles[i])}
			d := s.Connect(t, p)
			defer d.Close()
			if p.sim.Commands() != 0 {
				t.Error("making the driver touched the phone")
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			promises[name](rig{t, ctx, s.Way, p.profile, p.sim, d, p.Driver})
		})
	}
}

// A Phone is a simulated phone. Each method opens a way to it, on loopback, until the test ends.
type Phone struct {
	t       *testing.T
	profile phonesim.Profile
	sim     *phonesim.Phone
}

func (p *Phone) serve(s *phonesim.Server, err error) string {
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(s.Close)
	return s.Addr()
}

// Driver has the eight methods and no more, to stand at the far end of a transport of one's own.
func (p *Phone) Driver() phone.Driver {
	return struct{ phone.Driver }{adb.New(adb.Options{Server: p.ADBServer()})}
}

// ADBServer is the HOST:PORT of an adb server that has the phone attached.
func (p *Phone) ADBServer() string { return p.serve(phonesim.ServeADB(p.sim)) }

// ADBDaemons are the phone's addresses for `adb connect`. Some makes are attached twice.
func (p *Phone) ADBDaemons() []string {
	addresses := []string{p.serve(phonesim.ServeADBD(p.sim))}
	if p.profile.ListedTwice {
		addresses = append(addresses, p.serve(phonesim.ServeADBD(p.sim)))
	}
	return addresses
}

// Serial is the phone's serial number.
func (p *Phone) Serial() string { return p.sim.Serial() }

// AppServer is the URL of the Android app's MCP server.
func (p *Phone) AppServer() string {
	return "http://" + p.serve(phonesim.ServeApp(p.sim, p.t.TempDir()))
}

// TermuxCommands is a folder for PATH, with Termux:API's commands. They need /bin/sh.
func (p *Phone) TermuxCommands() string {
	dir := p.t.TempDir()
	if _, err := phonesim.InstallTermux(p.sim, dir); err != nil {
		p.t.Fatal(err)
	}
	return dir
}
