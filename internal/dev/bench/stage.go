package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/dev/rig"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

const (
	module = "github.com/hermesgateway/hermes-gateway"
	// patience bounds every wait for the program under test.
	patience = 2 * time.Minute
	question = "How is the weather today?"
	echo     = "You said: " + question

	// unpaced lifts the gateway's own pacing, as lifted does the simulators' limits.
	unpaced = `{channels: {feishu: {rateLimit: 1000000}}, limits: {messagesPerMinute: 1000000},
		device: {approvals: {perceive: "allow", act: "allow"}}}`
)

var lifted = world.Options{
	Feishu:  feishusim.Options{NoRateLimits: true},
	Discord: discordsim.Options{NoRateLimits: true, MaxConcurrency: 1000, IdentifyBudget: 1e6},
}

// A stage is one program with a home and simulators of its own.
type stage struct {
	*world.World
	rig.Install
	process *rig.Process
}

func (b *bench) newStage(binary, config string, opts world.Options, script modelsim.Script) (*stage, error) {
	home, err := os.MkdirTemp(b.dir, "home")
	if err != nil {
		return nil, err
	}
	s := &stage{Install: rig.Install{Binary: binary, Home: home}}
	if err := s.WriteConfig(config); err != nil {
		return nil, err
	}
	s.World, err = world.Start(opts, script)
	if err != nil {
		return nil, err
	}
	s.Install.Env = s.World.Env()
	return s, nil
}

// gateway returns a running hermesd, connected to both platforms.
func (b *bench) gateway(ctx context.Context, config string, opts world.Options, script modelsim.Script) (*stage, error) {
	s, err := b.newStage(b.hermesd, config, opts, script)
	if err != nil {
		return nil, err
	}
	if err := s.start(ctx, s.Feishu.WaitConnected, s.Discord.WaitConnected); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stage) start(ctx context.Context, ready ...func(context.Context) error) (err error) {
	s.process, err = s.Start(ctx, "run")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, wait := range ready {
		if err := wait(ctx); err != nil {
			return s.explain(err)
		}
	}
	return nil
}

// stop returns once the platforms have seen the program leave.
func (s *stage) stop(ctx context.Context) error {
	return errors.Join(s.process.Stop(),
		s.Feishu.WaitStats(ctx, func(st feishusim.Stats) bool { return st.Sockets == 0 }),
		s.Discord.WaitStats(ctx, func(st discordsim.Stats) bool { return st.Sockets == 0 }))
}

func (s *stage) close() {
	if s.process != nil {
		s.process.Kill()
	}
	s.Close()
	_ = os.RemoveAll(s.Home) // the whole folder goes at the end in any case
}

// explain adds the end of the program's log to err.
func (s *stage) explain(err error) error {
	log := s.process.Log()
	return fmt.Errorf("%w\n%s", err, log[max(len(log)-2000, 0):])
}

// say has the owner write in a Feishu chat. It returns the reply, and how long that took to reach Feishu.
func (s *stage) say(ctx context.Context, chat, text string) (reply string, took time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	began := time.Now()
	m, err := s.Feishu.WaitReply(ctx, s.Feishu.Say(feishusim.Post{User: world.FeishuOwner, Chat: "oc_" + chat, Text: text}))
	if err != nil {
		return "", 0, s.explain(err)
	}
	return m.Text, m.Time.Sub(began), nil
}

// turn is say for a plain turn. It insists on the model's answer, since a refusal would be quicker.
func (s *stage) turn(ctx context.Context, chat string) (time.Duration, error) {
	reply, took, err := s.say(ctx, chat, question)
	if err == nil && !strings.HasPrefix(reply, echo) {
		err = s.explain(fmt.Errorf("the reply was %q, not the model's", reply))
	}
	return took, err
}

// crowd has so many new chats each take so many turns, all at once, and returns how long that took.
func (s *stage) crowd(ctx context.Context, name string, chats, turns int) (time.Duration, error) {
	errs := make([]error, chats)
	var wg sync.WaitGroup
	began := time.Now()
	for i := range chats {
		wg.Go(func() {
			for n := 0; n < turns && errs[i] == nil; n++ {
				_, errs[i] = s.turn(ctx, fmt.Sprint(name, "_", i))
			}
		})
	}
	wg.Wait()
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return 0, errs[i]
	}
	return time.Since(began), nil
}

// alternate takes samples from two stages by turns, so that the machine's moods reach both alike.
func alternate(rounds int, a, b *stage, take func(s *stage, round int) ([]time.Duration, error)) (ofA, ofB []time.Duration, err error) {
	samples := map[*stage][]time.Duration{}
	for round := range rounds {
		order := []*stage{a, b}
		if round%2 == 1 {
			slices.Reverse(order)
		}
		for _, s := range order {
			taken, err := take(s, round)
			if err != nil {
				return nil, nil, err
			}
			samples[s] = append(samples[s], taken...)
		}
	}
	return samples[a], samples[b], nil
}

func percentile[T time.Duration | float64](samples []T, p int) T {
	return slices.Sorted(slices.Values(samples))[(len(samples)*p+99)/100-1]
}

// compare makes the row of a time that may be so many times another.
func compare(what string, ours, base time.Duration, baseName string, limit float64) row {
	ratio := float64(ours) / float64(base)
	return row{what, fmt.Sprintf("within %g× %s", limit, baseName),
		fmt.Sprintf("%.2f× (%.2f ms against %.2f ms)", ratio, ours.Seconds()*1000, base.Seconds()*1000), ratio <= limit}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
