package delivery

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

var (
	everything = Work{Chat: alice, MessageID: "in", Indicate: true, Progress: true, Stream: true}
	filler     = strings.Repeat("more words ", 10)
)

func (h *harness) isClean() {
	h.Helper()
	h.sees(alice)
	if markers, err := h.store.Markers(h.Context()); len(markers) > 0 || err != nil || h.reacting {
		h.Errorf("left %+v, reacting %v, %v", markers, h.reacting, err)
	}
}

func (h *harness) shows(text string) bool {
	return strings.Contains(strings.Join(h.visible(alice), ""), text)
}

func TestAQuickOrQuietTurnCostsNoCall(t *testing.T) {
	simulate(t, func(h *harness) {
		for work, lasts := range map[Work]time.Duration{everything: 290 * time.Millisecond, {Chat: alice}: time.Minute} {
			p := h.router.Begin(work)
			p.Step("look")
			p.Text("m", filler)
			h.pass(lasts)
			p.End()
			h.pass(time.Minute)
		}
		if len(h.calls) > 0 {
			h.Errorf("made the calls %q", h.calls)
		}
	})
}

func TestALongTaskKeepsOneMessageUpToDate(t *testing.T) {
	simulate(t, func(h *harness) {
		p := h.router.Begin(everything)
		if h.pass(indicateAfter); !h.reacting {
			h.Error("no progress marker")
		}
		p.Step("open\n" + secret)
		h.pass(draftAfter)
		h.sees(alice, "⏳ Working… step 1: open [secret]")
		p.Step("tap")
		h.pass(2 * time.Second)
		h.sees(alice, "⏳ Working… step 2: tap")
		for i := range 3600 {
			p.Step(fmt.Sprint(i))
			h.pass(3 * time.Second)
		}
		if h.count("draft") != 1 || h.count("edit") != maxEdits {
			h.Errorf("%d messages and %d edits", h.count("draft"), h.count("edit"))
		}
		p.End()
		h.isClean()
	})
}

func TestTypingIsRenewedUntilTheEnd(t *testing.T) {
	simulate(t, func(h *harness) {
		h.typing = 8 * time.Second
		p := h.router.Begin(everything)
		h.pass(20 * time.Second)
		p.End()
		h.pass(time.Minute)
		if n := h.count("indicate"); n != 3 || len(h.calls) != n {
			h.Errorf("made the calls %q", h.calls)
		}
		h.isClean()
	})
}

func TestAHungIndicatorDelaysNoReply(t *testing.T) {
	simulate(t, func(h *harness) {
		h.fault = dieIn("indicate")
		p := h.router.Begin(everything)
		h.pass(time.Second)
		p.End()
		h.post(Post{Chat: alice, Text: "done"})
		h.sees(alice, "done")
	})
}

func TestNoPrefixOfAStreamShowsMarkupOrPartOfASecret(t *testing.T) {
	simulate(t, func(h *harness) {
		raw := "<think>HIDDEN</think>" + filler + secret + " 密码open sesame 芝麻。" + filler + `<tool_call>{"name":"HIDDEN"}</tool_call>` + strings.Repeat(filler, 20) + "END " + filler
		var text string
		for n := range len(raw) + 1 {
			text = (&Progress{router: h.router, work: everything, raw: raw[:n]}).view().text
			for _, leak := range []string{"HIDDEN", "<", "sk-", "open"} {
				if strings.Contains(text, leak) || len([]rune(text)) > 2000 {
					h.Fatalf("shows %q", text)
				}
			}
		}
		if !strings.Contains(text, "END") {
			h.Errorf("a long reply does not show its latest words: %q", text)
		}
	})
}

func TestRevealedReasoningGoesAndItsModelIsNotStreamedAgain(t *testing.T) {
	simulate(t, func(h *harness) {
		p := h.router.Begin(everything)
		p.Text("r1", "musing "+filler)
		if h.pass(draftAfter); !h.shows("musing") {
			h.Fatal("nothing was streamed")
		}
		p.Text("r1", "musing "+filler+"</think>"+filler)
		h.pass(watchGap)
		h.sees(alice, "⏳ Working…")
		p.End()

		p = h.router.Begin(everything) // too quick to show anything, but it tells
		p.Text("r2", "musing</think>36")
		p.End()
		h.restart(time.Second)

		for model, want := range map[string]bool{"r1": false, "r2": false, "other": true} {
			p = h.router.Begin(everything)
			p.Text(model, "musing "+filler)
			if h.pass(time.Minute); h.shows("musing") != want {
				h.Errorf("%s streamed: %v", model, !want)
			}
			p.End()
			h.isClean()
		}
	})
}

func TestReasoningThatCannotBeEditedAwayIsDeleted(t *testing.T) {
	simulate(t, func(h *harness) {
		p := h.router.Begin(Work{Chat: alice, Stream: true})
		defer p.End()
		p.Text("r1", filler)
		h.pass(draftAfter)
		h.failNext(refuse(platforms.Retry, 0))
		p.Text("r1", filler+"</think>")
		h.pass(watchGap)
		h.isClean()
	})
}

func TestACrashLeavesNothingStuckOnWorking(t *testing.T) {
	for _, call := range []string{"indicate", "draft", "edit", "delete"} {
		t.Run(call, func(t *testing.T) {
			simulate(t, func(h *harness) {
				h.fault = dieIn(call)
				p := h.router.Begin(everything)
				p.Step("one")
				h.pass(4 * time.Second)
				p.Step("two")
				h.pass(2 * time.Second)
				h.stop()
				if markers, _ := h.store.Markers(h.Context()); len(markers) != 2 || !h.reacting {
					h.Fatalf("the crash left %+v", markers)
				}
				h.restart(time.Minute)
				h.isClean()
			})
		})
	}
}

func TestWhereDeletionsShowProgressEndsAsOneLine(t *testing.T) {
	for _, crashIn := range []string{"no call", "draft", "edit"} {
		t.Run(crashIn, func(t *testing.T) {
			simulate(t, func(h *harness) {
				h.deletesShow, h.fault = true, dieIn(crashIn)
				p := h.router.Begin(Work{Chat: alice, Progress: true, Lang: "zh"})
				p.Step("one")
				h.pass(4 * time.Second)
				p.End()
				h.pass(time.Second)
				h.restart(time.Minute)
				h.sees(alice, "⌛ 已结束。")
				if markers, _ := h.store.Markers(h.Context()); len(markers) > 0 || h.count("delete") > 0 {
					h.Errorf("left %+v after the calls %q", markers, h.calls)
				}
			})
		})
	}
}

func TestRemovalOutlastsAnOutage(t *testing.T) {
	simulate(t, func(h *harness) {
		p := h.router.Begin(everything)
		p.Step("one")
		h.pass(draftAfter)
		h.fault = func(context.Context, string, platforms.Reply) error { return refuse(platforms.Retry, 0) }
		p.End()
		h.pass(time.Hour)
		h.fault = nil
		h.pass(maxBackoff)
		h.isClean()
	})
}
