package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	sim "github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
)

// everyVendor returns a client that has a provider for each of the simulator's dialects.
func everyVendor(t *testing.T, opts sim.Options, script sim.Script) (*Client, *sim.Server) {
	t.Parallel()
	opts.Key, opts.Keep = key, true
	s := must.Get(sim.Start(opts, script))
	t.Cleanup(s.Close)
	c := loadedClient(t, `{models: {providers: `+s.Providers()+`}}`)
	c.backoff = time.Microsecond
	return c, s
}

// usesTool calls the first tool on offer in the first turn, and then answers.
func usesTool(r sim.Request) sim.Reply {
	if len(r.Tools) == 0 || len(r.Messages) > 1 {
		return sim.Reply{Reasoning: "That is all.", Text: "OK"}
	}
	return sim.Reply{Reasoning: "I should look.", Calls: []sim.Call{{Name: r.Tools[0].Name}}}
}

func withTool(think string) Request {
	return Request{Messages: hi.Messages, Tools: checkTools[:1], Think: think}
}

func lastRequest(s *sim.Server) sim.Request { return s.Requests()[len(s.Requests())-1] }

func TestCheckUsesEveryVendorAsATurnDoes(t *testing.T) {
	c, s := everyVendor(t, sim.Options{}, usesTool)
	for _, d := range sim.Dialects() {
		before := s.Stats().Calls
		found, err := Check(t.Context(), c.cfg, d.Ref())
		if err != nil || !found.CalledTool || !found.Saw {
			t.Fatalf("%s: %+v, %v", d.Ref(), found, err)
		}
		asked := s.Requests()[before:]
		pictures := slices.ContainsFunc(asked[1].Messages, func(m sim.Message) bool { return len(m.Images) > 0 })
		if len(asked) != 3 || !pictures || len(asked[1].Results()) != 1 || asked[0].MaxTokens != 16384 || asked[2].API != d.API {
			t.Errorf("%s was asked %+v", d.Ref(), asked)
		}
	}
}

func TestCheckFailsAModelThatOnlyAnswersAPlainRequest(t *testing.T) {
	c, s := everyVendor(t, sim.Options{}, nil)
	for name, refuses := range map[string]func(sim.Request) bool{
		"a tool":        func(r sim.Request) bool { return len(r.Tools) > 0 },
		"its result":    func(r sim.Request) bool { return len(r.Results()) > 0 },
		"a second turn": func(r sim.Request) bool { return len(r.Messages) > 1 && len(r.Results()) == 0 },
	} {
		s.SetScript(func(r sim.Request) sim.Reply {
			if refuses(r) {
				return sim.Fail(400, "No, not "+name)
			}
			return usesTool(r)
		})
		_, err := Check(t.Context(), c.cfg, "glm/glm-5.3-flash")
		wantError(t, err, name)
	}
}

func TestEveryThinkingLevelWorksWithEveryVendor(t *testing.T) {
	c, s := everyVendor(t, sim.Options{}, usesTool)
	want := map[string]string{
		"anthropic off": "low", "anthropic minimal": "low", "anthropic xhigh": "xhigh", "anthropic ": "adaptive",
		"openai off": "low", "openai minimal": "low", "openai high": "high", "relay high": "off", "relay ": "off",
		"kimi off": "off", "kimi low": "enabled", "deepseek off": "off", "minimax off": "off",
	}
	for _, d := range sim.Dialects() {
		for _, level := range []string{"", "off", "minimal", "low", "medium", "high", "xhigh"} {
			resp, err := only(c, d.Ref()).Call(t.Context(), withTool(level))
			if err != nil || len(resp.Calls) != 1 || resp.Reasoning != "I should look." {
				t.Errorf("%s at %q: %+v, %v", d.Ref(), level, resp, err)
			}
			if sent, ok := want[d.Provider+" "+level]; ok && lastRequest(s).Thinking != sent {
				t.Errorf("%s at %q was sent %q, want %q", d.Ref(), level, lastRequest(s).Thinking, sent)
			}
		}
	}
}

