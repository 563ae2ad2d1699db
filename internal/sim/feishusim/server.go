// Package feishusim is Feishu's open platform on loopback: the long connection,
// the message API and app registration, at wire level and with the vendor's
// limits. A test plays the people, with [Server.DM], [Server.Say] and
// [Server.Press], and reads what the bot shows them with [Server.Sent] and the
// Wait methods. All methods are safe for concurrent use.
package feishusim

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// The one app that the simulator knows.
const (
	AppID     = "cli_a1b2c3d4e5f60718"
	AppSecret = "simulated-feishu-app-secret"
	BotID     = "ou_bot"
	BotName   = "Hermes"
)

// Options tune a Server. The zero value keeps Feishu's rules.
type Options struct {
	// NoRateLimits lifts the limits on calls a second and a minute.
	NoRateLimits bool
	// NoRedelivery offers each event once. One that is not acknowledged, or
	// that finds no client, can then be found only in the chat's history.
	NoRedelivery bool
	// NoGroupScope withholds im:message.group_msg: groups have no readable
	// history, and only their messages that mention the bot are pushed.
	NoGroupScope bool
	// NoRecallEvent is an app that does not subscribe to im.message.recalled_v1.
	NoRecallEvent bool
	// Audit refuses a message that holds an email address or a phone number,
	// as a tenant may have Feishu do.
	Audit bool
	// QRCodeLife is how long a registration is said to last. Default 1 h.
	QRCodeLife time.Duration
	// PingInterval is told to clients, in whole seconds. Default 90 s.
	PingInterval time.Duration
	// AckWindow is how long a client has to acknowledge. Default 3 s.
	AckWindow time.Duration
	// RetryDelay stands in for Feishu's pauses of 15 s to 6 h between offers
	// of an event. Default 500 ms.
	RetryDelay time.Duration
	// UUIDWindow is how long a send's uuid is remembered. Default 1 h.
	UUIDWindow time.Duration
	// OnMessage, if set, sees each message of the bot when it is sent, edited
	// or deleted. Calls may be concurrent, and delay the API's answer.
	OnMessage func(Message)
}

// Stats counts what clients have done.
type Stats struct {
	Sockets     int // open now
	Connects    int // sockets ever opened
	Pings       int
	Unacked     int // events still to be acknowledged
	Redelivered int // offers of an event after its first
	Refused     int // requests that broke a rule; injected faults do not count
	RateLimited int // those of Refused that came too fast
	Repeats     int // sends answered from the uuid window
}

// A Server is a running simulator.
type Server struct {
	// URL is what FEISHU_DOMAIN should be set to.
	URL string

	opts Options
	http *http.Server
	done chan struct{}
	wg   sync.WaitGroup

	mu       sync.Mutex
	closed   bool
	changed  signal // sockets, acks and calls
	serial   int
	stats    Stats
	calls    map[API]int
	faults   map[API][]*Fault
	tokens   map[string]time.Time
	tickets  map[string]bool
	windows  map[windowKey][]time.Time
	chats    map[string]*chat
	messages map[string]*record
	threads  map[string]*thread
	uuids    map[string]*record
	uploads  map[string]*File
	sockets  []*socket
	events   map[string]*event // unacknowledged, by transport id
	backlog  []*event          // waiting for a client
	scan     *Scan
}

// Start listens on a free loopback port.
func Start(opts Options) (*Server, error) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start Feishu simulator: %w", err)
	}
	opts.PingInterval = max(cmp.Or(opts.PingInterval, 90*time.Second), time.Second)
	opts.AckWindow = cmp.Or(opts.AckWindow, 3*time.Second)
	opts.RetryDelay = cmp.Or(opts.RetryDelay, 500*time.Millisecond)
	opts.UUIDWindow = cmp.Or(opts.UUIDWindow, time.Hour)
	opts.QRCodeLife = cmp.Or(opts.QRCodeLife, time.Hour)
	s := &Server{
		URL:      "http://" + ln.Addr().String(),
		opts:     opts,
		done:     make(chan struct{}),
		calls:    map[API]int{},
		faults:   map[API][]*Fault{},
		tokens:   map[string]time.Time{},
		tickets:  map[string]bool{},
		windows:  map[windowKey][]time.Time{},
		chats:    map[string]*chat{},
		messages: map[string]*record{},
		threads:  map[string]*thread{},
		uuids:    map[string]*record{},
		uploads:  map[string]*File{},
		events:   map[string]*event{},
	}
	s.http = &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second}
	s.wg.Go(func() { _ = s.http.Serve(ln) }) // Serve ends only with Close.
	return s, nil
}

// Close drops every client and waits for the simulator's goroutines.
func (s *Server) Close() {
	s.mu.Lock()
	if !s.closed {
		s.closed = true
		close(s.done)
	}
	for _, e := range s.events {
		s.settle(e)
	}
	s.mu.Unlock()
	_ = s.http.Close()
	s.DropSockets()
	s.wg.Wait()
}

// Env returns the environment that points hermesd at the simulator.
func (s *Server) Env() []string {
	return []string{"FEISHU_APP_ID=" + AppID, "FEISHU_APP_SECRET=" + AppSecret, "FEISHU_DOMAIN=" + s.URL}
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.snapshot()
}

func (s *Server) snapshot() Stats {
	st := s.stats
	st.Sockets, st.Unacked = len(s.sockets), len(s.events)
	return st
}

// Calls returns how many requests api has had, refused and failed ones too.
func (s *Server) Calls(api API) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[api]
}

// WaitStats waits until ok, which must not call the Server, accepts the counts.
func (s *Server) WaitStats(ctx context.Context, ok func(Stats) bool) error {
	return s.wait(ctx, &s.changed, func() bool { return ok(s.snapshot()) })
}

// WaitConnected waits until a client has a socket open.
func (s *Server) WaitConnected(ctx context.Context) error {
	return s.WaitStats(ctx, func(st Stats) bool { return st.Sockets > 0 })
}

// WaitAcked waits until no event is left to acknowledge.
func (s *Server) WaitAcked(ctx context.Context) error {
	return s.WaitStats(ctx, func(st Stats) bool { return st.Unacked == 0 })
}

// WaitCalls waits until api has had n requests.
func (s *Server) WaitCalls(ctx context.Context, api API, n int) error {
	return s.wait(ctx, &s.changed, func() bool { return s.calls[api] >= n })
}

// wait tries ok under the lock, again each time that sig fires.
func (s *Server) wait(ctx context.Context, sig *signal, ok func() bool) error {
	for {
		s.mu.Lock()
		if ok() {
			s.mu.Unlock()
			return nil
		}
		fired := sig.next()
		s.mu.Unlock()
		select {
		case <-fired:
		case <-s.done:
			return net.ErrClosed
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *Server) newID(prefix string) string {
	s.serial++
	return prefix + strconv.Itoa(s.serial)
}

// A signal wakes all its waiters. Server.mu guards it.
type signal struct{ ch chan struct{} }

func (s *signal) next() <-chan struct{} {
	if s.ch == nil {
		s.ch = make(chan struct{})
	}
	return s.ch
}

func (s *signal) fire() {
	if s.ch != nil {
		close(s.ch)
		s.ch = nil
	}
}
