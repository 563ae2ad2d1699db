package feishusim

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// An API names a kind of request, for faults and counts.
type API string

// The kinds of request.
const (
	Bootstrap API = "bootstrap" // asks for the socket's address
	Handshake API = "handshake" // opens the socket
	Token     API = "token"
	BotInfo   API = "bot info"
	Send      API = "send" // replies too
	Edit      API = "edit" // of a text or a card
	Delete    API = "delete"
	React     API = "react" // adds or removes a reaction
	Upload    API = "upload"
	Download  API = "download"
	Get       API = "get" // one message
	History   API = "history"
	ChatInfo  API = "chat info"
	Register  API = "register"
)

// Some of Feishu's error codes, for a [Fault].
const (
	CodeBadParameter   = 230001
	CodeNotInChat      = 230002
	CodeRecalled       = 230011
	CodeChatTooFast    = 230020
	CodeTooLong        = 230025
	CodeNoPermission   = 230027
	CodeSensitive      = 230028
	CodeEditsSpent     = 230072
	CodeBadCard        = 230099
	CodeTooFast        = 99991400
	CodeQuotaSpent     = 99991403
	CodeBadToken       = 99991663
	CodeNoScope        = 99991672
	CodeBadCredentials = 1000040345 // Bootstrap
	CodeTooManySockets = 1000040350 // Handshake
	CodeWrongDomain    = 1000040351 // Bootstrap
)

// A Fault spoils requests. Set one of Code, Status, Hang and DropResponse.
type Fault struct {
	// Times is how many requests to spoil. Zero means all, until Heal.
	Times int
	// Chat, if set, spares other chats.
	Chat string
	// Code refuses the request with one of Feishu's codes.
	Code int
	// Status alone refuses it as a proxy would, with a page that is not JSON.
	Status int
	// Hang never answers.
	Hang bool
	// DropResponse carries the request out, then cuts the connection.
	DropResponse bool
}

// Fail spoils the next requests to api. Faults apply in the order given.
func (s *Server) Fail(api API, f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[api] = append(s.faults[api], &f)
}

// Heal removes every fault that is left.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.faults)
}

// RevokeTokens makes every tenant token issued so far invalid.
func (s *Server) RevokeTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.tokens)
}

// DropSockets cuts every open socket, with no closing handshake.
func (s *Server) DropSockets() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range slices.Clone(s.sockets) {
		s.detach(c)
	}
}

// GoSilent leaves the open sockets open but lets nothing through, as a NAT
// does that has forgotten them. Later sockets work.
func (s *Server) GoSilent() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.sockets {
		c.silent = true
	}
}

// admit counts a request and returns its fault, the zero Fault if it has none.
func (s *Server) admit(api API, chat string) Fault {
	s.calls[api]++
	s.changed.fire()
	for i, f := range s.faults[api] {
		if f.Chat != "" && f.Chat != chat {
			continue
		}
		if f.Times--; f.Times == 0 {
			s.faults[api] = slices.Delete(s.faults[api], i, i+1)
		}
		return *f
	}
	return Fault{}
}

func (f Fault) refuses() bool { return f.Hang || f.Code != 0 || f.Status != 0 }

func (s *Server) refuseWith(f Fault, w http.ResponseWriter, r *http.Request) {
	switch {
	case f.Hang:
		select {
		case <-r.Context().Done():
		case <-s.done:
		}
		panic(http.ErrAbortHandler)
	case f.Code == 0:
		http.Error(w, http.StatusText(f.Status), f.Status)
	default:
		ref := refuse(f.Code, "injected fault")
		ref.status = cmp.Or(f.Status, ref.status)
		ref.write(w)
	}
}

// A refusal is an error answer of the API.
type refusal struct {
	Code   int    `json:"code"`
	Msg    string `json:"msg"`
	status int
	reset  time.Duration
}

func refuse(code int, msg string) *refusal {
	ref := &refusal{Code: code, Msg: msg, status: http.StatusBadRequest, reset: time.Second}
	switch {
	case code == CodeTooFast, code == CodeQuotaSpent:
		ref.status = http.StatusTooManyRequests
	case code < 100_000, code > 1_000_000_000: // The token and bootstrap APIs refuse with 200.
		ref.status = http.StatusOK
	}
	return ref
}

func (ref *refusal) write(w http.ResponseWriter) {
	if ref.Code == CodeTooFast {
		w.Header().Set("x-ogw-ratelimit-reset", strconv.Itoa(int((ref.reset+time.Second-1)/time.Second)))
	}
	writeJSON(w, ref.status, marshal(ref))
}

type windowKey struct {
	name string
	span time.Duration
}

// throttle counts a call against a sliding window, the strictest reading of
// "limit calls in span".
func (s *Server) throttle(name string, limit int, span time.Duration, code int) *refusal {
	if s.opts.NoRateLimits {
		return nil
	}
	key, now := windowKey{name, span}, time.Now()
	calls := s.windows[key]
	if len(calls) == limit {
		if wait := span - now.Sub(calls[0]); wait > 0 {
			s.stats.RateLimited++
			ref := refuse(code, "request trigger frequency limit")
			ref.reset = wait
			return ref
		}
		calls = calls[1:]
	}
	s.windows[key] = append(calls, now)
	return nil
}
