package discordsim_test

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
)

// discordgo's heartbeat sleeps out its interval whatever happens to the session.
func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/bwmarrin/discordgo.(*Session).heartbeat"))
}

var alice = discordsim.User{ID: "101", Name: "alice"}

// A rig is the simulator with a clock to move, and discordgo as an independent client.
type rig struct {
	*discordsim.Server
	client *discordgo.Session
	ctx    context.Context
	skew   atomic.Int64
}

func (r *rig) advance(d time.Duration) { r.skew.Add(int64(d)) }

func (r *rig) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	base, _ := url.Parse(r.URL())
	req.URL.Scheme, req.URL.Host = base.Scheme, base.Host
	return http.DefaultTransport.RoundTrip(req)
}

func newRig(t *testing.T, opts discordsim.Options) *rig {
	t.Helper()
	r, start := new(rig), time.Now()
	opts.Now = func() time.Time { return start.Add(time.Duration(r.skew.Load())) }
	var err error
	r.Server, err = discordsim.Start(opts)
	must.Do(t, err)
	t.Cleanup(r.Close)
	r.client, err = discordgo.New("Bot " + r.Token())
	must.Do(t, err)
	r.client.Client, r.client.ShouldReconnectOnError, r.client.ShouldRetryOnRateLimit = &http.Client{Transport: r}, false, false
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	r.ctx = ctx
	return r
}

func wantCode(t *testing.T, err error, code int) {
	t.Helper()
	if e, ok := errors.AsType[*discordgo.RESTError](err); !ok || e.Message.Code != code {
		t.Errorf("got %v, want code %d", err, code)
	}
}

func receive[T any](t *testing.T, r *rig, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-r.ctx.Done():
		t.Fatal("no event arrived")
	}
	return v
}

func TestDiscordgoHoldsAConversation(t *testing.T) {
	r := newRig(t, discordsim.Options{})
	messages, interactions := make(chan *discordgo.Message, 8), make(chan *discordgo.Interaction, 8)
	r.client.SyncEvents = true
	r.client.AddHandler(func(_ *discordgo.Session, m *discordgo.MessageCreate) { messages <- m.Message })
	r.client.AddHandler(func(_ *discordgo.Session, i *discordgo.InteractionCreate) { interactions <- i.Interaction })
	must.Do(t, r.client.Open())
	defer r.client.Close()

	r.Say(discordsim.General, alice, "private to those with the intent")
	r.Mention(discordsim.General, alice, "hi")
	if m := receive(t, r, messages); m.Content != "" {
		t.Errorf("read %q without the message content intent", m.Content)
	}
	asked := receive(t, r, messages)
	if got := asked.ContentWithMentionsReplaced(); got != "@hermes hi" || asked.GuildID != discordsim.GuildID {
		t.Errorf("read %q in server %q", got, asked.GuildID)
	}
	if c, err := r.client.State.Channel(discordsim.General); err != nil || c.Name != "general" {
		t.Errorf("channel = %+v, %v", c, err)
	}

	card, err := r.client.ChannelMessageSendComplex(asked.ChannelID, &discordgo.MessageSend{
		Content: "@everyone <@&42>", Reference: asked.Reference(),
		Components: []discordgo.MessageComponent{discordgo.ActionsRow{Components: []discordgo.MessageComponent{discordgo.Button{Label: "Yes", CustomID: "y"}}}},
	})
	must.Do(t, err)
	sent, err := r.WaitSent(r.ctx, discordsim.General, 1)
	must.Do(t, err)
	if want := []string{"everyone", "role:42", "user:101"}; !slices.Equal(sent[0].Pings, want) {
		t.Errorf("pinged %q, want %q", sent[0].Pings, want)
	}

	press := func() *discordgo.Interaction {
		_, err := r.Press(card.ID, alice, "Yes")
		must.Do(t, err)
		return receive(t, r, interactions)
	}
	update := &discordgo.InteractionResponse{Type: discordgo.InteractionResponseUpdateMessage, Data: &discordgo.InteractionResponseData{Content: "done"}}
	late := press()
	r.advance(4 * time.Second)
	wantCode(t, r.client.InteractionRespond(late, update), 10062)
	prompt := press()
	must.Do(t, r.client.InteractionRespond(prompt, update))
	wantCode(t, r.client.InteractionRespond(prompt, update), 40060)
	_, err = r.WaitMessage(r.ctx, "", func(m discordsim.Message) bool { return m.Text == "done" })
	must.Do(t, err)
}

