package sessions

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/notdone"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

// crashDuring starts a queued turn, lets the agent do something, and restarts before it answers.
func (h *harness) crashDuring(turn store.Turn, work func(ctx context.Context)) {
	answer, underWay := h.agent, make(chan struct{})
	h.agent = func(ctx context.Context, _ agentrunner.Request) (string, error) {
		work(ctx)
		close(underWay)
		<-ctx.Done()
		return "", ctx.Err()
	}
	h.manager.Wake(turn.Session)
	select {
	case <-underWay:
	case <-h.ctx.Done():
		h.Fatalf("%q did not run", turn.Text)
	}
	h.cutOff()
	h.agent = answer
	h.start()
}

func onlyThink(context.Context) {}

// tap is a step with the given outcome.
func tap(outcome error) func(context.Context) {
	return func(ctx context.Context) {
		_ = access.TaskFrom(ctx).Do(ctx, access.Op{Tool: "ui.tap", Summary: "tap Buy"}, func(context.Context) error { return outcome })
	}
}

func TestAWaitingMessageIsRefusedOnceItsSenderIsNoOwner(t *testing.T) {
	h := newHarness(t)
	request := must.Get(h.opts.Guard.RequestPairing(h.ctx, store.Pairing{Chat: chat, UserID: "bob"}))
	_, _, err := h.opts.Guard.Pair(h.ctx, request.Code, true)
	must.Do(t, err)
	fromBob := func(text string, asOwner bool) store.Turn {
		turn := h.message(text)
		turn.UserID, turn.Owner = "bob", asOwner
		return h.queue(turn)
	}
	h.ends(fromBob("as an owner", true), store.TurnDone)

	waiting := fromBob("buy it", true)
	must.Get(h.opts.Guard.Unpair(h.ctx, "feishu:bob"))
	h.ends(waiting, store.TurnRefused, "no longer an owner")
	h.agentWasAsked(1)
	h.ends(fromBob("as a guest", false), store.TurnDone)
	if history := h.asked[1].History; len(history) != 1 {
		t.Errorf("the history is %+v, want the first turn alone", history)
	}
}

func TestATurnGetsAThirdTryAndNoFourth(t *testing.T) {
	h := newHarness(t)
	lucky := h.queue(h.message("lucky"))
	for range 2 {
		h.crashDuring(lucky, onlyThink)
	}
	h.ends(lucky, store.TurnDone, "Done: lucky")
	h.agentWasAsked(3)

	doomed := h.queue(h.message("doomed"))
	for range 3 {
		h.crashDuring(doomed, onlyThink)
	}
	h.ends(doomed, store.TurnFailed, "restarted 3 times", "Nothing was changed")
	h.agentWasAsked(6)
	h.ends(h.queue(h.message("the next")), store.TurnDone)
}

func TestATurnRunsAgainOnlyIfItProvablyDidNothing(t *testing.T) {
	for name, c := range map[string]struct {
		outcome error
		state   store.TurnState
		reply   string
		asked   int
	}{
		"done":     {nil, store.TurnInterrupted, "Done: tap Buy", 1},
		"unknown":  {errors.New("the link broke"), store.TurnInterrupted, "Unknown, please check: tap Buy", 1},
		"not done": {notdone.Mark(errors.New("it was covered")), store.TurnDone, "Done: shop", 2},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			turn := h.queue(h.message("shop"))
			h.crashDuring(turn, tap(c.outcome))
			h.ends(turn, c.state, c.reply)
			h.agentWasAsked(c.asked)
		})
	}
}

func TestAMessageThatIsTooOldOrTakenBackNeverReachesTheAgent(t *testing.T) {
	h := newHarness(t)
	old := h.message("old")
	old.SentAt = store.At(time.Now().Add(-store.MaxAge - time.Minute))
	h.ends(h.queue(old), store.TurnRefused, "more than 30 minutes old")

	withdrawn := h.queue(h.message("withdrawn"))
	must.Do(t, h.opts.Guard.CutOff(h.ctx,
		store.Cutoff{Scope: store.MessageScope(chat, withdrawn.MessageID), Reason: store.CutByWithdrawal}))
	h.ends(withdrawn, store.TurnRefused, "withdrawn")
	h.agentWasAsked(0)
}

func TestAFileThatCannotBeHadFailsItsTurnAlone(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n"
	h := newHarness(t)
	h.files["picture"], h.files["large"] = png, strings.Repeat("x", 600)
	with := func(refs ...string) store.Turn {
		turn := h.message("look")
		for _, ref := range refs {
			turn.Details.Attachments = append(turn.Details.Attachments,
				platforms.Attachment{Name: ref + ".jpg", MIME: "image/jpeg", Ref: ref})
		}
		return h.queue(turn)
	}
	h.ends(with("picture", "gone"), store.TurnFailed, "could not download gone.jpg", "the file has expired", "send it again")
	h.ends(with("large", "large"), store.TurnFailed, "large.jpg is larger")
	h.agentWasAsked(0)

	h.ends(with("picture", "large"), store.TurnDone)
	if files := h.asked[0].Attachments; len(files) != 2 || files[0].MIME != "image/png" || string(files[0].Data) != png {
		t.Errorf("the agent got %+v, want both files, and the picture's true format", files)
	}
}

func TestTheChatGetsTheTruthWhateverTheAgentSays(t *testing.T) {
	for name, c := range map[string]struct {
		agent func(ctx context.Context) string
		state store.TurnState
		reply string
	}{
		"a claim of success": {
			func(ctx context.Context) string {
				tap(errors.New("the link broke"))(ctx)
				return "Bought."
			},
			store.TurnDone, "Bought.\n\nUnknown, please check: tap Buy",
		},
		"only markup": {func(context.Context) string { return "<think>hm</think>" }, store.TurnFailed, "no answer that I can show"},
		"a secret":    {func(context.Context) string { return "It is the-app-secret" }, store.TurnDone, "It is [redacted]"},
		"a panic":     {func(context.Context) string { panic("a bug") }, store.TurnFailed, "I hit a bug"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			h.agent = func(ctx context.Context, _ agentrunner.Request) (string, error) { return c.agent(ctx), nil }
			h.ends(h.queue(h.message("shop")), c.state, c.reply)
		})
	}
}
