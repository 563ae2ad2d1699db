package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

const (
	// maxSoak bounds the simulators, which keep every message.
	maxSoak   = 4 * time.Hour
	soakCycle = 3 * time.Second
	// dropEvery is in cycles. A link that lasts under 30 s comes back ever more slowly, which would thin the load.
	dropEvery  = 12
	jobPrompt  = "Report for the soak"
	soakChats  = 8
	soakRounds = 3
)

// A soak is a gateway under mixed load.
type soak struct {
	*stage
	metricsURL, token string

	modelCalls, jobRuns, answered atomic.Int64
	drops                         int
	resident, anonymous           []float64
	goroutines, descriptors       []float64
}

// soak samples after each cycle of load, when every message has its answer.
func (b *bench) soak(ctx context.Context, cycles int, period time.Duration) (rows []row, err error) {
	s := new(soak)
	s.stage, err = b.gateway(ctx, unpaced, lifted, s.script)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	began := time.Now()
	for n := range cycles {
		if err := s.cycle(ctx, n); err != nil {
			return nil, fmt.Errorf("after %v: %w", time.Since(began).Round(time.Second), err)
		}
		if err := errors.Join(sleep(ctx, time.Until(began.Add(time.Duration(n+1)*period))), s.sample(ctx)); err != nil {
			return nil, err
		}
		if n%20 == 19 {
			fmt.Fprintf(os.Stderr, "%v: %.1f MiB, %.0f goroutines, %.0f descriptors\n",
				time.Since(began).Round(time.Second), s.anonymous[n], s.goroutines[n], s.descriptors[n])
		}
	}
	repeats := s.repeats()
	memory := flat("Anonymous memory, MiB", s.anonymous, 3)
	memory.figure += "; whole resident set " + flat("", s.resident, 0).figure
	return []row{
		{fmt.Sprintf("Mixed load for %v", time.Since(began).Round(time.Second)), "every message answered once, and jobs run",
			fmt.Sprintf("%d messages, %d answered twice, %d job runs, %d dropped links",
				s.answered.Load(), repeats, s.jobRuns.Load(), s.drops),
			repeats == 0 && s.jobRuns.Load() > 0},
		memory, flat("Goroutines", s.goroutines, 8), flat("File descriptors", s.descriptors, 4),
	}, nil
}

// flat compares the medians of the second quarter and the last. The first is for warming up.
func flat(what string, samples []float64, slack float64) row {
	quarter := len(samples) / 4
	early, late := percentile(samples[quarter:2*quarter], 50), percentile(samples[len(samples)-quarter:], 50)
	figure := fmt.Sprintf("%.4g, then %.4g (peak %.4g)", early, late, slices.Max(samples))
	return row{what, fmt.Sprintf("flat: up by %g at most", slack), figure, late <= early+slack}
}

// script breaks a stream now and then.
func (s *soak) script(r modelsim.Request) modelsim.Reply {
	if s.modelCalls.Add(1)%500 == 0 {
		return modelsim.Reply{Text: "You", Fault: modelsim.Drop}
	}
	if strings.HasPrefix(r.Prompt(), jobPrompt) {
		s.jobRuns.Add(1)
	}
	reply := world.Script(wifiOn)(r)
	if strings.HasPrefix(r.Prompt(), "Slowly") {
		reply.Delay = 400 * time.Millisecond // long enough for a sign of work to be shown
	}
	return reply
}

func (s *soak) prepare(ctx context.Context) error {
	if err := s.process.WaitLog(ctx, " mcp="); err != nil {
		return err
	}
	address := regexp.MustCompile(` http=(http://127\.0\.0\.1:\d+)`).FindStringSubmatch(s.process.Log())
	if address == nil {
		return s.explain(errors.New("the log names no HTTP address"))
	}
	token, err := s.Output(ctx, "token", "create", "soak", "--scope", "admin")
	if err != nil {
		return err
	}
	s.metricsURL, s.token = address[1]+"/metrics", strings.TrimSpace(token)
	_, err = s.Output(ctx, "cron", "add", "* * * * *", jobPrompt, "--name", "soak", "--deliver", "feishu:oc_jobs")
	return err
}

