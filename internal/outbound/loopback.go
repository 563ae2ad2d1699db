package outbound

import (
	"net/netip"
	"net/url"
	"strings"
)

// IsLoopback reports whether a host, which may have a port, is this machine by its name or number alone.
func IsLoopback(hostPort string) bool {
	ip, err := netip.ParseAddr(hostPort)
	host := (&url.URL{Host: hostPort}).Hostname()
	if err != nil {
		ip, err = netip.ParseAddr(host)
	}
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}
