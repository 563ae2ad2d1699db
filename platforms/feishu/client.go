package feishu

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"sync/atomic"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"

	"github.com/hermesgateway/hermes-gateway/internal/outbound"
	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/internal/wire"
)

const (
	stepTimeout     = 15 * time.Second
	transferTimeout = 3 * time.Minute
	maxAnswer       = 16 << 20
	// Feishu hands out a new token once the old has under 30 minutes left.
	tokenMargin = 10 * time.Minute
)

// A client makes calls through the SDK's core. The token is its own, because
// the SDK's cache is shared by the process and keeps a rejected token.
type client struct {
	sdk     larkcore.Config
	http    *http.Client
	proxy   outbound.Proxy
	pacer   *wire.Pacer
	timeout time.Duration
	bot     atomic.Pointer[identity]

	tokenLock chan struct{} // a mutex whose wait can be cancelled
	token     string
	renewAt   time.Time
}

func newClient(s platforms.Settings, proxy outbound.Proxy) *client {
	rateLimit, _ := strconv.Atoi(s.Values[keyRateLimit]) // The config has checked it.
	return &client{
		sdk: larkcore.Config{
			BaseUrl: s.Values[keyDomain], AppId: s.Values[keyAppID], AppSecret: s.Values[keyAppSecret],
			Logger: quiet{}, Serializable: &larkcore.DefaultSerialization{},
		},
		http:      newHTTPClient(proxy),
		proxy:     proxy,
		pacer:     newPacer(rateLimit),
		timeout:   stepTimeout,
		tokenLock: make(chan struct{}, 1),
	}
}

// newPacer keeps to Feishu's documented limits, unless the config gives a rate.
func newPacer(perSecond int) *wire.Pacer {
	if perSecond > 0 {
		return wire.NewPacer([]wire.Limit{wire.Evenly(perSecond, 128)}, wire.Evenly(perSecond, 5))
	}
	perAPI := []wire.Limit{{Calls: 1000, Span: time.Minute}, {Calls: 50, Span: time.Second}}
	return wire.NewPacer(perAPI, wire.Limit{Calls: 5, Span: time.Second})
}

func newHTTPClient(proxy outbound.Proxy) *http.Client {
	// A dial gives up before its call does, so that the call is known not to have been sent.
	return &http.Client{Transport: outbound.NewTransport(proxy, 5*time.Second)}
}

// quiet keeps the SDK off stdout. What it would log, it also returns.
type quiet struct{}

func (quiet) Debug(context.Context, ...any) {}
func (quiet) Info(context.Context, ...any)  {}
func (quiet) Warn(context.Context, ...any)  {}
func (quiet) Error(context.Context, ...any) {}

type request struct {
	method string
	path   string // with :name for each of params; it also names the API's budget
	params larkcore.PathParams
	query  larkcore.QueryParams
	body   any // for JSON, or a *larkcore.Formdata
	// target is the chat or message whose own limit applies, if any.
	target string
	// patience, if set, is how long the call is worth waiting for its turn.
	patience time.Duration
	// timeout replaces the client's.
	timeout time.Duration
	// maxFile, if set, makes this a download of at most so many bytes.
	maxFile int64
}

// call makes a request as the app and decodes the answer into result, unless nil.
func (c *client) call(ctx context.Context, req request, result any) error {
	body, err := c.fetch(ctx, req)
	if err != nil || result == nil {
		return err
	}
	if err := json.Unmarshal(body, result); err != nil {
		return fmt.Errorf("read the answer: %w", err)
	}
	return nil
}

// data is call for the usual answer, whose result is under "data".
func data[T any](ctx context.Context, c *client, req request) (T, error) {
	var answer struct{ Data T }
	err := c.call(ctx, req, &answer)
	return answer.Data, err
}

