// Package adbtest puts a simulated phone behind the real adb server, for tests.
package adbtest

import (
	"context"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

// An ADB is a real adb server.
type ADB struct {
	Server string // HOST:PORT; ADB_SERVER_SOCKET is "tcp:" + Server
	Serial string // the HOST:PORT of RealADB's phone

	adb func(ctx context.Context, args ...string) *exec.Cmd
}

// RealADB is StartADB with one phone connected.
func RealADB(t testing.TB, p *phonesim.Phone) ADB {
	t.Helper()
	server := StartADB(t)
	server.Serial = server.Attach(t, p)
	return server
}

// Attach gives the server a new link to the phone until the test ends, and returns its HOST:PORT.
func (a ADB) Attach(t testing.TB, p *phonesim.Phone) string {
	t.Helper()
	adbd, err := phonesim.ServeADBD(p)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(adbd.Close)
	a.Connect(t, adbd.Addr())
	return adbd.Addr()
}

// StartADB starts the adb on PATH as a server on a private port. The server
// looks for no device, and ends with the test.
func StartADB(t testing.TB) ADB {
	t.Helper()
	program := testenv.Program(t, "adb")
	server := FreeAddr(t)
	_, port, _ := net.SplitHostPort(server)
	env := append(Isolated(t), "PATH="+os.Getenv("PATH"))
	adb := func(ctx context.Context, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, program, append([]string{"-P", port}, args...)...)
		cmd.Env = env
		return cmd
	}

	// The server outlives t.Context, so that other clean-ups can still use it.
	life, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	daemon := adb(life, "server", "nodaemon")
	if err := daemon.Start(); err != nil {
		stop()
		t.Fatal(err)
	}
	t.Cleanup(func() { stop(); _ = daemon.Wait() }) // it is killed, so it fails

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	awaitListener(ctx, t, server) // or the client would start a server of its own
	return ADB{Server: server, adb: adb}
}

// Connect gives the server a link to the adbd at a HOST:PORT until the test ends.
func (a ADB) Connect(t testing.TB, address string) {
	t.Helper()
	t.Cleanup(func() {
		// Otherwise the server would keep dialling a port that another test may get.
		_ = a.adb(context.Background(), "disconnect", address).Run() // the link may be gone already
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	out, err := a.adb(ctx, "connect", address).CombinedOutput()
	if err != nil || !strings.Contains(string(out), address) {
		t.Fatalf("adb connect: %v: %s", err, out)
	}
}

// Isolated returns the environment that keeps an adb server from scanning for
// devices and from reading or writing the user's keys.
func Isolated(t testing.TB) []string {
	home := t.TempDir()
	return []string{"ADB_EMU=0", "ADB_MDNS=0", "ADB_USB=0", "HOME=" + home, "TMPDIR=" + home}
}

// FreeAddr returns a loopback address on which nothing listens.
func FreeAddr(t testing.TB) string {
	t.Helper()
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().String()
}

// awaitListener polls, since adb announces nothing when it is ready.
func awaitListener(ctx context.Context, t testing.TB, addr string) {
	t.Helper()
	for {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		if err == nil {
			conn.Close()
			return
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			t.Fatalf("the adb server did not start: %v", err)
		}
	}
}