func TestLimitsOfAMessage(t *testing.T) {
	r := newRig(t, discordsim.Options{NoRateLimits: true})
	_, err := r.client.ChannelMessageSend(discordsim.General, strings.Repeat("😀", 2000))
	must.Do(t, err)
	_, err = r.client.ChannelMessageSend(discordsim.General, strings.Repeat("a", 2001))
	wantCode(t, err, 50035)
	_, err = r.client.ChannelMessageSend(discordsim.General, " ")
	wantCode(t, err, 50006)
	_, err = r.client.ChannelMessageSend("1", "hi")
	wantCode(t, err, 10003)
	_, err = r.client.ChannelMessageSendReply(discordsim.General, "hi", &discordgo.MessageReference{MessageID: "1"})
	wantCode(t, err, 50035)
	_, err = r.client.ChannelFileSend(discordsim.General, "big", strings.NewReader(strings.Repeat("a", 10<<20+1)))
	wantCode(t, err, 40005)
	_, err = r.client.ApplicationCommandBulkOverwrite(discordsim.BotID, "", []*discordgo.ApplicationCommand{{Name: "Stop", Description: "x"}})
	wantCode(t, err, 50035)
}

func TestNonceIsForgottenAfterItsWindow(t *testing.T) {
	r := newRig(t, discordsim.Options{})
	for _, step := range []struct {
		wait time.Duration
		want int
	}{{0, 1}, {2 * time.Minute, 1}, {2 * time.Minute, 2}} {
		r.advance(step.wait)
		_, err := r.client.Request(http.MethodPost, discordgo.EndpointChannelMessages(discordsim.General), struct {
			Content string `json:"content"`
			Nonce   string `json:"nonce"`
			Enforce bool   `json:"enforce_nonce"`
		}{"hi", "k", true})
		must.Do(t, err)
		if got := len(r.Sent("")); got != step.want {
			t.Errorf("%d messages, want %d", got, step.want)
		}
	}
}

func TestCallsPastARateLimitAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		allowed int
		call    func(*discordgo.Session) error
	}{
		"channel": {5, func(s *discordgo.Session) error { return s.ChannelTyping(discordsim.General) }},
		"global":  {50, func(s *discordgo.Session) error { _, err := s.User("@me"); return err }},
	} {
		r := newRig(t, discordsim.Options{})
		for i := range c.allowed + 1 {
			r.client.Ratelimiter = discordgo.NewRatelimiter() // a client that ignores the headers
			if _, limited := errors.AsType[*discordgo.RateLimitError](c.call(r.client)); limited != (i == c.allowed) {
				t.Errorf("%s: call %d limited = %t", name, i+1, limited)
			}
		}
	}
}

func TestIdentifyingTooOftenIsRefusedAndThenResetsTheToken(t *testing.T) {
	r := newRig(t, discordsim.Options{IdentifyBudget: 1})
	identify := func() (e discordgo.Event, err error) {
		conn, res, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(r.URL(), "http")+"/gateway?v=10", nil)
		must.Do(t, err)
		defer res.Body.Close()
		defer conn.Close()
		must.Do(t, conn.ReadJSON(&e))
		must.Do(t, conn.WriteMessage(websocket.TextMessage, []byte(`{"op":2,"d":{"intents":0,"token":"`+r.Token()+`"}}`)))
		err = conn.ReadJSON(&e)
		return e, err
	}
	if e, err := identify(); err != nil || e.Type != "READY" {
		t.Errorf("first = %+v, %v, want READY", e, err)
	}
	if e, err := identify(); err != nil || e.Operation != 9 {
		t.Errorf("second = %+v, %v, want op 9", e, err)
	}
	r.advance(time.Minute)
	if _, err := identify(); !websocket.IsCloseError(err, 4004) {
		t.Errorf("third = %v, want close 4004", err)
	}
	_, err := r.client.User("@me")
	wantCode(t, err, 0)
}
