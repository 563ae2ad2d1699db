package feishu

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/internal/wire"
)

func TestChatsKeepTheirOrderAndDoNotWaitForEachOther(t *testing.T) {
	h := unlimited(t)
	release := make(chan struct{})
	h.accept = func(m platforms.Message) error {
		if m.Text == "slow" {
			<-release
		}
		return nil
	}
	h.connect()
	h.sim.DM("ou_slow", "slow")
	h.sim.DM("ou_slow", "behind")
	const count = 2 * wire.MaxWaiting
	for i := range count {
		h.sim.Say(feishusim.Post{User: fmt.Sprint("ou_", i%8), Text: strconv.Itoa(i / 8), Parts: i % 4})
	}
	seen := map[string]int{}
	for range count {
		m := h.next()
		if want := strconv.Itoa(seen[m.Chat.ID]); m.Text != want {
			t.Fatalf("%s got %q, want %q", m.Chat.ID, m.Text, want)
		}
		seen[m.Chat.ID]++
	}
	must.Do(h.t, h.sim.WaitStats(h.ctx, func(s feishusim.Stats) bool { return s.Unacked <= 2 }))
	if n := h.sim.Stats().Unacked; n != 2 {
		t.Errorf("%d events lack an ack, want the 2 that are not stored yet", n)
	}
	close(release)
	if got := h.next().Text + " " + h.next().Text; got != "slow behind" {
		t.Errorf("got %q", got)
	}
	must.Do(h.t, h.sim.WaitAcked(h.ctx))
}

func TestMessageThatCannotBeStoredIsNeitherAckedNorOvertaken(t *testing.T) {
	h := newHarness(t, feishusim.Options{RetryDelay: time.Hour})
	diskFull := errors.New("disk full")
	h.accept = func(m platforms.Message) error {
		if m.Text == "first" {
			return diskFull
		}
		return nil
	}
	h.sim.DM(alice, "first")
	h.sim.DM(alice, "second")
	h.start()
	if err := receive(h, h.ended); !errors.Is(err, diskFull) {
		t.Fatalf("Run: %v", err)
	}
	if n := h.sim.Stats().Unacked; n != 2 || len(h.received) != 0 {
		t.Errorf("%d unacked and %d accepted, want 2 and 0", n, len(h.received))
	}
}

func TestOtherAndBrokenEventsAreAcked(t *testing.T) {
	h := unlimited(t)
	h.connect()
	h.sim.Emit("im.message.reaction.created_v1", `{"message_id":"om_1"}`)
	h.sim.Emit("im.message.receive_v1", `{"message":7}`)
	h.sim.Emit("im.message.receive_v1", `{"message":{"mentions":[null,{}]},"sender":{}}`)
	h.sim.Emit("card.action.trigger", `{"action":{"value":{"other":1}}}`)
	must.Do(h.t, h.sim.WaitAcked(h.ctx))
	if len(h.received) != 0 || h.sim.Stats().Redelivered != 0 {
		t.Errorf("accepted %d, stats %+v", len(h.received), h.sim.Stats())
	}
}

func TestRestartLeavesOneSocketAndKeepsAMessagesAge(t *testing.T) {
	h := unlimited(t)
	h.connect()()
	if err := receive(h, h.ended); !errors.Is(err, context.Canceled) {
		t.Fatalf("Run: %v", err)
	}
	must.Do(h.t, h.sim.WaitStats(h.ctx, func(s feishusim.Stats) bool { return s.Sockets == 0 }))
	sent := time.Now().Add(-9 * time.Hour).Truncate(time.Millisecond)
	id := h.sim.Say(feishusim.Post{User: alice, Text: "order my usual lunch", Time: sent})
	h.connect()
	h.sim.Redeliver(id)
	for range 2 {
		if m := h.next(); m.ID != id || !m.Sent.Equal(sent) {
			t.Errorf("got %s of %v, want %s of %v", m.ID, m.Sent, id, sent)
		}
	}
	if s := h.sim.Stats(); s.Sockets != 1 || h.sim.Calls(feishusim.BotInfo) != 1 {
		t.Errorf("stats %+v after %d identity calls", s, h.sim.Calls(feishusim.BotInfo))
	}
}

func TestIdleLinkStaysUpAndHalfOpenOneIsNoticed(t *testing.T) {
	h := newHarness(t, feishusim.Options{PingInterval: time.Second})
	h.connect()
	must.Do(h.t, h.sim.WaitStats(h.ctx, func(s feishusim.Stats) bool { return s.Pings >= 4 }))
	h.sim.GoSilent()
	id := h.sim.DM(alice, "anyone there?")
	if err := receive(h, h.ended); !says(err, "silent") || fix(err) != "" {
		t.Fatalf("Run: %v", err)
	}
	h.connect()
	if m := h.next(); m.ID != id {
		t.Errorf("got %+v", m)
	}
}