// fetch makes one attempt, and a second only with a new token.
func (c *client) fetch(ctx context.Context, req request) (body []byte, err error) {
	var token string
	for range 2 {
		if token, err = c.tokenOtherThan(ctx, token); err != nil {
			return nil, notSent(fmt.Errorf("get a token: %w", err))
		}
		if body, err = c.paced(ctx, req, token); !tokenRejected(err) {
			break
		}
	}
	return body, err
}

func (c *client) paced(ctx context.Context, req request, token string) ([]byte, error) {
	waiting := ctx
	if req.patience > 0 {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, req.patience)
		defer cancel()
	}
	done, err := c.pacer.Wait(waiting, req.method+req.path, req.target)
	if err != nil {
		return nil, notSent(fmt.Errorf("wait for the rate limit: %w", err))
	}
	defer done()
	return c.exchange(ctx, req, token)
}

// tokenOtherThan returns a live token. Callers that were refused the same one
// share one renewal.
func (c *client) tokenOtherThan(ctx context.Context, rejected string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	select {
	case c.tokenLock <- struct{}{}:
		defer func() { <-c.tokenLock }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	if c.token != rejected && time.Now().Before(c.renewAt) {
		return c.token, nil
	}
	body, err := c.exchange(ctx, request{
		method: http.MethodPost, path: larkcore.TenantAccessTokenInternalUrlPath,
		body: larkcore.SelfBuiltTenantAccessTokenReq{AppID: c.sdk.AppId, AppSecret: c.sdk.AppSecret},
	}, "")
	if err != nil {
		return "", err
	}
	var answer larkcore.TenantAccessTokenResp
	if json.Unmarshal(body, &answer) != nil || answer.TenantAccessToken == "" {
		return "", errors.New("the answer holds none")
	}
	// By the wall clock, which goes on while the machine sleeps.
	c.renewAt = time.Now().Round(0).Add(time.Duration(answer.Expire)*time.Second - tokenMargin)
	c.token = answer.TenantAccessToken
	return c.token, nil
}

// exchange is one HTTP request, under a deadline.
func (c *client) exchange(ctx context.Context, req request, token string) ([]byte, error) {
	timeout := cmp.Or(req.timeout, c.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %v", timeout))
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	sdk := c.sdk
	sdk.HttpClient = cappedClient{c.http, cmp.Or(req.maxFile, maxAnswer)}
	options := []larkcore.RequestOptionFunc{larkcore.WithTenantAccessToken(token)}
	if req.maxFile > 0 {
		options = append(options, larkcore.WithFileDownload())
	}
	resp, err := larkcore.Request(ctx, &larkcore.ApiReq{
		HttpMethod: req.method, ApiPath: req.path, PathParams: req.params, QueryParams: req.query, Body: req.body,
	}, &sdk, options...)
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
		if !connected.Load() {
			return nil, notSent(err)
		}
		return nil, err
	}
	if req.maxFile > 0 && resp.StatusCode == http.StatusOK {
		return resp.RawBody, nil
	}
	return resp.RawBody, refusal(resp)
}

func refusal(resp *larkcore.ApiResp) error {
	var answer struct {
		Code int
		Msg  string
	}
	err := json.Unmarshal(resp.RawBody, &answer)
	if resp.StatusCode == http.StatusOK && answer.Code == 0 {
		if err != nil {
			return errors.New("the answer is not Feishu's: check FEISHU_DOMAIN, and any proxy or Wi-Fi sign-in page")
		}
		return nil
	}
	reset, _ := strconv.Atoi(resp.Header.Get("x-ogw-ratelimit-reset"))
	return &apiError{status: resp.StatusCode, code: answer.Code, msg: answer.Msg, reset: time.Duration(reset) * time.Second}
}

// A cappedClient cuts off a long answer, which the SDK would read whole.
type cappedClient struct {
	client *http.Client
	limit  int64
}

func (c cappedClient) Do(req *http.Request) (*http.Response, error) {
	resp, err := c.client.Do(req) //nolint:gosec // The address is the configured domain.
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		c.limit = maxAnswer
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.LimitReader(resp.Body, c.limit), resp.Body}
	return resp, nil
}
