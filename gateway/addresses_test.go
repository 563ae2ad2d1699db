package gateway_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
)

// errands is an agent that asks a question, sends a picture or fails when its request says so.
func errands(ctx context.Context, r agentrunner.Request) (string, error) {
	var err error
	switch {
	case strings.HasPrefix(r.Text, "ask"):
		err = access.TaskFrom(ctx).Ask(ctx, access.Question{Text: notice.Verbatim("May I?")})
	case strings.HasPrefix(r.Text, "picture"):
		err = r.Turn.SendFile(ctx, agentrunner.Attachment{Name: "screen.png", MIME: "image/png", Data: []byte("\x89PNG\r\n\x1a\n and so on")})
	case strings.HasPrefix(r.Text, "fail"):
		err = errors.New("out of luck")
	}
	return "did " + r.Text, err
}

func isPicture(m feishusim.Message) bool { return m.Type == "image" }

func (h *harness) inThread(text string) string {
	return h.Feishu.Say(feishusim.Post{User: owner, Chat: group, Group: true, Mention: true, Thread: "omt_1", Text: text})
}

func (h *harness) askOnDiscord(text string) string {
	dm := h.Discord.DM(discordOwner)
	return h.discordReply(dm, h.Discord.Say(dm, discordOwner, text))
}

func TestWhatAnswersNoMessageStaysInItsThread(t *testing.T) {
	h := start(t, setup{agent: errands})
	h.reply(h.inThread("/cron add every 1h | ask about lunch"))
	h.reply(h.inThread("/cron trial 1"))
	card := h.question(group, 1)
	equal(t, "the thread of a job's question", card.Thread, "omt_1")
	_, err := h.Feishu.Press(h.ctx, owner, card.ID, "Approve")
	must.Do(t, err)
	equal(t, "the thread of the answer to a press", h.waitText(group, "Approved.").Thread, "omt_1")
	equal(t, "the thread of a job's result", h.waitText(group, "did ask about lunch").Thread, "omt_1")
}

func TestJobAddressedToAUserBelongsToTheirDirectChat(t *testing.T) {
	h := start(t, setup{agent: errands})
	h.ask(owner, "/cron add every 1h | ask about lunch --deliver feishu:"+owner)
	h.ask(owner, "/cron trial 1")
	h.question(ownerChat, 1)
	contains(t, h.reply(h.Feishu.Mention(group, owner, "/approve")), "No such question")
	if got := h.ask(owner, "/approve"); got != "Approved." {
		t.Fatalf("/approve = %q", got)
	}
	h.waitText(ownerChat, "did ask about lunch")

	h.ask(owner, "/cron trial 1")
	h.question(ownerChat, 2)
	contains(t, h.reply(h.Feishu.Mention(group, owner, "/stop")), "Nothing of yours")
	h.Feishu.DM(owner, "/stop")
	h.waitText(ownerChat, "Stopped.")
}

func TestJobsPictureReachesAnOwnerWhoeverMadeTheJob(t *testing.T) {
	h := start(t, setup{agent: errands})
	h.askOnDiscord("/cron add every 1h | picture --deliver feishu:" + group)
	h.ask(owner, "/cron run 1")
	contains(t, h.waitText(group, "picture").Text, "direct chat")
	_, err := h.Feishu.WaitFor(h.ctx, ownerChat, isPicture)
	must.Do(t, err)

	h.ask(owner, "/cron add every 1h | picture again --deliver feishu:"+owner)
	h.ask(owner, "/cron run 2")
	h.waitText(ownerChat, "did picture again")
	if said := strings.Join(h.Feishu.Texts(ownerChat), "\n"); strings.Contains(said, "direct chat") {
		t.Errorf("the direct chat was pointed to itself:\n%s", said)
	}
}

func TestOutsideQuestionNamesItsAskerAndIsAnsweredWhereItWasShown(t *testing.T) {
	h := start(t, setup{agent: errands})
	h.ask(owner, "hello")
	call(h, control.Say, control.ChatMessage{Platform: "api", Text: "ask"})
	contains(t, h.question(ownerChat, 1).Text, "token:owner")
	contains(t, h.askOnDiscord("/approve"), "No such question")
	equal(t, "where it was shown", h.ask(owner, "/approve"), "Approved.")
}

func TestRetryNeverRunsAnOlderMessageInPlaceOfTheOneMeant(t *testing.T) {
	g := newGate()
	h := start(t, setup{agent: func(ctx context.Context, r agentrunner.Request) (string, error) {
		if strings.HasPrefix(r.Text, "wait") {
			return g.run(ctx, r)
		}
		return errands(ctx, r)
	}})
	h.ask(owner, "order coffee")
	h.ask(owner, "/rerty")
	equal(t, "after a mistyped command", h.ask(owner, "/retry"), "did order coffee")

	h.ask(owner, strings.Repeat("a", 65<<10))
	contains(t, h.ask(owner, "/retry"), "was not accepted")

	h.ask(owner, "order tea")
	h.ask(owner, "/cron add every 1h | fail")
	h.ask(owner, "/cron run 1")
	h.waitText(ownerChat, "out of luck")
	contains(t, h.ask(owner, "/retry"), "/cron run 1")

	h.Feishu.DM(owner, "wait")
	<-g.entered
	retry := h.Feishu.DM(owner, "/retry")
	must.Do(t, h.Feishu.WaitAcked(h.ctx))
	close(g.open)
	contains(t, h.reply(retry), "still being worked on")
}

func TestBareAnswerThatWasHeldUpDoesNotCountForANewerQuestion(t *testing.T) {
	h := start(t, setup{agent: errands})
	h.Feishu.DM(owner, "ask")
	h.question(ownerChat, 1)
	late := h.Feishu.Say(feishusim.Post{User: owner, Text: "/approve", Time: time.Now().Add(-15 * time.Second)})
	contains(t, h.reply(late), "#1 was asked after")
	equal(t, "a fresh answer", h.ask(owner, "/deny"), "Denied.")
}

func TestBareAnswerCountsThoughOurClockRunsAhead(t *testing.T) {
	h := start(t, setup{agent: errands})
	say := func(text string) string {
		return h.Feishu.Say(feishusim.Post{User: owner, Text: text, Time: time.Now().Add(-15 * time.Second)})
	}
	say("ask")
	h.question(ownerChat, 1)
	equal(t, "answer", h.reply(say("/approve")), "Approved.")
}
