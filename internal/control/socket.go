package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/hermesgateway/hermes-gateway/config"
)

func socketPath(home config.Home) string { return filepath.Join(string(home), "hermesd.sock") }

// Listen opens the home's socket. The caller holds the home's lock, so any socket there is a dead one.
func Listen(home config.Home) (net.Listener, error) {
	path := socketPath(home)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("remove the old control socket: %w", err)
	}
	ln, err := net.Listen("unix", path)
	if err != nil {
		return nil, fmt.Errorf("open the control socket: %w. Its path may have about 100 bytes: choose a shorter --home", err)
	}
	// Whoever can connect is an owner.
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(fmt.Errorf("protect the control socket: %w", err), ln.Close())
	}
	return ln, nil
}

// A Client calls operations.
type Client struct{ transport http.RoundTripper }

// InProcess returns a Client of the operations of a gateway in this process, which need not be running. It has no events.
func InProcess(operations http.Handler) *Client { return &Client{handlerTransport{operations}} }

type handlerTransport struct{ handler http.Handler }

func (t handlerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	res := httptest.NewRecorder()
	t.handler.ServeHTTP(res, req)
	if res.Code != http.StatusOK && req.Context().Err() != nil {
		return nil, req.Context().Err()
	}
	return res.Result(), nil
}

// Dial returns a Client of the gateway that is running in home, and fails if none is.
func Dial(ctx context.Context, home config.Home) (*Client, error) {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socketPath(home))
	}
	conn, err := dial(ctx, "", "")
	if err != nil {
		return nil, err
	}
	return &Client{&http.Transport{DialContext: dial, DisableKeepAlives: true}}, conn.Close()
}

func (c *Client) do(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, method, "http://hermesd"+path, body)
	if err != nil {
		return nil, err
	}
	res, err := c.transport.RoundTrip(req)
	if err != nil {
		return nil, fmt.Errorf("reach the running hermesd: %w", err)
	}
	if res.StatusCode == http.StatusOK {
		return res.Body, nil
	}
	defer res.Body.Close()
	var f errorBody
	if json.NewDecoder(res.Body).Decode(&f) != nil {
		return nil, fmt.Errorf("the running hermesd answered %s. If it is an older version, restart it", res.Status)
	}
	return nil, errors.New(f.Error)
}