func TestQuirksOfAModelWithANewNameAreLearnedOnce(t *testing.T) {
	c, s := everyVendor(t, sim.Options{}, usesTool)
	foreign := Call{ID: "1", Name: checkTools[0].Name, Args: json.RawMessage("{}")}
	midTurn := withTool("")
	midTurn.Messages = []Message{
		hi.Messages[0], {Role: Assistant, Calls: []Call{foreign}}, {Role: ToolResult, Answers: foreign, Text: "ok"},
	}
	for ref, req := range map[string]Request{
		"relay/my-gpt-5.6":           withTool("high"), // tools only without reasoning
		"relay/my-kimi":              midTurn,          // reasoning on each call
		"anthropic/my-sonnet-5":      withTool("low"),  // an effort, and no budget
		"anthropic/my-fable-5":       withTool("off"),  // it always thinks
		"groq/meta-llama/a-deepseek": midTurn,          // no reasoning_content after all
	} {
		before := s.Stats().Refused
		for range 2 {
			if _, err := only(c, ref).Call(t.Context(), req); err != nil {
				t.Errorf("%s: %v", ref, err)
			}
		}
		if n := s.Stats().Refused - before; n != 1 {
			t.Errorf("%s: %d refusals, want one to learn from", ref, n)
		}
	}
}

func TestReasoningGoesBackUnderTheNameThatItCameBy(t *testing.T) {
	c, s := everyVendor(t, sim.Options{}, usesTool)
	for _, d := range sim.Dialects() {
		chain, req := only(c, d.Ref()), withTool("")
		req.Messages = append(req.Messages, answered(must.Get(chain.Call(t.Context(), req)).Message)...)
		must.Get(chain.Call(t.Context(), req))
		// Gemini wants only its signatures, and Mistral takes nothing.
		want := d.Provider != "google" && d.Provider != "mistral"
		if got := lastRequest(s).Messages[1].Reasoning; (got == "I should look.") != want {
			t.Errorf("%s was given %q", d.Ref(), got)
		}
	}
	if s.Stats().Refused > 0 {
		t.Error(s.LastRefusal())
	}
}

func TestServerWithoutResponsesGetsChatCompletions(t *testing.T) {
	c, s := everyVendor(t, sim.Options{NoResponses: true}, usesTool)
	if resp := must.Get(only(c, "openai/gpt-6-luna").Call(t.Context(), withTool("high"))); len(resp.Calls) != 1 {
		t.Errorf("answer = %+v", resp)
	}
	if m := must.Get(c.Find("openai/gpt-6-luna")); m.api() != config.APIChat {
		t.Errorf("the next turn would try %s again", m.api())
	}
	must.Get(only(c, "openai/gpt-6.1-terra").Call(t.Context(), withTool("")))
	if last := lastRequest(s); !strings.Contains(last.System, "<tool_call>") {
		t.Errorf("a model with no tools on this API was not taught them: %+v", last)
	}
}

func TestUnknownModelIsNamedWithSomeThatExist(t *testing.T) {
	c, _ := everyVendor(t, sim.Options{Models: []string{"brand-new"}}, usesTool)
	for _, ref := range []string{
		"deepseek/deepseek-chat", "openai/gpt-5-mini", "relay/gpt-5-mini", "anthropic/claude-sonnet-4-5",
		"google/gemini-2.5-flash", "mistral/mistral-unknown",
	} {
		provider, _, _ := strings.Cut(ref, "/")
		_, err := only(c, ref).Call(t.Context(), hi)
		wantError(t, err, "unknown to its provider")
		wantError(t, err, "It has "+provider+"/brand-new.")
	}
}

func TestEachVendorsOverflowIsKnown(t *testing.T) {
	c, _ := everyVendor(t, sim.Options{ContextWindow: 2000}, usesTool)
	long := Request{Messages: []Message{{Role: User, Text: strings.Repeat("word ", 2000), Images: []Image{darkPicture()}}}}
	for _, d := range sim.Dialects() {
		if _, err := only(c, d.Ref()).Call(t.Context(), long); !errors.Is(err, ErrOverflow) {
			t.Errorf("%s: %v", d.Ref(), err)
		}
	}
	for _, ref := range []string{"ollama/gpt-oss:120b", "kimi/kimi-k2.6"} {
		if window := must.Get(c.Find(ref)).ContextWindow; window != 2000 {
			t.Errorf("the window of %s is taken to be %d", ref, window)
		}
	}
}

