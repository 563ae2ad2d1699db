package gateway_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
)

func TestLongTaskShowsItsWorkWithoutMarkupAndRecallsNothing(t *testing.T) {
	more := strings.Repeat(" and on", 20)
	raw := "<think>a private plan</think>It goes on" + more
	advance := make(chan struct{})
	h := start(t, setup{agent: func(ctx context.Context, r agentrunner.Request) (string, error) {
		for _, p := range []agentrunner.Progress{
			{Kind: agentrunner.Calling, Text: "open Settings"},
			{Kind: agentrunner.Writing, Text: raw + `<tool_call>{"name":"ui_tap","arguments":{"text":"` + more},
		} {
			r.Turn.Progress(p)
			select {
			case <-advance:
			case <-ctx.Done():
			}
		}
		return raw, nil
	}})
	id := h.Feishu.DM(owner, "take your time")
	draft := h.waitText(ownerChat, "step 1: open Settings")
	equal(t, "reactions during the task", strings.Join(h.Feishu.Reactions(id), ","), "Typing")
	advance <- struct{}{}
	equal(t, "the message that streams", h.waitText(ownerChat, "It goes on").ID, draft.ID)
	close(advance)
	equal(t, "reply", h.reply(id), "It goes on"+more)

	h.stop() // waits for the calls under way
	equal(t, "reactions left", len(h.Feishu.Reactions(id)), 0)
	sent := h.Feishu.Sent(ownerChat)
	if len(sent) != 2 || sent[0].Text != "⌛ Ended." || sent[0].Deleted || sent[1].Deleted {
		t.Fatalf("sent %+v, want a closing line and the reply", sent)
	}
	for _, shown := range slices.Concat(sent[0].Earlier, []string{sent[0].Text}) {
		if strings.ContainsAny(shown, "<{") || strings.Contains(shown, "private") {
			t.Errorf("the progress message showed %q", shown)
		}
	}
}

func TestVoiceIsTranscribedWhereAModelForItIsConfigured(t *testing.T) {
	for name, c := range map[string]struct{ config, want string }{
		"with":    {`{routing: {transcription: "openai/gpt-transcribe"}}`, "Heard: good morning"},
		"without": {`{}`, "routing.transcription"},
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t, setup{config: c.config})
			h.Model.SetScript(func(r modelsim.Request) modelsim.Reply {
				if r.Audio != nil {
					return modelsim.Say(strings.TrimPrefix(string(r.Audio), "OggS"))
				}
				return modelsim.Say("Heard: " + r.Prompt())
			})
			voice := feishusim.Post{User: owner, Type: "audio", File: &feishusim.File{Data: []byte("OggSgood morning")}}
			contains(t, h.reply(h.Feishu.Say(voice)), c.want)
		})
	}
}
