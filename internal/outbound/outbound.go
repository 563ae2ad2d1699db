// Package outbound is how hermesd reaches other machines over HTTP: one rule
// for the proxy, and one transport, for platforms, models and tools alike.
package outbound

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A Proxy chooses the proxy for a request, as [http.Transport.Proxy] does.
type Proxy func(*http.Request) (*url.URL, error)

// FromEnvironment is the Proxy of all that has none of its own. It follows HTTPS_PROXY and NO_PROXY.
func FromEnvironment(r *http.Request) (*url.URL, error) { return http.ProxyFromEnvironment(r) }

// Shared serves the callers that make few requests.
var Shared http.RoundTripper = NewTransport(FromEnvironment, 15*time.Second)

// proxyPorts has each scheme that a proxy may have, with its usual port.
var proxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// ParseProxy reads a proxy's URL. An empty one gives [FromEnvironment].
func ParseProxy(address string) (Proxy, error) {
	address = strings.TrimSpace(address)
	if address == "" {
		return FromEnvironment, nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || proxyPorts[u.Scheme] == "" {
		// The address is left out of the error, since it may hold a password.
		return nil, errors.New("the proxy's address cannot be read")
	}
	return http.ProxyURL(u), nil
}

// ProxyAddress returns a proxy's HOST:PORT.
func ProxyAddress(proxy *url.URL) string {
	return net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), proxyPorts[proxy.Scheme]))
}

// NewTransport returns a transport with connections of its own.
func NewTransport(proxy Proxy, dialTimeout time.Duration) *http.Transport {
	return &http.Transport{
		Proxy:               proxy,
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		MaxIdleConnsPerHost: 256, // a reply and a reaction for each of 100 chats
		// An idle connection is closed soon, so that nothing wakes a phone's radio at rest.
		IdleConnTimeout:   40 * time.Second,
		ForceAttemptHTTP2: true,
		// All calls to a host share one HTTP/2 connection, so a dead one must be noticed.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second, PingTimeout: 10 * time.Second},
	}
}
