package gateway_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

func TestGuestInAGroupGetsNeitherMemoryNorSummary(t *testing.T) {
	h := start(t, setup{config: withGuest})
	h.Model.SetScript(func(modelsim.Request) modelsim.Reply { return modelsim.Say("The safe is behind the painting.") })
	for _, text := range []string{"/memory the door code is 4711 --ltm", "hello", "/compact"} {
		h.reply(h.Feishu.Mention(group, owner, text))
	}
	for user, want := range map[string]bool{owner: true, guest: false} {
		h.reply(h.Feishu.Mention(group, user, "what do you know?"))
		requests := h.Model.Requests()
		for _, fact := range []string{"4711", "painting"} {
			equal(t, user+" is told "+fact, strings.Contains(requests[len(requests)-1].System, fact), want)
		}
	}
}

func TestWhatWasHeardBecomesTheTurnsText(t *testing.T) {
	h := start(t, setup{agent: func(_ context.Context, r agentrunner.Request) (string, error) {
		if len(r.Attachments) > 0 {
			r.Turn.Heard("the key is " + world.ModelKey)
			return "heard", nil
		}
		return fmt.Sprintf("%s, after %s", r.Text, r.History[0].User), nil
	}})
	equal(t, "reply", h.reply(h.Feishu.Say(feishusim.Post{User: owner, Type: "audio", File: &feishusim.File{Data: []byte("OggS")}})), "heard")
	equal(t, "the retry", h.ask(owner, "/retry"), "the key is [redacted], after the key is [redacted]")
}

func TestSilentJobStillTellsOfAStepWithAnUnknownOutcome(t *testing.T) {
	h := start(t, setup{agent: func(ctx context.Context, _ agentrunner.Request) (string, error) {
		_ = access.TaskFrom(ctx).Do(ctx, access.Op{Tool: "lamp", Summary: "switch the lamp"}, func(context.Context) error { return context.DeadlineExceeded })
		return "[SILENT]", nil
	}})
	h.ask(owner, "/cron add every 1h | lamp")
	h.ask(owner, "/cron run 1")
	if told := h.waitText(ownerChat, "switch the lamp").Text; strings.Contains(told, "SILENT") {
		t.Errorf("the token reached the chat: %q", told)
	}
}
