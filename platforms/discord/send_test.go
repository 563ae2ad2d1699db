package discord

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

func TestNothingSentOrEditedPings(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	r := h.reply(discordsim.General, "I would not write @everyone or <@&42> or <@101> here.")
	r.ReplyTo = h.sim.Mention(discordsim.General, alice, "hi")
	_, err := h.Send(h.ctx, r)
	must.Do(t, err)
	_, err = h.SendFile(h.ctx, r, platforms.File{Name: "a.txt", Data: []byte("a")})
	must.Do(t, err)
	id, err := h.SendButtons(h.ctx, r, []platforms.Button{{Label: "Yes", Command: "/approve"}})
	must.Do(t, err)
	must.Do(t, h.Edit(h.ctx, r.Chat, id, "@here"))
	sent := h.sim.Sent(discordsim.General)
	for _, m := range sent {
		if len(m.Pings) > 0 || m.ReplyTo != r.ReplyTo {
			t.Errorf("sent %+v, want a reply with no ping", m)
		}
	}
	if last := sent[2]; last.Text != "@here" || len(last.Buttons) > 0 {
		t.Errorf("edited to %+v, want the new text and no buttons", last)
	}
}

func TestRetryAfterALostAnswerArrivesOnce(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	file := platforms.File{Name: "屏幕.jpg", MIME: "image/jpeg", Data: []byte{0xff, 0xd8}}
	for key, send := range map[string]func(context.Context, platforms.Reply) (string, error){
		"text": h.Send,
		"file": func(ctx context.Context, r platforms.Reply) (string, error) { return h.SendFile(ctx, r, file) },
	} {
		channel := h.sim.AddChannel(key)
		r := h.reply(channel, strings.Repeat("😀", h.Info().TextLimit))
		r.Key = key
		h.sim.Inject(discordsim.Fault{Route: discordsim.RouteSend, Drop: true})
		_, err := send(h.ctx, r)
		wantRemedy(t, err, unknownFate)
		id, err := send(h.ctx, r)
		must.Do(t, err)
		sent := h.sim.Sent(channel)
		if len(sent) != 1 || sent[0].ID != id {
			t.Fatalf("%s: %d messages arrived, want one with id %s", key, len(sent), id)
		}
		if key == "file" && !reflect.DeepEqual(sent[0].Files, []discordsim.File{{Name: file.Name, Type: file.MIME, Data: file.Data}}) {
			t.Errorf("files = %+v", sent[0].Files)
		}
	}
}

func TestEachFailureGetsOneAttemptAndItsRemedy(t *testing.T) {
	type fault = discordsim.Fault
	for name, c := range map[string]struct {
		fault fault
		want  platforms.Remedy
	}{
		"rate limit":      {fault{Status: 429}, platforms.Retry},
		"proxy's refusal": {fault{Status: 403}, platforms.Retry},
		"bad gateway":     {fault{Status: 502}, unknownFate},
		"bad token":       {fault{Status: 401}, platforms.GiveUp},
		"no channel":      {fault{Status: 404, Code: 10003}, platforms.GiveUp},
		"no permission":   {fault{Status: 403, Code: 50013}, platforms.GiveUp},
		"closed DMs":      {fault{Status: 403, Code: 50007}, platforms.GiveUp},
		"locked thread":   {fault{Status: 403, Code: 160005}, platforms.GiveUp},
		"filtered":        {fault{Status: 400, Code: 200000}, platforms.GiveUp},
		"bad form":        {fault{Status: 400, Code: 50035}, platforms.GiveUp},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t, discordsim.Options{})
			h.sim.Inject(c.fault)
			_, err := h.Send(h.ctx, h.reply(h.dm, "hi"))
			wantRemedy(t, err, c.want)
			if n := h.sim.Stats().Requests; n != 1 {
				t.Errorf("made %d requests, want 1", n)
			}
		})
	}
}

