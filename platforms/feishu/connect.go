package feishu

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/internal/wire"
)

// Run implements [platforms.Adapter].
func (a *Adapter) Run(ctx context.Context, inbox platforms.Inbox) error {
	// What broke the link has probably broken these too.
	defer a.api.http.CloseIdleConnections()
	end, err := a.bootstrap(ctx)
	if err != nil {
		return err
	}
	bot, err := a.whoAmI(ctx)
	if err != nil {
		return err
	}
	conn, err := a.dial(ctx, end.URL)
	if err != nil {
		return err
	}
	inbox.Connected(false)
	interval := end.ClientConfig.pingInterval(2 * time.Minute)
	l := &link{adapter: a, bot: bot, inbox: inbox, conn: conn, service: end.service, interval: interval}
	return l.run(ctx)
}

type endpoint struct {
	URL          string
	ClientConfig clientConfig
	service      uint64
}

type clientConfig struct{ PingInterval int }

func (c clientConfig) pingInterval(otherwise time.Duration) time.Duration {
	if c.PingInterval <= 0 {
		return otherwise
	}
	return time.Duration(min(c.PingInterval, 600)) * time.Second
}

// bootstrap asks for the socket's address, which is a secret.
func (a *Adapter) bootstrap(ctx context.Context) (endpoint, error) {
	credentials := struct{ AppID, AppSecret string }{a.api.sdk.AppId, a.api.sdk.AppSecret}
	if credentials.AppID == "" || credentials.AppSecret == "" {
		missing := errors.New("connect to Feishu: the App ID or App Secret is missing")
		return endpoint{}, &platforms.FatalError{Err: missing, Fix: credentialsFix}
	}
	body, err := a.api.exchange(ctx, request{method: http.MethodPost, path: "/callback/ws/endpoint", body: credentials}, "")
	if err != nil {
		err = fmt.Errorf("connect to %s: %w", a.api.sdk.BaseUrl, err)
		if e, ok := errors.AsType[*apiError](err); ok && e.status == http.StatusOK && !hasCode(err, codeBusy, codeInternal) {
			return endpoint{}, refusedForGood(err)
		}
		return endpoint{}, err
	}
	var answer struct{ Data endpoint }
	if json.Unmarshal(body, &answer) == nil {
		if u, err := url.Parse(answer.Data.URL); err == nil && u.Host != "" {
			answer.Data.service, _ = strconv.ParseUint(u.Query().Get("service_id"), 10, 31)
			return answer.Data, nil
		}
	}
	return endpoint{}, fmt.Errorf("connect to %s: the answer holds no socket address", a.api.sdk.BaseUrl)
}

func refusedForGood(err error) error {
	const fix = "Check in the developer console that this is a custom app, enabled and published, " +
		"and that it receives events by long connection"
	return &platforms.FatalError{Err: err, Fix: cmp.Or(fixFor(codeOf(err)), fix)}
}

func (a *Adapter) dial(ctx context.Context, address string) (*wire.Socket, error) {
	dialer := wire.Dialer{Proxy: a.api.proxy, Timeout: a.api.timeout}
	conn, resp, err := dialer.Dial(ctx, address, nil) //nolint:bodyclose // Dial closes it.
	switch {
	case err == nil:
		return conn, nil
	case resp == nil:
		return nil, fmt.Errorf("open the long connection: %w", cmp.Or(context.Cause(ctx), err))
	}
	status, _ := strconv.Atoi(resp.Header.Get("Handshake-Status"))
	detail, _ := strconv.Atoi(resp.Header.Get("Handshake-Autherrcode"))
	refusal := &apiError{status: resp.StatusCode, code: cmp.Or(detail, status), msg: resp.Header.Get("Handshake-Msg")}
	err = fmt.Errorf("open the long connection: %w", refusal)
	// A 403 without Feishu's header is a proxy's, and may pass.
	if status == http.StatusForbidden || detail == codeTooManySockets {
		return nil, refusedForGood(err)
	}
	return nil, err
}
