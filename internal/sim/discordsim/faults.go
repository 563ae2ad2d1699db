package discordsim

import (
	"slices"
	"time"
)

// A Route is a kind of REST call.
type Route string

// The routes that a Fault can name.
const (
	AnyRoute         Route = ""
	RouteGateway     Route = "gateway"
	RouteMe          Route = "me"
	RouteApplication Route = "application"
	RouteChannel     Route = "channel"
	RouteGuild       Route = "guild" // the server and its roles
	RouteMember      Route = "member"
	RouteDM          Route = "dm"
	RouteSend        Route = "send"
	RouteEdit        Route = "edit"
	RouteDelete      Route = "delete"
	RouteTyping      Route = "typing"
	RouteHistory     Route = "history" // a page or one message
	RouteCommands    Route = "commands"
	RouteCallback    Route = "callback"
	RouteDownload    Route = "download"
)

// A Fault spoils the next REST calls that it matches. Set one of Status, Drop and Hang.
type Fault struct {
	Route   Route
	Channel string // empty for any
	Times   int    // default 1; negative until ClearFaults

	Status     int           // answer with this status and do nothing
	Code       int           // Discord's code; with none, a 5xx is an HTML page
	RetryAfter time.Duration // for a 429
	Global     bool          // for a 429

	Drop bool // carry the call out, then close the connection unanswered
	Hang bool // do nothing and never answer
}

// Inject adds a fault. Faults are used in the order given.
func (s *Server) Inject(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.Times == 0 {
		f.Times = 1
	}
	s.faults = append(s.faults, &f)
}

// ClearFaults removes the faults and spoilt handshakes still to come.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults, s.handshakes = nil, nil
}

func (s *Server) takeFault(route Route, channel string) Fault {
	for i, f := range s.faults {
		if (f.Route == AnyRoute || f.Route == route) && (f.Channel == "" || f.Channel == channel) {
			if f.Times--; f.Times == 0 {
				s.faults = slices.Delete(s.faults, i, i+1)
			}
			return *f
		}
	}
	return Fault{}
}

// A Handshake is a way for a new socket to go wrong.
type Handshake int

// The spoilt handshakes.
const (
	NoHello              Handshake = iota + 1 // the socket opens and stays silent
	NoReady                                   // heartbeats are answered, Identify and Resume are not
	ReconnectBeforeHello                      // op 7 in place of Hello
	ReconnectAfterHello                       // op 7 in place of READY or RESUMED
)

// SpoilHandshakes spoils the next sockets, one for each argument.
func (s *Server) SpoilHandshakes(h ...Handshake) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handshakes = append(s.handshakes, h...)
}

func (s *Server) eachSocket(do func(*socket)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for k := range s.sockets {
		do(k)
	}
	s.changed.fire()
}

// DropSockets cuts the open sockets without a close frame. Their sessions can be resumed.
func (s *Server) DropSockets() {
	s.eachSocket(func(k *socket) {
		k.silent = true
		s.detach(k)
		_ = k.conn.Close()
	})
}

// CloseSockets closes the open sockets with a code, such as 4004 or 4009.
func (s *Server) CloseSockets(code int) { s.eachSocket(func(k *socket) { s.closeSocket(k, code) }) }

// GoSilent leaves the open sockets half-open: they stay up and carry nothing.
func (s *Server) GoSilent() { s.eachSocket(func(k *socket) { k.silent = true }) }

// AskReconnect sends op 7.
func (s *Server) AskReconnect() { s.eachSocket(func(k *socket) { k.sendOp(opReconnect, "null") }) }

// AskHeartbeat sends op 1, which a client must answer at once.
func (s *Server) AskHeartbeat() { s.eachSocket(func(k *socket) { k.sendOp(opHeartbeat, "null") }) }

// InvalidateSessions forgets every session and sends op 9, so that what is
// said until the next Identify can be read only from history.
func (s *Server) InvalidateSessions() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions = nil
	for k := range s.sockets {
		s.detach(k)
		k.sendOp(opInvalidSession, "false")
	}
}

// SetMessageContent is the portal's Message Content Intent switch. It starts on.
func (s *Server) SetMessageContent(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.contentIntent = on
}

// A Permission is something that the bot may do in a channel.
type Permission int

// The permissions that Deny can take away.
const (
	ViewChannel Permission = 1 << iota
	SendMessages
	ReadHistory
	AttachFiles
)

// Deny sets what the bot may not do in a channel; 0 allows everything again.
// SendMessages in a direct chat is a user who has closed their DMs.
func (s *Server) Deny(channel string, p Permission) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mustChannel(channel).denied = p
}
