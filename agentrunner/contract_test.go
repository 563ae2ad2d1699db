package agentrunner

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	sim "github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
)

// The tests in this file hold on every provider API.

func TestToolCallsRunAndReasoningIsHandedBack(t *testing.T) {
	test := func(t *testing.T, ref string) {
		h := newHarness(t, setup{model: ref}, inOrder(
			sim.Reply{Reasoning: "Open it first, then look at the battery.", Calls: []sim.Call{{Name: "app_open", Args: `{"x":1}`}, {Name: "android_get_status"}}},
			sim.Use("ui_tap", `{"x":2}`), // with no reasoning
			sim.Reply{Reasoning: "That is all.", Text: "电量是 82%, and Settings is open."},
		))
		r, turn := h.request("open settings")
		r.Think, r.History = "low", []Exchange{{ID: 1, User: "hello", Reply: "hi", Tools: "app.open"}, {ID: 2}}
		if got := h.run(r); got != "电量是 82%, and Settings is open." {
			t.Errorf("reply = %q", got)
		}
		h.wantNoRefusal()
		h.phone.want(t, `app.open{"x":1}`, "android.get_status{}", `ui.tap{"x":2}`)
		wantIn(t, h.lastRequest().Results()[1].Text, "battery 82%")
		var prompt, completion int
		for _, u := range turn.usage {
			prompt, completion = prompt+u.PromptTokens, completion+u.CompletionTokens
		}
		if s := h.model.Stats(); prompt != s.InputTokens || completion != s.OutputTokens || turn.usage[0].Model != ref || s.Connections != 1 {
			t.Errorf("usage = %+v, and the provider counted %+v", turn.usage, s)
		}
		for _, want := range []Progress{
			{Kind: Calling, Text: "open", Model: ref, Tool: "app_open"},
			{Kind: Thinking, Text: "That is all.", Model: ref},
			{Kind: Writing, Text: "电量是 82%, and Set", Model: ref},
		} {
			if !slices.Contains(turn.progress, want) {
				t.Errorf("no progress %+v in %+v", want, turn.progress)
			}
		}
	}
	eachAPI(t, test)
	for _, ref := range []string{"oa/deepseek-v4", "oa/gemini-3-sim", "oa/gpt-5", "oa/gpt-6-sol", "oa/kimi-k2.6"} {
		t.Run(ref, func(t *testing.T) { t.Parallel(); test(t, ref) })
	}
}

func TestBrokenStreamIsRetriedAndNeverAnAnswer(t *testing.T) {
	eachAPI(t, func(t *testing.T, ref string) {
		half := sim.Reply{Text: "Half an", Calls: []sim.Call{{Name: "ui_tap"}}, Fault: sim.Cut}
		h := newHarness(t, setup{model: ref}, inOrder(half, sim.Say("Whole.")))
		if got := h.say("hi"); got != "Whole." {
			t.Errorf("reply = %q", got)
		}
		h.phone.want(t)
	})
}

func TestCallCutByTheOutputLimitNeverRuns(t *testing.T) {
	eachAPI(t, func(t *testing.T, ref string) {
		h := newHarness(t, setup{model: ref}, inOrder(sim.Reply{Calls: []sim.Call{{Name: "ui_tap", Args: `{"x":12345}`}}, Truncated: true}))
		r, _ := h.request("tap")
		wantIn(t, h.fails(r), "output limit")
		h.phone.want(t)
		h.wantNoRefusal()

		h.model.SetScript(inOrder(sim.Reply{Text: "The first half", Truncated: true}))
		wantIn(t, h.say("write a lot"), "The first half", "cut off")
	})
}

func TestRateLimitThatLastsGivesOneClearNotice(t *testing.T) {
	eachAPI(t, func(t *testing.T, ref string) {
		h := newHarness(t, setup{model: ref}, inOrder(sim.Reply{Error: &sim.Error{
			Status: 429, Message: "Slow down, " + apiKey, Header: http.Header{"Retry-After-Ms": {"1"}},
		}}))
		r, _ := h.request("hi")
		said := h.fails(r)
		wantIn(t, said, ref, "rate limit", "Slow down")
		if strings.Contains(said, apiKey) {
			t.Errorf("the key is in %q", said)
		}
		h.wantCalls(4)
	})
}