func (s *soak) cycle(ctx context.Context, n int) error {
	command := func(chat, text string) error {
		_, _, err := s.say(ctx, chat, text)
		s.answered.Add(1)
		return err
	}
	crowd := func(name string) error {
		_, err := s.crowd(ctx, name, soakChats, soakRounds)
		s.answered.Add(soakChats * soakRounds)
		return err
	}
	loads := []func() error{
		func() error { return crowd("regular") },
		func() error { return crowd(fmt.Sprint("passing", n)) },
		func() error { return s.discord(ctx, soakChats) },
		func() error {
			// One request is soon replayed, and the other is new each time.
			s.answered.Add(2)
			return errors.Join(s.phoneTask(ctx, wifiOn.When), s.phoneTask(ctx, fmt.Sprint(wifiOn.When, " for guest ", n)))
		},
		func() error {
			texts := []string{"/status", "/help", "/usage", "/new", "/cron run 1"}
			return errors.Join(command("commands", texts[n%len(texts)]), command("commands", "Slowly, please"))
		},
	}
	errs := make([]error, len(loads))
	var wg sync.WaitGroup
	for i, load := range loads {
		wg.Go(func() { errs[i] = load() })
	}
	time.Sleep(10 * time.Millisecond) // into the thick of it
	s.disturb(n)
	wg.Wait()
	return errors.Join(errs...)
}

func (s *soak) disturb(cycle int) {
	switch cycle % dropEvery {
	case 1:
		s.drops++
		s.Feishu.DropSockets()
	case 2:
		s.drops++
		if cycle/dropEvery%2 == 0 {
			s.Discord.DropSockets()
		} else {
			s.Discord.InvalidateSessions()
		}
	case 5:
		s.Feishu.Fail(feishusim.Send, feishusim.Fault{Times: 2, DropResponse: true})
	case 8:
		s.Discord.Inject(discordsim.Fault{Route: discordsim.RouteSend, Drop: true})
	}
}

func (s *soak) discord(ctx context.Context, turns int) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	owner := discordsim.User{ID: world.DiscordOwner}
	channel := s.Discord.DM(owner)
	for range turns {
		id := s.Discord.Say(channel, owner, question)
		answers := func(m discordsim.Message) bool { return m.ReplyTo == id && strings.HasPrefix(m.Text, echo) }
		if _, err := s.Discord.WaitMessage(ctx, channel, answers); err != nil {
			return s.explain(err)
		}
		s.answered.Add(1)
	}
	return nil
}

// repeats counts the second replies, in the chats that last.
func (s *soak) repeats() (n int) {
	replied := map[string]bool{}
	note := func(replyTo string) {
		if replyTo != "" && replied[replyTo] {
			n++
		}
		replied[replyTo] = true
	}
	for _, m := range s.Discord.Sent("") {
		note(m.ReplyTo)
	}
	for i := range soakChats {
		for _, m := range s.Feishu.Sent(fmt.Sprint("oc_regular_", i)) {
			note(m.ReplyTo)
		}
	}
	return n
}

func (s *soak) sample(ctx context.Context) error {
	memory, memoryErr := s.footprint()
	descriptors, descriptorsErr := s.stage.descriptors()
	goroutines, err := s.countGoroutines(ctx)
	s.resident = append(s.resident, memory.resident)
	s.anonymous = append(s.anonymous, memory.anonymous)
	s.descriptors, s.goroutines = append(s.descriptors, float64(descriptors)), append(s.goroutines, goroutines)
	return errors.Join(memoryErr, descriptorsErr, err)
}

func (s *soak) countGoroutines(ctx context.Context) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.metricsURL, nil)
	if err != nil {
		return 0, err
	}
	req.Header.Set("Authorization", "Bearer "+s.token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	page, err := io.ReadAll(resp.Body)
	found := regexp.MustCompile(`(?m)^go_goroutines (\S+)`).FindSubmatch(page)
	if found == nil {
		return 0, errors.Join(fmt.Errorf("/metrics answered %s, without go_goroutines", resp.Status), err)
	}
	return strconv.ParseFloat(string(found[1]), 64)
}
