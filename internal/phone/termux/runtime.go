package termux

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// Detected reports whether this program runs on a phone, in Termux.
func Detected() bool { return runtime.GOOS == "android" || os.Getenv("TERMUX_VERSION") != "" }

// FixRuntime gives Go on Android what it lacks there: name servers, Termux's CA
// roots, the phone's time zone and a temp folder. Call it first in main.
// Elsewhere it does nothing.
func FixRuntime() {
	if runtime.GOOS != "android" {
		return
	}
	// Termux from the Play Store starts programs as an argument of the linker.
	if self, _ := os.Executable(); strings.HasPrefix(filepath.Base(self), "linker") && len(os.Args) > 1 && filepath.IsAbs(os.Args[1]) {
		os.Args = os.Args[1:]
	}
	prefix := cmp.Or(os.Getenv("PREFIX"), "/data/data/com.termux/files/usr")
	fixPaths(prefix)
	net.DefaultResolver = resolver(nameServers(prefix))
	if zone := localZone(); zone != nil {
		time.Local = zone
	}
}

func fixPaths(prefix string) {
	for variable, path := range map[string]string{"TMPDIR": "tmp", "SSL_CERT_FILE": "etc/tls/cert.pem"} {
		path = filepath.Join(prefix, path)
		if _, err := os.Stat(path); err == nil && os.Getenv(variable) == "" {
			_ = os.Setenv(variable, path) // fails only for a malformed name
		}
	}
}

// localZone is nil when neither TZ nor the phone names a known zone.
func localZone() *time.Location {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if name == "" {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		getprop, _ := exec.LookPath("getprop")
		out, _ := exec.CommandContext(ctx, cmp.Or(getprop, "/system/bin/getprop"), "persist.sys.timezone").Output()
		name = strings.TrimSpace(string(out))
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" {
		return nil
	}
	return zone
}

// nameServers takes HERMESD_DNS, else Termux's resolv.conf, else two public
// servers, of which one answers in China and one everywhere else.
func nameServers(prefix string) []string {
	conf, _ := os.ReadFile(filepath.Join(prefix, "etc/resolv.conf")) // it may well be absent
	var listed []string
	for line := range strings.Lines(string(conf)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "nameserver" {
			listed = append(listed, fields[1])
		}
	}
	for _, candidates := range [][]string{strings.Split(os.Getenv("HERMESD_DNS"), ","), listed} {
		var servers []string
		for _, text := range candidates {
			text = strings.TrimSpace(text)
			if _, err := netip.ParseAddr(text); err == nil {
				servers = append(servers, net.JoinHostPort(text, "53"))
			} else if _, err := netip.ParseAddrPort(text); err == nil {
				servers = append(servers, text)
			}
		}
		if len(servers) > 0 {
			return servers
		}
	}
	return []string{"223.5.5.5:53", "8.8.8.8:53"}
}

// resolver puts real servers in place of the two that Go tries in turn when it
// finds no /etc/resolv.conf: 127.0.0.1, then ::1.
func resolver(servers []string) *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		server := servers[0]
		if address == "[::1]:53" && len(servers) > 1 {
			server = servers[1]
		}
		return new(net.Dialer).DialContext(ctx, network, server)
	}}
}
