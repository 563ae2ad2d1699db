// Package discordsim is a Discord on loopback: one bot, one server and any
// number of direct chats, reached through the real gateway and REST protocols.
// It refuses what Discord's documentation says is refused.
//
// Every method is safe for concurrent use. Users can talk while no client is
// connected; what they say is then replayed on resume or read from history.
// Naming a channel that the simulator never made is a mistake in the caller,
// and panics.
package discordsim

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

// What every simulator starts with.
const (
	BotID     = "900000000000000001" // also the application's id
	BotName   = "hermes"
	BotRoleID = "900000000000000002" // the role that Discord manages for the bot
	GuildID   = "900000000000000003"
	GuildName = "Home Lab"
	General   = "900000000000000004" // the server's #general
)

// Options change the simulator's limits. The zero value has Discord's own.
type Options struct {
	Token          string        // the bot's token; there is a default
	Heartbeat      time.Duration // default 41.25 s
	NoRateLimits   bool          // lift the REST limits
	IdentifyBudget int           // identifies a day, default 1,000; one more resets the token
	MaxConcurrency int           // identifies in any 5 s, default 1
	NonceWindow    time.Duration // how long enforce_nonce remembers, default 3 minutes

	// Now is the clock of ids, windows and limits. Default time.Now.
	Now func() time.Time
}

// Stats counts what clients have done.
type Stats struct {
	Sockets     int // open now
	Connected   int // open now and receiving events
	Dials       int
	Identifies  int
	Resumes     int // successful ones
	Heartbeats  int
	Requests    int // REST calls
	Refused     int // calls and identifies that broke a rule; injected faults are not counted
	RateLimited int // the 429s among Refused
	Repeats     int // sends that enforce_nonce answered with the first message
	Typing      int
}

// A Server is a running simulator.
type Server struct {
	opts Options
	url  string
	http *http.Server
	done chan struct{}
	wg   sync.WaitGroup

	mu      sync.Mutex
	changed signal
	closed  bool
	stats   Stats
	lastID  uint64

	revoked       bool
	contentIntent bool
	users         map[string]User
	roles         []wireRole
	channels      map[string]*channel
	dms           map[string]*channel // by user id
	messages      map[string]*message
	sent          []*message
	files         map[string]File // by attachment id
	nonces        map[string]*message
	commands      []wireCommand
	interactions  map[string]*interaction

	sockets    map[*socket]struct{}
	sessions   []*session
	identifies []time.Time // within the last day
	handshakes []Handshake
	faults     []*Fault
	buckets    map[string]*bucket
	recent     []time.Time // calls within the last second
}

// Start listens on a free loopback port.
func Start(opts Options) (*Server, error) {
	opts.Token = cmp.Or(opts.Token, "simulated.discord.token")
	opts.Heartbeat = cmp.Or(opts.Heartbeat, 41250*time.Millisecond)
	opts.IdentifyBudget = cmp.Or(opts.IdentifyBudget, 1000)
	opts.MaxConcurrency = cmp.Or(opts.MaxConcurrency, 1)
	opts.NonceWindow = cmp.Or(opts.NonceWindow, 3*time.Minute)
	if opts.Now == nil {
		opts.Now = time.Now
	}
	ln, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start Discord simulator: %w", err)
	}
	s := &Server{
		opts:          opts,
		url:           "http://" + ln.Addr().String(),
		done:          make(chan struct{}),
		contentIntent: true,
		users:         map[string]User{BotID: botUser},
		roles: []wireRole{
			{ID: GuildID, Name: "@everyone", Permissions: "0"},
			{ID: BotRoleID, Name: BotName, Permissions: "0", Managed: true, Tags: &wireRoleTags{BotID: BotID}},
		},
		channels:     map[string]*channel{General: {id: General, name: "general", kind: kindText}},
		dms:          map[string]*channel{},
		messages:     map[string]*message{},
		files:        map[string]File{},
		nonces:       map[string]*message{},
		interactions: map[string]*interaction{},
		sockets:      map[*socket]struct{}{},
		buckets:      map[string]*bucket{},
	}
	s.http = &http.Server{Handler: s.routes(), ReadHeaderTimeout: time.Minute}
	s.wg.Go(func() { _ = s.http.Serve(ln) })
	return s, nil
}

// URL is the origin that stands in for https://discord.com.
func (s *Server) URL() string { return s.url }

// Token is the bot's token, without the "Bot " prefix.
func (s *Server) Token() string { return s.opts.Token }

// Close drops every connection and waits for the simulator's goroutines.
func (s *Server) Close() {
	s.mu.Lock()
	if !s.closed {
		s.closed = true
		close(s.done)
	}
	s.mu.Unlock()
	_ = s.http.Close()
	s.DropSockets()
	s.wg.Wait()
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.countLocked()
}

func (s *Server) countLocked() Stats {
	st := s.stats
	st.Sockets = len(s.sockets)
	for sock := range s.sockets {
		if sock.session != nil && !sock.silent {
			st.Connected++
		}
	}
	return st
}

// WaitStats waits until ok accepts the counts. ok must not call the Server.
func (s *Server) WaitStats(ctx context.Context, ok func(Stats) bool) error {
	return s.wait(ctx, &s.changed, "counts", func() bool { return ok(s.countLocked()) })
}

// WaitConnected waits until a client has identified or resumed.
func (s *Server) WaitConnected(ctx context.Context) error {
	return s.wait(ctx, &s.changed, "a connection", func() bool { return s.countLocked().Connected > 0 })
}

// A signal wakes whoever waits for a change. Server.mu guards it.
type signal struct{ c chan struct{} }

func (g *signal) fire() {
	if g.c != nil {
		close(g.c)
		g.c = nil
	}
}

// wait calls ready under the lock, now and after each firing of on.
func (s *Server) wait(ctx context.Context, on *signal, what string, ready func() bool) error {
	for {
		s.mu.Lock()
		if ready() {
			s.mu.Unlock()
			return nil
		}
		if on.c == nil {
			on.c = make(chan struct{})
		}
		fired := on.c
		s.mu.Unlock()
		select {
		case <-fired:
		case <-s.done:
			return fmt.Errorf("wait for %s on Discord: %w", what, net.ErrClosed)
		case <-ctx.Done():
			return fmt.Errorf("wait for %s on Discord: %w", what, context.Cause(ctx))
		}
	}
}

const snowflakeEpoch = 1420070400000

// newID returns a rising snowflake, or for a time given, one that is that old.
func (s *Server) newID(at time.Time) uint64 {
	stamp := func(t time.Time) uint64 { return uint64(t.UnixMilli()-snowflakeEpoch) << 22 }
	s.lastID = max(s.lastID+1, stamp(s.opts.Now()))
	if at.IsZero() {
		return s.lastID
	}
	id := stamp(at) | 1<<21
	for s.messages[formatID(id)] != nil {
		id++
	}
	return id
}

func (s *Server) nextID() string { return formatID(s.newID(time.Time{})) }

func formatID(id uint64) string { return strconv.FormatUint(id, 10) }