func TestNoStepOfConnectingHangs(t *testing.T) {
	for _, api := range []feishusim.API{feishusim.Bootstrap, feishusim.Token, feishusim.BotInfo, feishusim.Handshake} {
		t.Run(string(api), func(t *testing.T) {
			h := unlimited(t)
			h.sim.Fail(api, feishusim.Fault{Hang: true})
			h.api.timeout = time.Hour
			stop := h.start()
			must.Do(h.t, h.sim.WaitCalls(h.ctx, api, 1))
			stop()
			if err := receive(h, h.ended); !errors.Is(err, context.Canceled) {
				t.Errorf("cancelled Run: %v", err)
			}

			h.api.timeout = 100 * time.Millisecond
			if err := h.Run(h.ctx, h); err == nil || fix(err) != "" || h.ctx.Err() != nil {
				t.Errorf("Run: %v", err)
			}

			h.sim.Heal()
			h.api.timeout = stepTimeout
			h.connect()
		})
	}
}

func TestOnlyFatalAnswersCarryAFix(t *testing.T) {
	for _, c := range []struct {
		api   feishusim.API
		fault feishusim.Fault
		fix   string
	}{
		{feishusim.Bootstrap, feishusim.Fault{Code: feishusim.CodeBadCredentials}, "FEISHU_APP_SECRET"},
		{feishusim.Bootstrap, feishusim.Fault{Code: feishusim.CodeWrongDomain}, "Feishu and Lark"},
		{feishusim.Bootstrap, feishusim.Fault{Code: 1000040999}, "long connection"},
		{feishusim.Bootstrap, feishusim.Fault{Code: 1}, ""},
		{feishusim.Bootstrap, feishusim.Fault{Code: 1000040343}, ""},
		{feishusim.Bootstrap, feishusim.Fault{Status: http.StatusBadGateway}, ""},
		{feishusim.Bootstrap, feishusim.Fault{Status: http.StatusOK}, ""},
		{feishusim.Token, feishusim.Fault{Code: 10014}, "FEISHU_APP_SECRET"},
		{feishusim.BotInfo, feishusim.Fault{Code: feishusim.CodeQuotaSpent}, ""},
		{feishusim.Handshake, feishusim.Fault{Code: feishusim.CodeTooManySockets}, "50 connections"},
		{feishusim.Handshake, feishusim.Fault{Code: http.StatusForbidden}, "published"},
		{feishusim.Handshake, feishusim.Fault{Code: 514}, ""},
		{feishusim.Handshake, feishusim.Fault{Status: http.StatusForbidden}, ""},
	} {
		t.Run(fmt.Sprint(c.api, c.fault.Code, c.fault.Status), func(t *testing.T) {
			h := unlimited(t)
			h.sim.Fail(c.api, c.fault)
			err := h.Run(h.ctx, h)
			if got := fix(err); err == nil || (got == "") != (c.fix == "") || !strings.Contains(got, c.fix) {
				t.Errorf("Run: %v; want the fix %q", err, c.fix)
			}
			if says(err, feishusim.AppSecret) || says(err, "ticket") || len(h.connected) > 0 {
				t.Errorf("Run showed a secret or claimed a link: %v", err)
			}
		})
	}
}

func TestPressIsACommandFromWhoeverPressed(t *testing.T) {
	h := unlimited(t)
	h.connect()
	group := platforms.Chat{Platform: "feishu", ID: "oc_team", Thread: "omt_1"}
	root := h.sim.Say(feishusim.Post{User: alice, Chat: group.ID, Group: true, Thread: group.Thread, Text: "hi"})
	h.next()
	byUser, err := h.Direct(h.ctx, "ou_bob")
	must.Do(h.t, err)
	// As after a restart, the adapter has to ask which chats are groups.
	for i := range 2 * recentSize {
		h.groups.put(strconv.Itoa(i), false)
	}
	if _, ok := h.groups.get(group.ID); ok {
		t.Error("chats are remembered without bound")
	}
	for _, r := range []platforms.Reply{{Chat: group, ReplyTo: root}, {Chat: aliceChat}, {Chat: byUser}} {
		r.Text = "Open Settings?"
		id, err := h.SendButtons(h.ctx, r, []platforms.Button{{Label: "Allow", Command: "/approve 7"}, {Label: "Deny", Command: "/deny 7", Danger: true}})
		must.Do(h.t, err)
		_, err = h.sim.Press(h.ctx, "ou_bob", id, "Deny")
		must.Do(h.t, err)
		m := h.next()
		if m.Chat != r.Chat || m.Text != "/deny 7" || m.Sender.ID != "ou_bob" || !m.Interaction || !m.Mentioned || m.ID == id || (m.Group != nil) != (r.Chat == group) {
			t.Errorf("a press in %+v gave %+v", r.Chat, m)
		}
	}
}
