package feishu

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/proxysim"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

func TestMarkdownGoesAsACardThatFeishuTakes(t *testing.T) {
	h := unlimited(t)
	const table = "| a | b |\n|---|---|\n| 1 | 2 |\n\n"
	const code = "```md\n![x](y)\n" + table + "```\n`[a](b)`"
	for _, c := range []struct{ text, kind, want string }{
		{"电量 87% \"ok\" <b> & \\", "text", "电量 87% \"ok\" <b> & \\"},
		{"# Done\n**87%**", "interactive", "# Done\n**87%**"},
		{"![cat](https://example.com/c.png) [call](tel:110) [w](https://example.com/a_(b))", "interactive", "[cat](https://example.com/c.png) call (tel:110) [w](https://example.com/a_(b))"},
		{code, "interactive", code},
		{strings.Repeat(table, 4), "interactive", strings.Repeat(table, 3) + "```\n" + strings.TrimSpace(table) + "\n```\n\n"},
	} {
		if m := h.shown(h.say(c.text)); m.Type != c.kind || m.Text != c.want {
			t.Errorf("%q shows as %s %q", c.text, m.Type, m.Text)
		}
	}
	if m := h.shown(h.Send(h.ctx, platforms.Reply{Chat: aliceChat, Text: "**b**", Plain: true})); m.Type != "text" {
		t.Errorf("plain went as %s", m.Type)
	}
}

func TestTextWithinTheLimitAlwaysFits(t *testing.T) {
	h := unlimited(t)
	info := h.Info()
	for _, unit := range []string{"a", "电", "😀", `"`, `\`, "\na", "<at ", "&", "\x01", "\u2028", "\xff"} {
		text := strings.Repeat(unit, info.TextLimit/info.Measure(unit))
		buttons := slices.Repeat([]platforms.Button{{Label: "Always allow", Command: "/approve always 123456"}}, 5)
		if _, err := h.SendButtons(h.ctx, platforms.Reply{Chat: aliceChat, Text: text}, buttons); err != nil {
			t.Errorf("%q: %v", unit, err)
		}
	}
}

func TestTextNeverPingsAnyone(t *testing.T) {
	h := unlimited(t)
	for _, text := range []string{`<at user_id="all"></at>`, "**hi** <at id=all></at>", "<AT\nid=ou_bob></AT>", "`<at id=all></at>`", "[<at](x) [<at id=all>](y)"} {
		h.shown(h.say(text))
		h.shown(h.Send(h.ctx, platforms.Reply{Chat: aliceChat, Text: text, Plain: true}))
		draft := h.shown(h.SendDraft(h.ctx, platforms.Reply{Chat: aliceChat, Text: text}))
		must.Do(h.t, h.Edit(h.ctx, aliceChat, draft.ID, text))
	}
	for _, m := range h.sim.Sent(aliceChat.ID) {
		if len(m.Pings) > 0 || !strings.Contains(strings.ToLower(m.Text), "<at") {
			t.Errorf("%q pinged %q", m.Text, m.Pings)
		}
	}
}

func TestRefusalsAreSortedByCode(t *testing.T) {
	h := unlimited(t)
	card := platforms.Reply{Chat: aliceChat, Text: "**hi**", ReplyTo: h.sim.DM(alice, "hi")}
	text := platforms.Reply{Chat: aliceChat, Text: "hi"}
	check := func(r platforms.Reply, fault feishusim.Fault, want platforms.Remedy) {
		t.Helper()
		fault.Times = 1
		h.sim.Fail(feishusim.Send, fault)
		if _, err := h.Send(h.ctx, r); err == nil || remedy(err) != want {
			t.Errorf("%+v gave remedy %d, want %d: %v", fault, remedy(err), want, err)
		}
	}
	for want, codes := range map[platforms.Remedy][]int{
		platforms.Retry:    {99991400, 230020},
		platforms.Simplify: {230001, 230025, 230099},
		platforms.Detach:   {230011, 230019, 230071},
		platforms.GiveUp:   {230002, 230006, 230013, 230018, 230022, 230027, 230035, 99991403, 99991672},
		unknownFate:        {230049},
	} {
		for _, code := range codes {
			check(card, feishusim.Fault{Code: code}, want)
		}
	}
	check(text, feishusim.Fault{Code: 230001}, platforms.GiveUp)
	check(text, feishusim.Fault{Code: 230011}, platforms.GiveUp)
	check(text, feishusim.Fault{Status: http.StatusProxyAuthRequired}, platforms.Retry)
	for _, status := range []int{http.StatusOK, http.StatusServiceUnavailable, http.StatusGatewayTimeout} {
		check(text, feishusim.Fault{Status: status}, unknownFate)
	}
	h.sim.Close()
	h.api.http.CloseIdleConnections()
	check(text, feishusim.Fault{}, platforms.Retry)
}

func TestATenantsAuditAsksForMasking(t *testing.T) {
	h := newHarness(t, feishusim.Options{Audit: true})
	for _, text := range []string{"Call 138 0013 8000", "**Write** to li@example.com"} {
		if _, err := h.say(text); remedy(err) != platforms.Mask {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestASendThatAProxyNeverTookIsKnownNotToHaveArrived(t *testing.T) {
	h := unlimited(t)
	proxy, err := proxysim.Start(nil)
	must.Do(h.t, err)
	proxied := settings(h.sim.URL)
	proxied.Proxy = "http://" + proxy.Addr()
	h.Adapter = mustNew(t, proxied)
	h.shown(h.say("first"))
	proxy.Close()
	h.api.http.CloseIdleConnections()
	if _, err := h.say("second"); remedy(err) != platforms.Retry || h.sim.Calls(feishusim.Send) != 1 {
		t.Errorf("got %v", err)
	}
}

func TestRejectedTokenIsRenewedOnceForAll(t *testing.T) {
	h := unlimited(t)
	h.shown(h.say("first"))
	h.sim.RevokeTokens()
	burst(t, h.Adapter, 20, 1)
	if n := h.sim.Calls(feishusim.Token); n != 2 {
		t.Errorf("asked for %d tokens, want 2", n)
	}
}

func burst(tb testing.TB, a *Adapter, chats, each int) {
	var wg sync.WaitGroup
	for i := range chats * each {
		wg.Go(func() {
			if _, err := a.Send(tb.Context(), platforms.Reply{Chat: a.chat(fmt.Sprint("oc_", i%chats), ""), Text: "hi"}); err != nil {
				tb.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestBurstIsNeverRefused(t *testing.T) {
	for chats, each := range map[int]int{100: 1, 1: 10} {
		t.Run(fmt.Sprint(chats, " chats"), func(t *testing.T) {
			h := newHarness(t, feishusim.Options{})
			burst(t, h.Adapter, chats, each)
			if n := h.sim.Stats().Refused; n != 0 {
				t.Errorf("%d requests were refused", n)
			}
		})
	}
}

func TestDraftIsEditedBeyondTwentyTimesAndDeleted(t *testing.T) {
	h := unlimited(t)
	id := h.shown(h.SendDraft(h.ctx, platforms.Reply{Chat: aliceChat, Text: "working"})).ID
	for i := range 25 {
		must.Do(h.t, h.Edit(h.ctx, aliceChat, id, fmt.Sprint("step ", i)))
	}
	h.sim.Fail(feishusim.Edit, feishusim.Fault{Times: 1, Code: feishusim.CodeBadCard})
	if m := h.shown(id, h.Edit(h.ctx, aliceChat, id, "done")); m.Text != "done" || len(m.Earlier) != 26 {
		t.Errorf("shows %+v", m)
	}
	must.Do(h.t, h.Delete(h.ctx, aliceChat, id))
	must.Do(h.t, h.Delete(h.ctx, aliceChat, id))
	if left := h.sim.Texts(aliceChat.ID); len(left) != 0 {
		t.Errorf("chat shows %q", left)
	}
}

func TestReactionIsClearedEvenWithoutItsHandle(t *testing.T) {
	h := unlimited(t)
	id := h.sim.DM(alice, "hi")
	for _, crashed := range []bool{false, true} {
		handle, _, err := h.Indicate(h.ctx, aliceChat, id)
		if got := h.sim.Reactions(id); err != nil || !slices.Equal(got, []string{"Typing"}) {
			t.Fatalf("reactions %q, %v", got, err)
		}
		if crashed {
			handle = ""
		}
		must.Do(h.t, h.ClearIndicator(h.ctx, aliceChat, id, handle))
		must.Do(h.t, h.ClearIndicator(h.ctx, aliceChat, id, handle))
		if got := h.sim.Reactions(id); len(got) != 0 {
			t.Errorf("left %q", got)
		}
	}
}

func TestFilesArriveWhole(t *testing.T) {
	h := unlimited(t)
	r := platforms.Reply{Chat: h.chat(aliceChat.ID, "omt_1"), ReplyTo: h.sim.Say(feishusim.Post{User: alice, Thread: "omt_1", Text: "/screen"})}
	for _, c := range []struct{ data, kind string }{{"\x89PNG\r\n\x1a\n....", "image"}, {"<svg/>", "file"}} {
		m := h.shown(h.SendFile(h.ctx, r, platforms.File{Name: "屏幕.x", MIME: "image/png", Data: []byte(c.data)}))
		if m.Type != c.kind || m.Thread != "omt_1" || !bytes.Equal(m.File.Data, []byte(c.data)) || c.kind == "file" && m.File.Name != "屏幕.x" {
			t.Errorf("shows %+v", m)
		}
	}
	if _, err := h.SendFile(h.ctx, r, platforms.File{Name: "empty"}); remedy(err) != platforms.GiveUp {
		t.Errorf("an empty file gave %v", err)
	}
	h.sim.Fail(feishusim.Upload, feishusim.Fault{DropResponse: true})
	if _, err := h.SendFile(h.ctx, r, platforms.File{Data: []byte("x")}); remedy(err) != platforms.Retry {
		t.Errorf("a lost upload gave %v", err)
	}
}

func FuzzCardText(f *testing.F) {
	f.Add("![<at](x) id=all>\n| a |\n|-|\n```\n<at id=all>")
	f.Fuzz(func(t *testing.T, text string) {
		if out := defuse(cardMarkdown(text)); mentionTag().MatchString(out) {
			t.Errorf("%q can ping", out)
		}
		if size := len(encode(encode(defuse(text)))) - len(encode(encode(""))); size > wireSize(text) {
			t.Errorf("%q takes %d bytes, measured %d", text, size, wireSize(text))
		}
	})
}
