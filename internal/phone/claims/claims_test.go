package claims

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/phone/adb"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func TestTheLogbookDecidesWhoHasThePhone(t *testing.T) {
	for logbook, want := range map[string]error{
		"1 a take x, 2 b take y":                         ErrHeld,
		"1 a take x, 2 b take y, 3 a free x":             ErrHeld,
		"1 a take x, 2 b free y, 3 b take y":             ErrHeld,
		"1 a take x, 40 a take x, 80 b take y":           ErrHeld,
		"1 a take x, 2 a take z, 3 a free x, 4 b take y": ErrHeld,
		"1 a take x, 2 b take x":                         ErrTaken,
		"1 a take x, 2 a free x, 900 b take x":           ErrTaken,
		"1 b take y, 90 a take x, 100 b take y":          ErrHeld,
		"1 a take x, 2 a free x, 3 b take y":             nil,
		"1 a take x, 50 b take y":                        nil,
		"9000 a take x, 30 b take y":                     nil,
		"1 b take x, 2 a take y, 3 b take y, 4 a scrawl": nil,
	} {
		var entries []phone.LogbookEntry
		for line := range strings.SplitSeq(logbook, ", ") {
			seconds, text, _ := strings.Cut(line, " ")
			at, _ := time.ParseDuration(seconds + "s")
			entries = append(entries, phone.LogbookEntry{At: at, Text: text})
		}
		if got := (Claim{Gateway: "b"}).outcome(entries); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", logbook, got, want)
		}
	}
}

func TestOfGatewaysThatAskAtOnceOneGetsThePhone(t *testing.T) {
	sim := phonesim.New()
	const file = "/data/local/tmp/hermesd.claims"
	sim.AddFile(file, []byte(strings.Repeat("0.01 old free x\n", 500)))
	server, err := phonesim.ServeADB(sim)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	driver := adb.New(adb.Options{Server: server.Addr()})
	var granted atomic.Int32
	var wg sync.WaitGroup
	for i := range 20 {
		wg.Go(func() {
			err := Claim{driver, fmt.Sprint("gateway", i), fmt.Sprint("task", i)}.Take(t.Context())
			if err == nil {
				granted.Add(1)
			} else if !errors.Is(err, ErrHeld) {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if granted.Load() != 1 {
		t.Errorf("%d gateways got the phone", granted.Load())
	}

	for range 100 {
		if err := (Claim{driver, "late", "task"}).Take(t.Context()); !errors.Is(err, ErrHeld) {
			t.Fatalf("a later gateway got %v", err)
		}
	}
	if kept, _ := sim.Shell(t.Context(), "cat "+file); strings.Count(kept, "\n") > 300 {
		t.Errorf("the logbook has grown to %d entries", strings.Count(kept, "\n"))
	}
}
