package tools

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/outbound"
)

const dialTimeout = 10 * time.Second

// A netGuard is a transport for addresses that a model or a stranger chose. It
// reaches only the public internet and what the owner has allowed.
type netGuard struct {
	hosts  []string // allowed, as "host" or "host:port"
	ranges []netip.Prefix
	proxy  outbound.Proxy
}

func newNetGuard(allowed []string) *netGuard {
	g := &netGuard{proxy: outbound.FromEnvironment}
	for _, entry := range allowed {
		if prefix, err := netip.ParsePrefix(entry); err == nil {
			g.ranges = append(g.ranges, prefix)
		} else if ip, err := netip.ParseAddr(entry); err == nil {
			g.ranges = append(g.ranges, netip.PrefixFrom(ip, ip.BitLen()))
		} else {
			g.hosts = append(g.hosts, strings.ToLower(entry))
		}
	}
	return g
}

// RoundTrip judges each request by itself, and so every hop of a redirect.
func (g *netGuard) RoundTrip(r *http.Request) (*http.Response, error) {
	proxy, err := g.proxy(r)
	if err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: dialTimeout}
	host := strings.ToLower(r.URL.Hostname())
	switch {
	case slices.Contains(g.hosts, host) || slices.Contains(g.hosts, strings.ToLower(r.URL.Host)):
	case proxy != nil:
		// The proxy dials, so the name is all that can be checked.
		if err := g.checkName(r.Context(), host); err != nil {
			return nil, err
		}
	default:
		// Checking the socket's own address leaves no gap for DNS to change in.
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			to, err := netip.ParseAddrPort(address)
			if err != nil {
				return err
			}
			return g.check(to.Addr())
		}
	}
	once := &http.Transport{
		Proxy: http.ProxyURL(proxy), DialContext: dialer.DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: 256 << 10,
	}
	return once.RoundTrip(r)
}

func (g *netGuard) checkName(ctx context.Context, host string) error {
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return err
	}
	for _, ip := range ips {
		if err := g.check(ip); err != nil {
			return err
		}
	}
	return nil
}

func (g *netGuard) check(ip netip.Addr) error {
	ip = ip.Unmap().WithZone("")
	if isPublic(ip) || slices.ContainsFunc(g.ranges, func(p netip.Prefix) bool { return p.Contains(ip) }) {
		return nil
	}
	return fmt.Errorf("%s is a private or local address, which is refused unless the owner lists it in tools.web.fetch.allowPrivate", ip)
}

func isPublic(ip netip.Addr) bool {
	within := func(cidrs ...string) bool {
		return slices.ContainsFunc(cidrs, func(cidr string) bool { return netip.MustParsePrefix(cidr).Contains(ip) })
	}
	if within("64:ff9b::/96") { // mobile networks reach IPv4 through NAT64
		b := ip.As16()
		return isPublic(netip.AddrFrom4([4]byte(b[12:])))
	}
	if ip.Is6() { // Teredo and 6to4 can wrap any IPv4 address
		return within("2000::/3") && !within("2001::/32", "2002::/16")
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() &&
		!within("0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4")
}