func TestALittleCreditIsEnoughToSayHello(t *testing.T) {
	c, s := everyVendor(t, sim.Options{Credit: 1200}, usesTool)
	must.Get(only(c, "openrouter/anthropic/claude-sonnet-5.5").Call(t.Context(), hi))
	if got := lastRequest(s).MaxTokens; got != 1200 || s.Stats().Refused != 1 {
		t.Errorf("asked for %d tokens after %d refusals", got, s.Stats().Refused)
	}
}

func TestPictureIsTriedOnAnUndescribedModelUntilItRefuses(t *testing.T) {
	c, s := everyVendor(t, sim.Options{}, func(r sim.Request) sim.Reply {
		if r.Model == "terse" && len(r.Last().Images) > 0 {
			return sim.Fail(400, "Param Incorrect")
		}
		return sim.Say("OK")
	})
	look := Request{Messages: []Message{{Role: User, Text: "look", Images: []Image{darkPicture()}}}}
	for id, blind := range map[string]bool{"new": false, "text-only": true, "terse": true} {
		resp := must.Get(only(c, "relay/"+id).Call(t.Context(), look))
		if resp.Blind != blind || must.Get(c.Find("relay/"+id)).MaySee() == blind || (len(lastRequest(s).Last().Images) == 0) != blind {
			t.Errorf("%s: blind = %v", id, resp.Blind)
		}
	}
}

func TestLimitPerMinuteIsWaitedOut(t *testing.T) {
	const quota = `{"error":{"code":"insufficient_quota","message":"You exceeded your current quota. See %s"}}`
	for body, want := range map[string]time.Duration{
		`{"error":{"code":429,"message":"Quota","details":[{"retryDelay":"59s"}]}}`: time.Minute,
		fmt.Sprintf(quota, "https://help.aliyun.com/error-code#token-limit"):        time.Minute,
		`{"error":{"message":"Slow down"}}`:                                         time.Minute,
		fmt.Sprintf(quota, "your billing details"):                                  0,
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			c := offline(t, "p", config.APIChat, func(*http.Request) (*http.Response, error) {
				if time.Since(start) < time.Minute {
					return respond(429, nil, body)
				}
				return respond(200, nil, okStream)
			})
			_, err := only(c, "p/m").Call(t.Context(), hi)
			if waited := time.Since(start).Truncate(time.Minute); waited != want || (err == nil) != (want > 0) {
				t.Errorf("%s: %v after %v", body, err, time.Since(start))
			}
		})
	}
}

func TestEachVendorsLimitPerMinuteIsKnown(t *testing.T) {
	c, _ := everyVendor(t, sim.Options{}, always(sim.OverLimit(30*time.Second)))
	for _, d := range sim.Dialects() {
		_, f := c.attempt(t.Context(), must.Get(c.Find(d.Ref())), Request{Messages: hi.Messages, MaxTokens: 100})
		if f.kind != rateLimited || d.Provider != "qwen" && f.retryAfter < 30*time.Second {
			t.Errorf("%s: %#v", d.Ref(), f)
		}
	}
}

func TestRefusedSignatureCostsTheThinkingAndNotTheTurn(t *testing.T) {
	c, s := everyVendor(t, sim.Options{}, usesTool)
	for _, ref := range []string{"openrouter/anthropic/claude-sonnet-5.5", "anthropic/my-claude-5-1"} {
		chain, req := only(c, ref), withTool("low")
		req.Messages = append(req.Messages, answered(must.Get(chain.Call(t.Context(), req)).Message)...)
		req.Tools = checkTools
		must.Get(chain.Call(t.Context(), req))
		if !strings.Contains(s.LastRefusal(), "different conversation") || lastRequest(s).Messages[1].Reasoning != "" {
			t.Errorf("%s: after %q it was sent %+v", ref, s.LastRefusal(), lastRequest(s).Messages)
		}
	}
}

func TestEveryRowOfTheTablesCompiles(t *testing.T) {
	for _, row := range quirkTable {
		if row.quirk == 0 || row.models == nil && row.refusal == nil || row.models.matches("") || row.refusal.matches("") {
			t.Errorf("the row for %b says nothing, or fits everything", row.quirk)
		}
	}
	for _, row := range refusalTable {
		if row.words.matches("") {
			t.Errorf("the row for kind %d fits everything", row.kind)
		}
	}
}