func TestFallbackTakesOverInTheMiddleOfATurn(t *testing.T) {
	for _, pair := range [][2]string{{"oa/gpt-4o", "an/claude-sim"}, {"an/claude-sim", "ge/gemini-3-sim"}, {"ge/gemini-3-sim", "oa/deepseek-v4"}} {
		t.Run(pair[1], func(t *testing.T) {
			t.Parallel()
			h := newHarness(t, setup{model: pair[0], config: `agents: {defaults: {model: {fallbacks: ["` + pair[1] + `"]}}}`}, inOrder(
				sim.Reply{Reasoning: "Tap.", Calls: []sim.Call{{Name: "ui_tap"}}}, sim.Fail(402, "Pay up"), sim.Use("app_open", ""), sim.Say("Done."),
			))
			r, turn := h.request("go")
			r.Think = "high"
			h.run(r)
			h.wantNoRefusal()
			h.phone.want(t, "ui.tap{}", "app.open{}")
			if got := turn.usage[len(turn.usage)-1].Model; got != pair[1] {
				t.Errorf("recorded %s as answering", got)
			}
		})
	}
}

func TestScreenshotsTravelAsImagesAndOnlyTheLatestStay(t *testing.T) {
	eachAPI(t, func(t *testing.T, ref string) {
		shot := sim.Reply{Calls: []sim.Call{{Name: "screen_capture"}, {Name: "android_get_status"}}}
		h := newHarness(t, setup{model: ref}, inOrder(shot, shot, shot, sim.Say("Seen.")))
		h.phone.serve("screen.capture", mcp.CallToolResult{Content: []mcp.Content{&mcp.ImageContent{MIMEType: "image/png", Data: noise(100, 200)}}})
		h.say("look")
		h.wantNoRefusal()
		if last := h.lastRequest(); countImages(last) != keptImages || last.Tokens > 4000 {
			t.Errorf("%d images and %d tokens", countImages(last), last.Tokens)
		}
	})
}

func countImages(r sim.Request) (n int) {
	for _, m := range r.Messages {
		n += len(m.Images)
	}
	return n
}

func TestOverflowThatTheConfigDidNotForeseeCompactsAndRetries(t *testing.T) {
	eachAPI(t, func(t *testing.T, ref string) {
		h := newHarness(t, setup{model: ref, window: 4000}, summariseOr(sim.Say("Fine.")))
		for range 8 {
			h.chat(strings.Repeat("A long story. ", 200))
		}
		if h.model.Stats().Refused != 1 {
			t.Errorf("%d refusals, want the window learned from one", h.model.Stats().Refused)
		}
		wantIn(t, h.lastRequest().System, "THE SUMMARY")
	})
}

func summariseOr(reply sim.Reply) sim.Script {
	return func(r sim.Request) sim.Reply {
		if r.System == summaryPrompt {
			return sim.Say("THE SUMMARY")
		}
		return reply
	}
}

func TestSixtyStepTaskStaysInsideTheWindow(t *testing.T) {
	eachAPI(t, func(t *testing.T, ref string) {
		steps := 0
		h := newHarness(t, setup{model: ref, window: 32000, models: `{id: "` + ref[3:] + `", contextWindow: 32000, cost: {input: 0.3, output: 1}}`},
			func(sim.Request) sim.Reply {
				if steps++; steps > 60 {
					return sim.Say("Done.")
				}
				return sim.Reply{Reasoning: strings.Repeat("Think it over. ", 80), Calls: []sim.Call{{Name: "ui_tap"}}}
			})
		r, _ := h.request("go through the list")
		r.Think = "low"
		h.run(r)
		h.wantNoRefusal()
		h.phone.want(t, slices.Repeat([]string{"ui.tap{}"}, 60)...)
		last := h.lastRequest()
		wantIn(t, last.Prompt(), "go through the list")
		if n := strings.Count(last.Last().Text, "Bluetooth"); n != 70 {
			t.Errorf("the latest screen has %d of its 70 rows", n)
		}
	})
}

func TestVoiceIsTranscribed(t *testing.T) {
	for _, ref := range []string{"oa/gpt-transcribe", "ge/gemini-3-sim"} {
		h := newHarness(t, setup{config: `routing: {transcription: "` + ref + `"}`}, func(r sim.Request) sim.Reply {
			if string(r.Audio) == "OggS voice" {
				return sim.Say("电量多少")
			}
			return sim.Say("heard " + r.Prompt())
		})
		r, turn := h.request("")
		r.Attachments = []Attachment{{Name: "voice", MIME: "audio/opus", Data: []byte("OggS voice"), Voice: true}}
		wantIn(t, h.run(r), "heard 电量多少")
		if turn.usage[0].Model != ref || turn.heard != "电量多少" {
			t.Errorf("usage = %+v, and the history is to keep %q", turn.usage, turn.heard)
		}
	}
	h := newHarness(t, setup{}, inOrder(sim.Say("?")))
	r, _ := h.request("")
	r.Attachments = []Attachment{{MIME: "audio/ogg", Data: []byte("OggS"), Voice: true}}
	wantIn(t, h.fails(r), "routing.transcription")
}
