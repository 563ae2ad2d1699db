package discord

import (
	"cmp"
	"context"
	"errors"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	alice = discordsim.User{ID: "101", Name: "alice"}
	bob   = discordsim.User{ID: "102", Name: "bob"}
)

// A harness is an adapter, its simulator, and the inbox between them and the test.
type harness struct {
	*Adapter
	t   *testing.T
	ctx context.Context
	sim *discordsim.Server
	dm  string

	connected chan bool
	messages  chan platforms.Message
	ended     chan error
	// onAccept, set before connecting, can delay or fail a message.
	onAccept func(platforms.Message) error
}

func newHarness(t *testing.T, opts discordsim.Options) *harness {
	t.Helper()
	opts.MaxConcurrency = cmp.Or(opts.MaxConcurrency, 1000)
	sim, err := discordsim.Start(opts)
	must.Do(t, err)
	t.Cleanup(sim.Close)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	h := &harness{
		t: t, ctx: ctx, sim: sim, dm: sim.DM(alice),
		connected: make(chan bool, 16), messages: make(chan platforms.Message, 256), ended: make(chan error, 1),
	}
	h.restart()
	return h
}

func settings(token, apiBase, proxy string) platforms.Settings {
	return platforms.Settings{Values: map[string]string{keyToken: token, keyAPIBase: apiBase}, Proxy: proxy}
}

// restart replaces the adapter, as a new process would.
func (h *harness) restart() {
	a, err := newAdapter(settings(h.sim.Token(), h.sim.URL(), ""))
	must.Do(h.t, err)
	h.Adapter = a
}

func (h *harness) Connected(resumed bool) { h.connected <- resumed }

func (h *harness) Accept(_ context.Context, m platforms.Message) error {
	if h.onAccept != nil {
		if err := h.onAccept(m); err != nil {
			return err
		}
	}
	h.messages <- m
	return nil
}

// start calls Run once in the background and returns what stops it.
func (h *harness) start() context.CancelFunc {
	ctx, cancel := context.WithCancel(h.ctx)
	go func() { h.ended <- h.Run(ctx, h) }()
	return cancel
}

func (h *harness) up(wantResumed bool) context.CancelFunc {
	h.t.Helper()
	stop := h.start()
	select {
	case resumed := <-h.connected:
		if resumed != wantResumed {
			h.t.Fatalf("connected with resumed = %t, want %t", resumed, wantResumed)
		}
	case err := <-h.ended:
		h.t.Fatalf("Run = %v, want a connection", err)
	}
	return stop
}

// down waits for Run to return an error that the gateway would retry.
func (h *harness) down() error {
	h.t.Helper()
	err := <-h.ended
	if _, fatal := errors.AsType[*platforms.FatalError](err); fatal || err == nil || h.ctx.Err() != nil {
		h.t.Fatalf("Run = %v, want a failed link", err)
	}
	return err
}

func (h *harness) next() platforms.Message {
	h.t.Helper()
	select {
	case m := <-h.messages:
		return m
	case <-h.ctx.Done():
		h.t.Fatal("no message arrived")
		panic("unreachable")
	}
}

func (h *harness) expect(texts ...string) {
	h.t.Helper()
	for _, want := range texts {
		if got := h.next().Text; got != want {
			h.t.Fatalf("received %q, want %q", got, want)
		}
	}
}

func (h *harness) reply(channel, text string) platforms.Reply {
	return platforms.Reply{Chat: h.chat(channel), Text: text}
}

// unknownFate stands for an error that is no SendError.
const unknownFate platforms.Remedy = -1

func wantRemedy(t *testing.T, err error, want platforms.Remedy) {
	t.Helper()
	got := unknownFate
	if e, ok := errors.AsType[*platforms.SendError](err); ok {
		got = e.Remedy
	}
	if err == nil || got != want {
		t.Errorf("got remedy %d (%v), want %d", got, err, want)
	}
}
