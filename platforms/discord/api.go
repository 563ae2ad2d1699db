package discord

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/hermesgateway/hermes-gateway/internal/outbound"
)

const (
	userAgent     = "DiscordBot (https://github.com/hermesgateway/hermes-gateway, 1)"
	maxResponse   = 16 << 20
	slowestUpload = 50 << 10 // bytes a second
)

// An api carries discordgo's REST calls: it points them at the API base, keeps
// to the rate limits, and gives every failure a type.
type api struct {
	token   string
	base    *url.URL
	wire    *http.Transport
	limits  *limiter
	timeout time.Duration
}

func newAPI(token string, base *url.URL, proxy outbound.Proxy) *api {
	const timeout = 20 * time.Second
	transport := outbound.NewTransport(proxy, timeout)
	// With HTTP/1.1, a dead connection ends with the call that timed out on it.
	transport.ForceAttemptHTTP2 = false
	return &api{token: token, base: base, limits: newLimiter(), timeout: timeout, wire: transport}
}

// call runs one discordgo request under ctx. The session is new each time, so
// discordgo's own buckets never sleep and never pile up.
func call[T any](ctx context.Context, a *api, request func(*discordgo.Session) (T, error)) (T, error) {
	result, err := request(&discordgo.Session{
		Token:       "Bot " + a.token,
		UserAgent:   userAgent,
		Ratelimiter: discordgo.NewRatelimiter(),
		Client: &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			return a.roundTrip(ctx, r)
		})},
	})
	return result, withoutURL(err)
}

// do is call for a request with no result.
func do(ctx context.Context, a *api, request func(*discordgo.Session) error) error {
	_, err := call(ctx, a, func(s *discordgo.Session) (struct{}, error) { return struct{}{}, request(s) })
	return err
}

// get is for answers that discordgo's types cannot hold.
func get[T any](ctx context.Context, a *api, endpoint string) (T, error) {
	return call(ctx, a, func(s *discordgo.Session) (result T, err error) {
		body, err := s.Request(http.MethodGet, endpoint, nil)
		if err == nil {
			err = json.Unmarshal(body, &result)
		}
		return result, err
	})
}

// withoutURL drops the address from an error: it may hold an interaction's token or a signature.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (a *api) roundTrip(ctx context.Context, r *http.Request) (*http.Response, error) {
	var header http.Header
	var refusal *apiError
	// An interaction's response is exempt from the limits, and cannot wait.
	if !strings.Contains(r.URL.Path, "/interactions/") {
		done, err := a.limits.wait(ctx, route(r))
		if err != nil {
			return nil, err
		}
		defer func() { done(header, refusal) }()
	}
	ctx, cancel := context.WithTimeout(ctx, a.timeout+time.Duration(r.ContentLength/slowestUpload)*time.Second)
	defer cancel()
	var connected atomic.Bool
	r = r.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}))
	r.Host, r.URL.Scheme, r.URL.Host = "", a.base.Scheme, a.base.Host
	r.URL.Path = strings.TrimSuffix(a.base.Path, "/") + r.URL.Path

	res, err := a.wire.RoundTrip(r)
	if err != nil && !connected.Load() {
		return nil, &unsentError{error: fmt.Errorf("reach %s (check the network, or set HTTPS_PROXY): %w", a.base.Host, err)}
	} else if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(io.LimitReader(res.Body, maxResponse))
	if err != nil {
		return nil, err
	}
	header = res.Header
	// Redirects are refused too: following one would turn a POST into a GET.
	if res.StatusCode >= http.StatusMultipleChoices {
		refusal = readRefusal(res, body)
		return nil, refusal
	}
	whole := *res
	whole.Body = io.NopCloser(bytes.NewReader(body))
	return &whole, nil
}

// route names a request's rate limit: the messages of one channel share theirs.
func route(r *http.Request) string {
	path, _, _ := strings.Cut(r.URL.Path, "/messages/")
	path, _, _ = strings.Cut(path, "/members/")
	return r.Method + " " + path
}

func readRefusal(res *http.Response, body []byte) *apiError {
	var answer struct {
		Code       int     `json:"code"`
		Message    string  `json:"message"`
		RetryAfter float64 `json:"retry_after"`
	}
	_ = json.Unmarshal(body, &answer) // a proxy answers in HTML
	e := &apiError{status: res.StatusCode, code: answer.Code, message: cmp.Or(answer.Message, http.StatusText(res.StatusCode))}
	if e.status == http.StatusTooManyRequests {
		e.retryAfter = cmp.Or(seconds(answer.RetryAfter), headerSeconds(res.Header, "Retry-After"), time.Second)
	}
	return e
}

func seconds(n float64) time.Duration {
	const day = 24 * 60 * 60
	if !(n > 0) {
		return 0
	}
	return time.Duration(min(n, day) * float64(time.Second))
}

func headerSeconds(h http.Header, name string) time.Duration {
	n, _ := strconv.ParseFloat(h.Get(name), 64)
	return seconds(n)
}

// checkIDs keeps anything but a snowflake out of a request's path.
func checkIDs(ids ...string) error {
	for _, id := range ids {
		if _, err := strconv.ParseUint(id, 10, 64); err != nil {
			return fmt.Errorf("%q: %w", id, errNotAnID)
		}
	}
	return nil
}