func TestRefusedFormsFallBack(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	r := h.reply(discordsim.General, "hi")
	_, err := h.SendButtons(h.ctx, r, []platforms.Button{{Label: "Run", Command: strings.Repeat("x", 101)}})
	wantRemedy(t, err, platforms.Simplify)

	r.ReplyTo = h.sim.Mention(discordsim.General, alice, "hi")
	h.sim.Delete(r.ReplyTo)
	_, err = h.Send(h.ctx, r)
	must.Do(t, err)

	h.sim.Deny(discordsim.General, discordsim.ReadHistory)
	_, err = h.Send(h.ctx, r)
	wantRemedy(t, err, platforms.Detach)

	_, err = h.Send(h.ctx, h.reply("#general", "hi"))
	wantRemedy(t, err, platforms.GiveUp)

	h.sim.Close()
	h.restart()
	_, err = h.Send(h.ctx, r)
	wantRemedy(t, err, platforms.Retry) // no connection, so provably not sent
}

func TestBusyChatWaitsCancellablyAndHoldsUpNoOther(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	for range 5 {
		_, err := h.Send(h.ctx, h.reply(h.dm, "hi"))
		must.Do(t, err)
	}
	short, cancel := context.WithTimeout(h.ctx, 20*time.Millisecond)
	defer cancel()
	_, err := h.Send(short, h.reply(h.dm, "one too many"))
	wantRemedy(t, err, platforms.Retry)
	_, err = h.Send(h.ctx, h.reply(discordsim.General, "hi"))
	must.Do(t, err)
	if s := h.sim.Stats(); s.Requests != 6 || s.Refused != 0 {
		t.Errorf("stats = %+v, want six requests and no refusal", s)
	}
}

func TestManyChatsAtOnceKeepToTheGlobalLimit(t *testing.T) {
	t.Parallel()
	h := newHarness(t, discordsim.Options{})
	var wg sync.WaitGroup
	for i := range 2 * globalPerSecond {
		dm := h.sim.DM(discordsim.User{ID: strconv.Itoa(1000 + i)})
		wg.Go(func() {
			if _, err := h.Send(h.ctx, h.reply(dm, "hi")); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if n := len(h.api.limits.routes); n != 0 {
		t.Errorf("%d routes are still remembered, want none", n)
	}
}

func TestLongGlobalLimitIsHandedBackWithoutAnotherCall(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	h.sim.Inject(discordsim.Fault{Status: 429, Global: true, RetryAfter: time.Hour})
	for _, channel := range []string{h.dm, discordsim.General} {
		_, err := h.Send(h.ctx, h.reply(channel, "hi"))
		if e, ok := errors.AsType[*platforms.SendError](err); !ok || e.After < 59*time.Minute || h.sim.Stats().Requests != 1 {
			t.Errorf("Send = %v, want a retry in an hour after one request", err)
		}
	}
}

func TestSpentRouteOpensAtItsResetAndIsThenForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, spent, start := newLimiter(), http.Header{}, time.Now()
		spent.Set("X-RateLimit-Remaining", "0")
		spent.Set("X-RateLimit-Reset-After", "2.5")
		for range 3 {
			done, err := l.wait(t.Context(), "POST /channels/1/messages")
			must.Do(t, err)
			done(spent, nil)
		}
		if got := time.Since(start); got != 5*time.Second {
			t.Errorf("three calls took %s, want 5s", got)
		}
		time.Sleep(3 * time.Second)
		l.mu.Lock()
		defer l.mu.Unlock()
		if len(l.routes) != 0 || len(l.slots) != 0 {
			t.Errorf("%d routes and %d slots are held, want none", len(l.routes), len(l.slots))
		}
	})
}

func TestProgressMessageInAnOwnersDM(t *testing.T) {
	h := newHarness(t, discordsim.Options{})
	chat, err := h.Direct(h.ctx, alice.ID)
	must.Do(t, err)
	_, renew, err := h.Indicate(h.ctx, chat, "")
	if err != nil || renew >= 10*time.Second || renew <= 0 || h.sim.Stats().Typing != 1 {
		t.Errorf("Indicate = %s, %v, want typing renewed before it fades", renew, err)
	}
	id, err := h.SendDraft(h.ctx, platforms.Reply{Chat: chat, Text: "working"})
	must.Do(t, err)
	must.Do(t, h.Delete(h.ctx, chat, id))
	must.Do(t, h.Delete(h.ctx, chat, id))
	wantRemedy(t, h.Edit(h.ctx, chat, id, "late"), platforms.GiveUp)
	if sent := h.sim.Sent(h.dm); len(sent) != 1 || !sent[0].Deleted {
		t.Errorf("sent %+v, want one deleted message", sent)
	}
}
