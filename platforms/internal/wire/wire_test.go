package wire

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/hermesgateway/hermes-gateway/internal/sim/proxysim"
)

func TestASocketOpensThroughEveryKindOfProxy(t *testing.T) {
	server := httptest.NewTLSServer(nil) // only its certificate is used
	defer server.Close()
	trusting := server.Client().Transport.(*http.Transport).TLSClientConfig
	platform := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			conn.Close()
		}
	}))
	defer platform.Close()

	for scheme, secure := range map[string]*tls.Config{"http": nil, "socks5": nil, "socks5h": nil, "https": server.TLS} {
		sim, err := proxysim.Start(secure)
		if err != nil {
			t.Fatal(err)
		}
		defer sim.Close()
		proxy, err := ParseProxy(scheme + "://" + sim.Addr())
		if err != nil {
			t.Fatal(err)
		}
		dialer := Dialer{Proxy: proxy, Timeout: time.Minute, proxyTLS: trusting}
		conn, _, err := dialer.Dial(t.Context(), "ws://"+platform.Listener.Addr().String()+"/socket", nil) //nolint:bodyclose // Dial closes it.
		if err != nil {
			t.Fatalf("%s: %v", scheme, err)
		}
		conn.Close()
		if !strings.Contains(sim.Carried(), "GET /socket") {
			t.Errorf("%s: the proxy carried %q", scheme, sim.Carried())
		}
	}
}
