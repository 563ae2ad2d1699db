package model

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	maxResponseBytes = 64 << 20
	maxEventBytes    = 8 << 20
	maxErrorBytes    = 16 << 10
	// drainTime is how long the end of a finished stream is awaited, to keep its connection.
	drainTime = 100 * time.Millisecond
)

func newHTTPClient() *http.Client {
	return &http.Client{
		// A redirect would carry x-api-key to another host, or turn the POST into a GET.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
			TLSHandshakeTimeout: 15 * time.Second,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: 45 * time.Second},
			MaxIdleConnsPerHost: 128,
			IdleConnTimeout:     40 * time.Second,
		},
	}
}

// send makes one request. Any answer but a success is a *failure, and so is a
// silence of c.patience, before the body or inside it.
func (c *Client) send(m Model, req *http.Request) (*http.Response, error) {
	for name, value := range m.Provider.Headers {
		req.Header.Set(name, value)
	}
	ctx, cancel := context.WithCancelCause(req.Context())
	body := &watchedBody{ctx: ctx, cancel: cancel, patience: c.patience}
	body.timer = time.AfterFunc(c.patience, func() {
		cancel(&failure{kind: stalled, message: fmt.Sprintf("nothing came for %v", c.patience)})
	})
	resp, err := c.http.Do(req.WithContext(ctx))
	if err != nil {
		defer body.stop()
		if e, ok := errors.AsType[*url.Error](err); ok {
			err = e.Err // the URL may hold a password
		}
		return nil, body.cause(&failure{kind: unreachable, message: err.Error()})
	}
	body.body, resp.Body = resp.Body, body
	switch {
	case resp.StatusCode >= http.StatusBadRequest:
		defer body.Close()
		text, _ := io.ReadAll(io.LimitReader(body, maxErrorBytes)) // the status says enough without it
		return nil, classify(resp.StatusCode, resp.Header, text)
	case resp.StatusCode >= http.StatusMultipleChoices || strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html"):
		defer body.Close()
		return nil, &failure{kind: notFound, status: resp.StatusCode, message: "a web page or a redirect, not an API"}
	}
	return resp, nil
}

// stream is send for an answer in events. A server that ignores the wish to
// stream gives one event.
func (c *Client) stream(m Model, req *http.Request) (*http.Response, error) {
	resp, err := c.send(m, req)
	if err != nil || !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/json") {
		return resp, err
	}
	defer resp.Body.Close()
	whole, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	event := bytes.NewBufferString("data: ")
	if json.Compact(event, whole) == nil {
		event.WriteString("\n\n")
		whole = event.Bytes()
	}
	resp.Body = io.NopCloser(bytes.NewReader(whole))
	return resp, nil
}

// post sends a JSON body and gives each event's data to handle.
func (c *Client) post(ctx context.Context, m Model, path string, header http.Header, body []byte, handle func([]byte) error) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, m.Provider.BaseURL+path, bytes.NewReader(body))
	if err != nil {
		return &failure{kind: notFound, message: "the base URL is not a URL"}
	}
	req.Header = header
	req.Header.Set("Content-Type", "application/json")
	if m.Provider.AuthHeader {
		req.Header.Set("Authorization", "Bearer "+m.Provider.APIKey)
	}
	resp, err := c.stream(m, req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return readEvents(resp.Body, handle)
}

// readEvents reads server-sent events. A handler ends it early with io.EOF.
func readEvents(r io.Reader, handle func([]byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxEventBytes)
	var data []byte
	for more := true; more; {
		more = lines.Scan()
		if err := lines.Err(); err != nil {
			return err
		}
		line := lines.Bytes()
		if rest, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, rest...)
		}
		if len(line) > 0 || len(data) == 0 {
			continue
		}
		if err := handle(data); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		data = data[:0]
	}
	return nil
}

// A watchedBody fails when it falls silent or grows without end.
type watchedBody struct {
	body     io.ReadCloser
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	patience time.Duration
	size     int
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	b.timer.Reset(b.patience)
	switch b.size += n; {
	case b.size > maxResponseBytes:
		return n, &failure{message: "the answer is larger than 64 MiB"}
	case err != nil && !errors.Is(err, io.EOF):
		return n, b.cause(errCutOff())
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.stop()
	b.timer.Reset(drainTime)
	_, _ = io.Copy(io.Discard, b.body) // on failure the connection is just not reused
	return b.body.Close()
}

func (b *watchedBody) stop() {
	b.timer.Stop()
	b.cancel(nil)
}

func (b *watchedBody) cause(otherwise error) error {
	if err := context.Cause(b.ctx); err != nil {
		return err
	}
	return otherwise
}
