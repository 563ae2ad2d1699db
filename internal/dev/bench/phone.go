package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

var wifiOn = world.Plan{
	When:  "Turn on Wi-Fi",
	Steps: []modelsim.Reply{world.Open(phonesim.Settings), world.Tap("Network & internet"), world.Tap("Wi-Fi")},
	Say:   "Wi-Fi is on.",
}

// phone asks for the same thing until the gateway has learned to do it without the model.
func (b *bench) phone(ctx context.Context) ([]row, error) {
	const mostRuns = 5
	s, err := b.gateway(ctx, unpaced, lifted, world.Script(wifiOn))
	if err != nil {
		return nil, err
	}
	defer s.close()
	var withModel, replayed []int
	for run := 0; replayed == nil; run++ {
		calls := s.Model.Stats().Calls
		dumps, err := s.dumpsByStep(ctx)
		switch {
		case err != nil:
			return nil, err
		case run == 0:
			withModel = dumps
		case s.Model.Stats().Calls == calls:
			replayed = dumps
		case run == mostRuns:
			return nil, s.explain(errors.New("the task was never replayed"))
		}
	}
	started, err := s.startedAProcess()
	dumps := func(what string, counts []int, limit int) row {
		return row{
			what, fmt.Sprint("at most ", limit),
			fmt.Sprintf("%d (after each action: %v; before the first: %d)", slices.Max(counts), counts[1:], counts[0]),
			slices.Max(counts) <= limit,
		}
	}
	return []row{
		{"A phone step: processes started", "none", either(started, "some", "none"), !started},
		dumps("A phone step: screen dumps with the model", withModel, 2),
		dumps("A phone step: screen dumps in a replay", replayed, 1),
	}, err
}

// dumpsByStep runs the task, and counts the dumps before its first action and after each.
func (s *stage) dumpsByStep(ctx context.Context) ([]int, error) {
	var mu sync.Mutex
	dumps := []int{0}
	s.Phone.OnDump(func(context.Context, int) {
		mu.Lock()
		defer mu.Unlock()
		dumps[len(dumps)-1]++
	})
	s.Phone.OnAction(func(context.Context, phonesim.Kind) {
		mu.Lock()
		defer mu.Unlock()
		dumps = append(dumps, 0)
	})
	err := s.phoneTask(ctx, wifiOn.When)
	mu.Lock()
	defer mu.Unlock()
	return slices.Clone(dumps), err
}

// phoneTask runs a task, and fails unless the phone shows its effect, whatever the reply says.
func (s *stage) phoneTask(ctx context.Context, request string) error {
	s.Phone.CloseApps()
	s.Phone.Set(phonesim.WiFi, "off")
	s.Phone.ResetLog()
	reply, _, err := s.say(ctx, "phone", request)
	if err == nil && s.Phone.Value(phonesim.WiFi) != "on" {
		err = s.explain(fmt.Errorf("Wi-Fi is still off after %q, and the reply was %q", s.Phone.Log(), reply))
	}
	return err
}
