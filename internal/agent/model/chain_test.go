package model

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	sim "github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	key          = "sk-secret-0123456789"
	apiOpenAI    = config.APIChat
	apiResponses = config.APIResponses
	apiAnthropic = config.APIAnthropic
	apiGemini    = config.APIGemini
)

var hi = Request{Messages: []Message{{Role: User, Text: "hi"}}}

func testClient(t *testing.T, p config.Provider) *Client {
	cfg := &config.Config{
		Zone: time.UTC, Models: config.Models{Providers: map[string]config.Provider{p.Name: p}},
		Budget: config.Budget{
			Default: "standard", Policies: map[string]config.Policy{"standard": {MaxTokens: 16384, MaxYuan: 10}},
			YuanPerDollar: 7, UnknownCost: config.Cost{Input: 3, Output: 15},
		},
	}
	return clientOf(t, cfg)
}

// loadedClient returns a client for the text of a config file.
func loadedClient(t *testing.T, file string) *Client {
	path := filepath.Join(t.TempDir(), "openclaw.json")
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return clientOf(t, must.Get(config.Load(config.Options{Home: t.TempDir(), File: path, Getenv: func(string) string { return "" }})))
}

func clientOf(t *testing.T, cfg *config.Config) *Client {
	nothingSpent := func(context.Context, time.Time) (map[string]float64, error) { return nil, nil }
	c := New(cfg, nothingSpent, func(context.Context, CapNews) {}, slog.New(slog.DiscardHandler))
	t.Cleanup(c.Close)
	return c
}

func only(c *Client, ref string) *Chain {
	return must.Get(must.Get(c.Budget("", Spender{}, func(Charge) {})).Only(DefaultRoute, ref))
}

// eachAPI runs a test with a client whose provider "p" is a simulator of each API.
func eachAPI(t *testing.T, test func(t *testing.T, c *Client, s *sim.Server)) {
	for api, kind := range map[string]sim.API{
		apiOpenAI: sim.OpenAI, apiResponses: sim.Responses, apiAnthropic: sim.Anthropic, apiGemini: sim.Gemini,
	} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			s := must.Get(sim.Start(sim.Options{Key: key, Keep: true}, always(sim.Say("ok"))))
			t.Cleanup(s.Close)
			c := testClient(t, config.Provider{
				Name: "p", API: api, BaseURL: s.BaseURL(kind), APIKey: key, Headers: map[string]string{"X-Title": "hermesd"},
			})
			c.backoff = time.Millisecond
			test(t, c, s)
		})
	}
}

func always(r sim.Reply) sim.Script { return func(sim.Request) sim.Reply { return r } }

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), key) {
		t.Errorf("error = %v, want %q and no key", err, part)
	}
}

func TestFailuresAreRetriedOnlyWhereThatCanHelp(t *testing.T) {
	eachAPI(t, func(t *testing.T, c *Client, s *sim.Server) {
		for _, tc := range []struct {
			reply    sim.Reply
			attempts int
			says     string
		}{
			{sim.Reply{Text: "Half", Fault: sim.Cut}, 4, "cut off"},
			{sim.Reply{Text: "Half", Fault: sim.Drop}, 4, "cut off"},
			{sim.Reply{Text: "Half", Fault: sim.StreamError}, 4, "Overloaded"},
			{sim.Fail(529, "Overloaded"), 4, "HTTP 529"},
			{sim.Reply{Error: &sim.Error{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}}, 1, "rate limit"},
			{sim.Reply{Error: &sim.Error{Status: 429, Code: "insufficient_quota"}}, 1, "no credit"},
			{sim.Fail(401, "Bad key "+key), 1, "models.providers.p.apiKey"},
			{sim.Fail(400, "Odd request"), 1, "Odd request"},
			{sim.Fail(500, "输入超过了上下文长度"), 1, "context window"},
		} {
			s.SetScript(always(tc.reply))
			before := s.Stats().Calls
			_, err := only(c, "p/m").Call(t.Context(), hi)
			wantError(t, err, tc.says)
			if n := s.Stats().Calls - before; n != tc.attempts {
				t.Errorf("%s: %d attempts, want %d", tc.says, n, tc.attempts)
			}
		}
	})
}

func TestCheckNamesAWrongKeyAndAWrongAddress(t *testing.T) {
	eachAPI(t, func(t *testing.T, c *Client, s *sim.Server) {
		if _, err := Check(t.Context(), c.cfg, "p/m"); err != nil || s.Requests()[0].Header.Get("X-Title") != "hermesd" {
			t.Errorf("Check: %v, with %+v", err, s.Requests())
		}
		good := c.cfg.Models.Providers["p"]
		wrongKey, wrongPath := good, good
		wrongKey.APIKey, wrongPath.BaseURL = key+"x", good.BaseURL+"/api"
		for says, p := range map[string]config.Provider{"refused the API key": wrongKey, "base URL": wrongPath} {
			c.cfg.Models.Providers["p"] = p
			_, err := Check(t.Context(), c.cfg, "p/m")
			wantError(t, err, says)
		}
		_, err := Check(t.Context(), c.cfg, "")
		wantError(t, err, "HERMESD_MODEL")
		s.Close()
		_, err = only(c, "p/m").Call(t.Context(), hi)
		wantError(t, err, "cannot be reached")
	})
}

