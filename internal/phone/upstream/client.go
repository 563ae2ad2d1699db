package upstream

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
	"strings"
	"sync/atomic"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

const (
	callTimeout = 20 * time.Second
	maxAnswer   = 32 << 20
)

// The MCP SDK's client is not used: the journal must know whether a request
// left this machine, and the app's server keeps no session to speak of.

type request struct {
	JSONRPC string `json:"jsonrpc"`
	ID      int64  `json:"id"`
	Method  string `json:"method"`
	Params  struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"params"`
}

type response struct {
	Result struct {
		Content []content
		IsError bool
	}
	Error *struct{ Message string }
}

type content struct{ Text, Data string }

func newClient() *http.Client {
	return &http.Client{
		// A fresh connection for each call cannot be stale, so a call fails either
		// before it is sent or for a real reason, and Go never sends it again.
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// call makes one attempt at a tool. The arguments are a JSON object.
func (d *Driver) call(ctx context.Context, tool, arguments string) (content, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, phone.ErrTimeout)
	defer cancel()
	r := request{JSONRPC: "2.0", ID: d.lastID.Add(1), Method: "tools/call"}
	r.Params.Name, r.Params.Arguments = tool, json.RawMessage(arguments)
	answer, err := d.post(ctx, r)
	switch {
	case err != nil:
		return content{}, err
	case answer.Error != nil:
		return content{}, fmt.Errorf("the app answered %.200q", answer.Error.Message)
	case len(answer.Result.Content) == 0:
		return content{}, errors.New("the app's answer is empty")
	}
	c := answer.Result.Content[0]
	switch {
	case !answer.Result.IsError:
		return c, nil
	case strings.Contains(c.Text, "service not connected"):
		return c, phone.NotDone(fmt.Errorf(
			"%w (the app's accessibility service is off: turn it on in Settings > Accessibility)", phone.ErrOffline))
	case strings.Contains(c.Text, "permission not granted"):
		return c, phone.Unsupported("grant the app its screen capture permission")
	}
	return c, fmt.Errorf("the app answered %.200q", c.Text)
}

func (d *Driver) post(ctx context.Context, r request) (answer response, err error) {
	body, err := json.Marshal(r)
	if err != nil {
		return answer, phone.NotDone(err)
	}
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	req, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), http.MethodPost, d.url, bytes.NewReader(body))
	if err != nil {
		return answer, phone.NotDone(fmt.Errorf("device.upstream: want a URL such as %s: %w", LocalURL, err))
	}
	// Without the charset the app reads Chinese as ASCII.
	req.Header.Set("Content-Type", "application/json; charset=utf-8")
	resp, err := d.client.Do(req)
	if err != nil {
		err = fmt.Errorf("%w, and that the MCP server is started in the Android app (%w)", phone.ErrOffline, err)
		err = cmp.Or(context.Cause(ctx), err)
		if !connected.Load() {
			err = phone.NotDone(err)
		}
		return answer, err
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusNotFound {
		return answer, phone.NotDone(fmt.Errorf(
			"device.upstream: %s is not the app's MCP endpoint, whose path is /mcp", req.URL.Redacted()))
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxAnswer)).Decode(&answer); err != nil {
		return answer, cmp.Or(context.Cause(ctx), fmt.Errorf("read the app's answer (%s): %w", resp.Status, err))
	}
	return answer, nil
}
