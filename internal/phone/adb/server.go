package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
)

const (
	dialTimeout = 3 * time.Second
	// A new server needs a moment to find the phones on USB.
	discoveryTries = 8
	discoveryPause = 250 * time.Millisecond
)

// A socket is a connection to the server that closes when its context ends.
type socket struct {
	net.Conn
	unwatch func() bool
}

func (s *socket) close() {
	s.unwatch()
	s.Close()
}

// A refusal is the server's FAIL.
type refusal string

func (r refusal) Error() string { return "adb: " + string(r) }

// request sends one request and reads its OKAY.
func (s *socket) request(text string) error {
	if _, err := fmt.Fprintf(s, "%04x%s", len(text), text); err != nil {
		return err
	}
	var status [4]byte
	if _, err := io.ReadFull(s, status[:]); err != nil {
		return err
	}
	switch string(status[:]) {
	case "OKAY":
		return nil
	case "FAIL":
		reason, err := s.readBody()
		return cmp.Or(err, error(refusal(reason)))
	}
	return refusal(fmt.Sprintf("%s is not an adb server: check ADB_SERVER_SOCKET", s.RemoteAddr()))
}

func (s *socket) readBody() (string, error) {
	var head [4]byte
	if _, err := io.ReadFull(s, head[:]); err != nil {
		return "", err
	}
	size, err := strconv.ParseUint(string(head[:]), 16, 16)
	if err != nil {
		return "", err
	}
	body := make([]byte, size)
	_, err = io.ReadFull(s, body)
	return string(body), err
}

func (d *Driver) dialOnce(ctx context.Context) (*socket, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", d.server)
	if err != nil {
		return nil, err
	}
	return &socket{conn, context.AfterFunc(ctx, func() { conn.Close() })}, nil
}

// dial connects to the server, starting one if it should be on this machine.
func (d *Driver) dial(ctx context.Context) (*socket, error) {
	s, err := d.dialOnce(ctx)
	if err != nil && ctx.Err() == nil && isLoopback(d.server) {
		if err = d.startServer(ctx); err == nil {
			s, err = d.dialOnce(ctx)
		}
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("%w (no adb server at %s: %w)", phone.ErrNoPhone, d.server, err))
	}
	return s, nil
}

func isLoopback(addr string) bool {
	host, _, err := net.SplitHostPort(addr)
	return err == nil && (host == "localhost" || net.ParseIP(host).IsLoopback())
}

func (d *Driver) startServer(ctx context.Context) error {
	select {
	case d.starting <- struct{}{}:
		defer func() { <-d.starting }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if s, err := d.dialOnce(ctx); err == nil { // another call got there first
		s.close()
		return nil
	}
	path, err := exec.LookPath("adb")
	if err != nil {
		return errors.New("adb is not installed: install Android's platform-tools, or in Termux `pkg install android-tools`")
	}
	_, port, _ := net.SplitHostPort(d.server) // isLoopback has checked it
	cmd := exec.CommandContext(ctx, path, "-P", port, "start-server")
	// adb takes any host in these, even 127.0.0.1, for a remote one that it cannot start.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "ADB_SERVER_SOCKET=") || strings.HasPrefix(v, "ANDROID_ADB_SERVER_ADDRESS=")
	})
	cmd.WaitDelay = time.Second // the server may inherit the pipes
	if out, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("adb start-server: %w: %s", err, summary(string(out)))
	}
	for range discoveryTries {
		s, err := d.dialOnce(ctx)
		if err != nil {
			return err
		}
		if list, err := s.query("host:devices"); err != nil || list != "" {
			return err
		}
		if err := pause(ctx, discoveryPause); err != nil {
			return err
		}
	}
	return nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// query asks the server itself, and closes the socket.
func (s *socket) query(text string) (string, error) {
	defer s.close()
	if err := s.request(text); err != nil {
		return "", err
	}
	return s.readBody()
}

func (d *Driver) query(ctx context.Context, text string) (string, error) {
	s, err := d.dial(ctx)
	if err != nil {
		return "", err
	}
	body, err := s.query(text)
	return body, explain(ctx, err)
}

// attach returns a socket bound to the phone. Nothing has reached it yet.
func (d *Driver) attach(ctx context.Context) (*socket, error) {
	s, err := d.bind(ctx, d.serial)
	switch address := cmp.Or(d.serial, d.self); {
	case errors.Is(err, phone.ErrSeveral):
		return d.bindAmongSeveral(ctx)
	case (errors.Is(err, errNotAttached) || errors.Is(err, phone.ErrOffline)) && strings.Contains(address, ":"):
		// The server forgets a Wi-Fi phone that has been away, and any when it restarts.
		answer, _ := d.query(ctx, "host:connect:"+address) // if it fails, err stands
		if strings.Contains(answer, "connected to") || strings.Contains(answer, "authenticate") {
			return d.bind(ctx, address)
		}
	}
	return s, err
}

func (d *Driver) bind(ctx context.Context, serial string) (*socket, error) {
	s, err := d.dial(ctx)
	if err != nil {
		return nil, err
	}
	request := "host:transport-any"
	if serial != "" {
		request = "host:transport:" + serial
	}
	if err := s.request(request); err != nil {
		s.close()
		return nil, explain(ctx, err)
	}
	return s, nil
}

func (d *Driver) bindAmongSeveral(ctx context.Context) (*socket, error) {
	list, err := d.query(ctx, "host:devices")
	if err != nil {
		return nil, err
	}
	var serials []string
	for _, dev := range parseDevices(list) {
		// On the phone, the server takes its own port 5555 for an emulator's.
		if d.self != "" && dev.state == "device" && (isLoopback(dev.serial) || dev.serial == "emulator-5554") {
			return d.bind(ctx, dev.serial)
		}
		serials = append(serials, dev.serial)
	}
	return nil, &phone.SeveralError{Serials: serials}
}

// errNotAttached is ErrNoPhone from a server that is running.
var errNotAttached = fmt.Errorf("%w", phone.ErrNoPhone)

// explain turns a socket's or the server's error into one of package phone.
func explain(ctx context.Context, err error) error {
	reason, refused := errors.AsType[refusal](err)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(string(reason), w) })
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !refused, has("offline", "connecting", "closed"):
		return fmt.Errorf("%w (%w)", phone.ErrOffline, err)
	case has("more than one"):
		return phone.ErrSeveral
	case has("unauthorized", "authorizing"):
		return phone.ErrUnauthorized
	case has("permissions"):
		return fmt.Errorf("%w (this user may not open the USB device: add a udev rule, or join the plugdev group)", phone.ErrNoPhone)
	case has("not found"):
		return fmt.Errorf("%w (%w: check ANDROID_SERIAL or device.serial)", errNotAttached, err)
	case has("no devices"):
		return errNotAttached
	}
	return err
}
