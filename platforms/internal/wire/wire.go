// Package wire is the kit that adapters share: a socket through any proxy, a
// pacer for rate limits, and lanes that keep each chat in order.
package wire

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/hermesgateway/hermes-gateway/internal/outbound"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

// ParseProxy is [outbound.ParseProxy] for an account, which a bad address stops.
func ParseProxy(address string) (outbound.Proxy, error) {
	proxy, err := outbound.ParseProxy(address)
	if err != nil {
		const fix = "Set the account's proxy to a URL like http://127.0.0.1:7890 or socks5://127.0.0.1:1080"
		return nil, &platforms.FatalError{Err: err, Fix: fix}
	}
	return proxy, nil
}

// A Dialer opens WebSockets. Unlike gorilla's own, it takes every proxy that
// net/http takes, and gives up as soon as its context ends.
type Dialer struct {
	Proxy outbound.Proxy
	// Timeout bounds the whole of a dial.
	Timeout time.Duration

	// proxyTLS is for a proxy with an https:// address. Nil trusts the system's roots.
	proxyTLS *tls.Config
}

// A Socket is a WebSocket to which several goroutines may write.
type Socket struct {
	*websocket.Conn
	timeout time.Duration
	writing sync.Mutex
}

// Write sends one message, and fails if that takes longer than the dial was allowed.
func (s *Socket) Write(messageType int, data []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.SetWriteDeadline(time.Now().Add(s.timeout)); err != nil {
		return err
	}
	// A deadline left standing would wake the process when it passes.
	defer func() { _ = s.NetConn().SetWriteDeadline(time.Time{}) }()
	return s.WriteMessage(messageType, data)
}

// Dial opens a socket. If the server refused, its response comes with the error, already closed.
func (d Dialer) Dial(ctx context.Context, address string, header http.Header) (*Socket, *http.Response, error) {
	// The adapters' pings keep the link alive, and TCP's would only wake a phone's radio.
	tcp := &net.Dialer{KeepAlive: -1}
	dialFirstHop := tcp.DialContext
	stop := func() bool { return false }
	defer func() { stop() }()
	dialer := websocket.Dialer{
		HandshakeTimeout: d.Timeout,
		Proxy: func(r *http.Request) (*url.URL, error) {
			proxy, err := d.Proxy(r)
			if proxy == nil {
				return nil, err
			}
			if proxy.Scheme == "https" {
				dialFirstHop = (&tls.Dialer{NetDialer: tcp, Config: d.proxyTLS}).DialContext
			}
			return plainProxy(*proxy), nil
		},
		NetDialContext: func(dialing context.Context, network, addr string) (net.Conn, error) {
			conn, err := dialFirstHop(dialing, network, addr)
			if err == nil {
				stop = context.AfterFunc(ctx, func() { _ = conn.Close() })
			}
			return conn, err
		},
	}
	conn, resp, err := dialer.DialContext(ctx, address, header)
	if resp != nil {
		_ = resp.Body.Close()
	}
	if err != nil {
		return nil, resp, err
	}
	return &Socket{Conn: conn, timeout: d.Timeout}, resp, nil
}

// plainProxy names a proxy by one of the two schemes that gorilla knows. Its
// SOCKS client always leaves names to the proxy, which is what socks5h asks for.
func plainProxy(proxy url.URL) *url.URL {
	proxy.Host = outbound.ProxyAddress(&proxy)
	switch proxy.Scheme {
	case "socks5h":
		proxy.Scheme = "socks5"
	case "https":
		proxy.Scheme = "http"
	}
	return &proxy
}