func TestCachedTokensAreChargedAtTheirOwnPrice(t *testing.T) {
	eachAPI(t, func(t *testing.T, c *Client, s *sim.Server) {
		s.SetScript(always(sim.Reply{Text: "ok", Reasoning: "hm", Usage: sim.Usage{Input: 10_000, Cached: 9000, Output: 100}}))
		var got Charge
		chain := must.Get(must.Get(c.Budget("", Spender{}, func(c Charge) { got = c })).Only("code", "p/m"))
		chain.current.Cost = &config.Cost{Input: 2, CacheRead: 0.2, Output: 10}
		must.Get(chain.Call(t.Context(), hi))
		if want := (1000*2 + 9000*0.2 + 100*10) * 7 / 1e6; math.Abs(got.Yuan-want) > 1e-9 || got.Input != 10_000 || got.Route != "code" {
			t.Errorf("charge = %+v, want ¥%v", got, want)
		}
	})
}

func TestRefusedOutputLimitIsLearned(t *testing.T) {
	eachAPI(t, func(t *testing.T, c *Client, s *sim.Server) {
		s.SetScript(func(r sim.Request) sim.Reply {
			if r.MaxTokens > 8192 {
				return sim.Fail(400, "Invalid max_tokens value, the valid range is [1, 8192]")
			}
			return sim.Say("ok")
		})
		must.Get(only(c, "p/m").Call(t.Context(), hi))
		must.Get(only(c, "p/m").Call(t.Context(), hi))
		if n := s.Stats().Calls; n != 3 {
			t.Errorf("%d calls, want one refused and two answered", n)
		}
	})
}

func TestOneOddSchemaDoesNotFailTheRequest(t *testing.T) {
	eachAPI(t, func(t *testing.T, c *Client, s *sim.Server) {
		req := hi
		req.Tools = []Tool{{Name: "plugin", Schema: json.RawMessage(`{"anyOf":[]}`)}}
		must.Get(only(c, "p/m").Call(t.Context(), req))
		if got := s.Requests()[0].Tools[0].Description; !strings.Contains(got, "anyOf") {
			t.Errorf("the model is not told the arguments: %q", got)
		}
	})
}

func TestAHundredChatsKeepTheirConnections(t *testing.T) {
	const chats = 100
	var arrived sync.WaitGroup
	s := must.Get(sim.Start(sim.Options{}, func(sim.Request) sim.Reply {
		arrived.Done()
		arrived.Wait()
		return sim.Say("ok")
	}))
	defer s.Close()
	c := testClient(t, config.Provider{Name: "p", BaseURL: s.BaseURL(sim.OpenAI)})
	for range 2 {
		var done sync.WaitGroup
		arrived.Add(chats)
		for range chats {
			done.Go(func() { must.Get(only(c, "p/m").Call(t.Context(), hi)) })
		}
		done.Wait()
	}
	if n := s.Stats().Connections; n > chats*5/4 {
		t.Errorf("%d connections for two rounds of %d calls", n, chats)
	}
}

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// offline returns a client that gets its answers from serve, with no network.
func offline(t *testing.T, name, api string, serve roundTrip) *Client {
	c := testClient(t, config.Provider{Name: name, Vendor: name, API: api, BaseURL: "http://provider.test"})
	c.http.Transport = serve
	return c
}

func respond(status int, header http.Header, body string) (*http.Response, error) {
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
}

const okStream = `data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}` + "\n\n"

func TestRetryAfterIsHonoured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, header := range []func() http.Header{
			func() http.Header { return http.Header{"Retry-After": {"5"}} },
			func() http.Header { return http.Header{"Retry-After-Ms": {"5000"}} },
			func() http.Header {
				return http.Header{"Retry-After": {time.Now().Add(5 * time.Second).UTC().Format(http.TimeFormat)}}
			},
		} {
			start, refused := time.Now(), false
			c := offline(t, "p", apiOpenAI, func(*http.Request) (*http.Response, error) {
				refused = !refused
				if refused {
					return respond(429, header(), "slow down")
				}
				return respond(200, nil, okStream)
			})
			must.Get(only(c, "p/m").Call(t.Context(), hi))
			if waited := time.Since(start); waited != 5*time.Second {
				t.Errorf("waited %v after %v", waited, header())
			}
		}
	})
}

func TestSilentProviderIsGivenUpOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inBody := false
		c := offline(t, "p", apiOpenAI, func(r *http.Request) (*http.Response, error) {
			inBody = !inBody
			if !inBody {
				<-r.Context().Done()
				return nil, r.Context().Err()
			}
			body, w := io.Pipe()
			context.AfterFunc(r.Context(), func() { w.CloseWithError(context.Canceled) })
			return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
		})
		start := time.Now()
		_, err := only(c, "p/m").Call(t.Context(), hi)
		wantError(t, err, "nothing came for 3m")
		if waited := time.Since(start).Truncate(time.Minute); waited != 6*time.Minute {
			t.Errorf("gave up after %v, want two attempts", waited)
		}
	})
}

func TestClosedKeepAliveIsNotAFinishedStream(t *testing.T) {
	closed := false
	c := offline(t, "p", apiOpenAI, func(*http.Request) (*http.Response, error) {
		closed = !closed
		if closed {
			return nil, io.EOF
		}
		return respond(200, nil, okStream)
	})
	if got := must.Get(only(c, "p/m").Call(t.Context(), hi)); got.Text != "ok" {
		t.Errorf("text = %q", got.Text)
	}
}
