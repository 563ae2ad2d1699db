// Package wire is how every adapter reaches its platform: one rule for the
// proxy, and one way to open a socket through it.
package wire

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

// A Proxy chooses the proxy for a request, as [http.Transport.Proxy] does.
type Proxy func(*http.Request) (*url.URL, error)

// proxyPorts has each scheme that a proxy may have, with its usual port.
var proxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// ParseProxy reads an account's proxy. An empty one follows HTTPS_PROXY and NO_PROXY.
func ParseProxy(address string) (Proxy, error) {
	address = strings.TrimSpace(address)
	if address == "" {
		return http.ProxyFromEnvironment, nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || proxyPorts[u.Scheme] == "" {
		// The address is left out of the error, since it may hold a password.
		return nil, &platforms.FatalError{
			Err: errors.New("the proxy's address cannot be read"),
			Fix: "Set the account's proxy to a URL like http://127.0.0.1:7890 or socks5://127.0.0.1:1080",
		}
	}
	return http.ProxyURL(u), nil
}

// A Dialer opens WebSockets. Unlike gorilla's own, it takes every proxy that
// net/http takes, and gives up as soon as its context ends.
type Dialer struct {
	Proxy Proxy
	// Timeout bounds the whole of a dial.
	Timeout time.Duration

	// proxyTLS is for a proxy with an https:// address. Nil trusts the system's roots.
	proxyTLS *tls.Config
}

// Dial opens a socket. If the server refused, its response comes with the error, already closed.
func (d Dialer) Dial(ctx context.Context, address string, header http.Header) (*websocket.Conn, *http.Response, error) {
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
	return conn, resp, err
}

// plainProxy names a proxy by one of the two schemes that gorilla knows. Its
// SOCKS client always leaves names to the proxy, which is what socks5h asks for.
func plainProxy(proxy url.URL) *url.URL {
	proxy.Host = net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), proxyPorts[proxy.Scheme]))
	switch proxy.Scheme {
	case "socks5h":
		proxy.Scheme = "socks5"
	case "https":
		proxy.Scheme = "http"
	}
	return &proxy
}
