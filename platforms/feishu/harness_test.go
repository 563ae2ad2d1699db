package feishu

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const alice = "ou_alice"

var aliceChat = platforms.Chat{Platform: "feishu", ID: feishusim.DMChat(alice)}

// A harness is an adapter, its simulator and its inbox.
type harness struct {
	*Adapter
	t   *testing.T
	ctx context.Context
	sim *feishusim.Server

	accept    func(platforms.Message) error // runs before a message counts as received
	connected chan struct{}
	received  chan platforms.Message
	ended     chan error
}

func newHarness(t *testing.T, opts feishusim.Options) *harness {
	t.Helper()
	t.Parallel()
	sim, err := feishusim.Start(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	options := settings(sim.URL)
	if opts.NoRateLimits {
		options.Values[keyRateLimit] = "1000000"
	}
	return &harness{
		Adapter: mustNew(t, options), t: t, ctx: ctx, sim: sim,
		accept:    func(platforms.Message) error { return nil },
		connected: make(chan struct{}, 8), received: make(chan platforms.Message, 4096), ended: make(chan error, 8),
	}
}

func settings(origin string) platforms.Settings {
	return platforms.Settings{Values: map[string]string{keyAppID: feishusim.AppID, keyAppSecret: feishusim.AppSecret, keyDomain: origin}}
}

func mustNew(t testing.TB, s platforms.Settings) *Adapter {
	t.Helper()
	a, err := newAdapter(s)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func unlimited(t *testing.T) *harness {
	t.Helper()
	return newHarness(t, feishusim.Options{NoRateLimits: true})
}

func (h *harness) Connected(bool) { h.connected <- struct{}{} }

func (h *harness) Accept(_ context.Context, m platforms.Message) error {
	err := h.accept(m)
	if err == nil {
		h.received <- m
	}
	return err
}

func (h *harness) start() (stop func()) {
	ctx, stop := context.WithCancel(h.ctx)
	go func() { h.ended <- h.Run(ctx, h) }()
	return stop
}

func (h *harness) connect() (stop func()) {
	h.t.Helper()
	stop = h.start()
	receive(h, h.connected)
	must.Do(h.t, h.sim.WaitConnected(h.ctx))
	return stop
}

func (h *harness) next() platforms.Message { h.t.Helper(); return receive(h, h.received) }

// shown returns the message that a send put in Alice's chat.
func (h *harness) shown(id string, err error) feishusim.Message {
	h.t.Helper()
	must.Do(h.t, err)
	m, err := h.sim.WaitFor(h.ctx, aliceChat.ID, func(m feishusim.Message) bool { return m.ID == id })
	must.Do(h.t, err)
	return m
}

func (h *harness) say(text string) (string, error) {
	return h.Send(h.ctx, platforms.Reply{Chat: aliceChat, Text: text})
}

func receive[T any](h *harness, from <-chan T) (v T) {
	h.t.Helper()
	select {
	case v = <-from:
	case <-h.ctx.Done():
		h.t.Fatalf("no %T came", v)
	}
	return v
}

const unknownFate platforms.Remedy = -1

func remedy(err error) platforms.Remedy {
	if e, ok := errors.AsType[*platforms.SendError](err); ok {
		return e.Remedy
	}
	return unknownFate
}

func fix(err error) string {
	if e, ok := errors.AsType[*platforms.FatalError](err); ok {
		return e.Fix
	}
	return ""
}

func says(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }
