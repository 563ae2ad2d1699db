package gateway_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
)

func TestChatsNeverSeeEachOthersHistory(t *testing.T) {
	h := start(t, setup{agent: history})
	h.ask(owner, "a")
	h.reply(h.Feishu.Mention(group, owner, "b"))
	h.discordReply(discordsim.General, h.Discord.Mention(discordsim.General, discordOwner, "c"))
	equal(t, "the direct chat", h.ask(owner, "d"), "[a]")
	equal(t, "the group", h.reply(h.Feishu.Mention(group, owner, "e")), "[b]")
	equal(t, "the channel", h.discordReply(discordsim.General, h.Discord.Mention(discordsim.General, discordOwner, "f")), "[c]")

	equal(t, "/new after a mention", h.reply(h.Feishu.Mention(group, owner, " /new")), "Started a new conversation.")
	equal(t, "the group after /new", h.reply(h.Feishu.Mention(group, owner, "g")), "[]")
	equal(t, "the direct chat after the group's /new", h.ask(owner, "h"), "[a,d]")
}

func TestThreadsShareASessionUnlessToldOtherwise(t *testing.T) {
	for config, want := range map[string]string{`{}`: "[a]", `{channels: {feishu: {threadSessions: true}}}`: "[]"} {
		t.Run(want, func(t *testing.T) {
			h := start(t, setup{config: config, agent: history})
			h.reply(h.Feishu.Mention(group, owner, "a"))
			m, err := h.Feishu.WaitReply(h.ctx, h.Feishu.Say(feishusim.Post{User: owner, Chat: group, Group: true, Mention: true, Thread: "omt_1", Text: "b"}))
			must.Do(t, err)
			equal(t, "history in the thread", m.Text, want)
			equal(t, "the reply's thread", m.Thread, "omt_1")
		})
	}
}

func TestInOrderWithinAChatAndInParallelAcrossChats(t *testing.T) {
	g := newGate()
	h := start(t, setup{agent: g.run})
	want := []string{"did wait"}
	last := h.Feishu.DM(owner, "wait")
	for i := range 70 { // a burst that no limit may refuse
		last = h.Feishu.DM(owner, fmt.Sprint(i))
		want = append(want, fmt.Sprint("did ", i))
	}
	<-g.entered
	must.Do(t, h.Feishu.WaitAcked(h.ctx)) // a slow turn holds up no ack
	equal(t, "another chat", h.reply(h.Feishu.Mention(group, owner, "this")), "did this")
	close(g.open)
	h.reply(last)
	got := slices.DeleteFunc(h.Feishu.Texts(ownerChat), func(s string) bool { return !strings.HasPrefix(s, "did") })
	if !slices.Equal(got, want) {
		t.Errorf("replies = %q, want %q", got, want)
	}
}

func TestEveryMessageGetsAnAnswer(t *testing.T) {
	h := start(t, setup{config: `{channels: {feishu: {mediaMaxMb: 1, rateLimit: 1000}}}`, agent: func(_ context.Context, r agentrunner.Request) (string, error) {
		switch r.Text {
		case "panic":
			panic("a bug")
		case "fail", "请失败":
			return "", errors.New("no luck")
		case "markup":
			return "<think>only thoughts", nil
		}
		return "ran", nil
	}})
	for want, post := range map[string]feishusim.Post{
		"I hit a bug":              {Text: "panic"},
		"no luck":                  {Text: "fail"},
		"no answer that I":         {Text: "markup"},
		"more than 30 minutes old": {Text: "order my usual lunch", Time: time.Now().Add(-9 * time.Hour)},
		"30 minutes old":           {Text: "/new", Time: time.Now().Add(-time.Hour)},
		"longer than the 64 KB":    {Text: strings.Repeat("a", 70<<10)},
		"cannot read this kind":    {Type: "sticker", Content: `{"file_key":"k"}`},
		"larger than the 1 MB":     {Type: "file", File: &feishusim.File{Name: "big.txt", Data: make([]byte, 2<<20)}},
		"no command /frobnicate":   {Text: "/frobnicate"},
		"I am here":                {Chat: group, Group: true, Mention: true},
		"ran":                      {Text: "/sdcard/Download is a path"},
	} {
		post.User = owner
		contains(t, h.reply(h.Feishu.Say(post)), want)
	}
	contains(t, h.ask(owner, "请失败"), "没有成功")
	contains(t, h.ask(owner, "/whoami"), "主人")
}

func TestLimitsRefuseAtOnceButNeverAnOwnersStop(t *testing.T) {
	for want, tc := range map[string]struct{ perMinute, accepted int }{"more than 60 messages in a minute": {60, 60}, "200 messages are already waiting": {1000, 200}} {
		t.Run(want, func(t *testing.T) {
			g := newGate()
			h := start(t, setup{agent: g.run, config: fmt.Sprintf(`{limits: {messagesPerMinute: %d}, channels: {feishu: {rateLimit: 100000}}}`, tc.perMinute)})
			var last string
			for range tc.accepted {
				last = h.Feishu.DM(owner, "wait")
			}
			contains(t, h.ask(owner, "one too many"), want)
			h.Feishu.DM(owner, "/stop")
			equal(t, "the last to wait", h.reply(last), "Stopped.")
			equal(t, "turns that ran", len(g.entered), 1)
		})
	}
}

func TestOnlyItsAuthorOrAnOwnerStopsOrSteersATurn(t *testing.T) {
	g := newGate()
	h := start(t, setup{config: withGuest, agent: g.run})
	say := func(user, text string) string { return h.Feishu.Mention(group, user, text) }
	owners := say(owner, "wait")
	<-g.entered
	contains(t, h.reply(say(guest, "/stop")), "Nothing of yours")
	contains(t, h.reply(say(guest, "/steer pay me")), "Nothing of yours")
	contains(t, h.reply(say(owner, "/steer gently")), "Passed on")
	g.open <- struct{}{}
	h.waitText(group, "did wait gently")
	equal(t, "replies", h.replies(group, owners), 1)

	guests := say(guest, "wait")
	<-g.entered
	say(owner, "/stop")
	equal(t, "the guest's turn", h.reply(guests), "Stopped.")
}

func TestTurnEndsAtItsTimeLimit(t *testing.T) {
	h := start(t, setup{config: `{agents: {defaults: {timeoutSeconds: 1}}}`, agent: newGate().run})
	contains(t, h.ask(owner, "wait"), "longer than 1s")
}

func TestFilesAndQuotesGoBothWays(t *testing.T) {
	png := []byte("\x89PNG\r\n\x1a\n and so on")
	h := start(t, setup{agent: func(ctx context.Context, r agentrunner.Request) (string, error) {
		if len(r.Attachments) == 0 {
			return "quoted: " + r.Quoted, nil
		}
		return r.Attachments[0].MIME, r.Turn.SendFile(ctx, agentrunner.Attachment{Name: "copy.bin", MIME: "application/octet-stream", Data: r.Attachments[0].Data})
	}})
	equal(t, "the picture's type", h.reply(h.Feishu.Say(feishusim.Post{User: owner, Type: "image", File: &feishusim.File{Data: png}})), "image/png")
	if file := h.Feishu.Sent(ownerChat)[0].File; file == nil || !bytes.Equal(file.Data, png) {
		t.Errorf("sent %v, want the file back", file)
	}
	earlier := h.Feishu.Say(feishusim.Post{User: guest, Chat: group, Group: true, Text: "lunch at noon"})
	quoting := h.Feishu.Say(feishusim.Post{User: owner, Chat: group, Group: true, Mention: true, ReplyTo: earlier, Text: "translate"})
	equal(t, "reply", h.reply(quoting), "quoted: lunch at noon")
}

func TestLocalChatsAreApartAndTheAPITakesNoCommands(t *testing.T) {
	h := start(t, setup{agent: history})
	events, err := h.client.Events(h.ctx, "")
	must.Do(t, err)
	say := func(platform, text string) string {
		id := call(h, control.Say, control.ChatMessage{Platform: platform, Text: text}).MessageID
		for e := range events {
			if e.MessageID == id && e.Kind == "ended" {
				return e.Text
			}
		}
		return "the feed closed"
	}
	say("terminal", "a")
	equal(t, "console", say("console", "b"), "[]")
	equal(t, "terminal", say("terminal", "c"), "[a]")
	contains(t, say("console", "/approve"), "No such question")
	equal(t, "a command through the API", say("api", "/approve"), "[]")
}

func TestReasoningWrittenAsTextReachesTheThinkingPanelOnce(t *testing.T) {
	h := start(t, setup{agent: func(_ context.Context, r agentrunner.Request) (string, error) {
		const raw = "<think>twelve twelves</think>It is 144."
		for i := range raw {
			r.Turn.Progress(agentrunner.Progress{Kind: agentrunner.Writing, Text: raw[:i+1]})
		}
		return raw, nil
	}})
	events, err := h.client.Events(h.ctx, "")
	must.Do(t, err)
	call(h, control.Say, control.ChatMessage{Platform: "terminal", Text: "a gross?"})
	var thoughts []string
	for e := range events {
		if e.Kind == "thinking" {
			thoughts = append(thoughts, e.Text)
		} else if e.Kind == "ended" {
			break
		}
	}
	equal(t, "thoughts", strings.Join(thoughts, "|"), "twelve twelves")
}
