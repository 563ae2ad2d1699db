// Package modelsim is a model provider on loopback. It speaks OpenAI chat
// completions and transcriptions, Anthropic Messages and Gemini, streamed or
// not, and refuses what each vendor refuses. What the model says is a Script.
//
// As with real providers, a model's name decides its quirks. One that contains
// "deepseek" demands its reasoning back, "gemini-3" its thought signatures;
// "text-only" refuses images and "no-tools" refuses tools.
package modelsim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const maxBody = 32 << 20

// Options set up a Server. The zero value accepts any key and any length.
type Options struct {
	Key           string // the only API key accepted, if set
	ContextWindow int    // in tokens, if set
	Keep          bool   // keep requests for Requests
}

// Stats are the server's counters.
type Stats struct {
	Calls        int // requests that reached the script
	Refused      int // requests that the vendor would have refused
	InputTokens  int
	OutputTokens int
	Connections  int
}

// Server is a running provider.
type Server struct {
	opts   Options
	url    string
	http   *http.Server
	served chan struct{}
	script atomic.Pointer[Script]

	mu       sync.Mutex
	stats    Stats
	requests []Request
	refusal  string
}

// A dialect is one vendor's wire format.
type dialect interface {
	key(r *http.Request) string
	parse(r *http.Request, body []byte) (Request, *Error)
	overflow(req Request, window int) *Error
	errorBody(e *Error) []byte
	whole(req Request, reply Reply) []byte
	// stream returns the events of the content, and those that finish it.
	stream(req Request, reply Reply) (content, finish []event)
}

type event struct {
	name string
	data []byte
}

// Start serves script on a free loopback port.
func Start(opts Options, script Script) (*Server, error) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start model simulator: %w", err)
	}
	s := &Server{opts: opts, url: "http://" + ln.Addr().String(), served: make(chan struct{})}
	s.SetScript(script)
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", s.handler(openAI{}))
	mux.Handle("POST /v1/audio/transcriptions", s.handler(transcription{}))
	mux.Handle("POST /v1/messages", s.handler(anthropic{}))
	mux.Handle("POST /v1beta/models/{call}", s.handler(gemini{}))
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute, ConnState: s.countConnection}
	go func() {
		defer close(s.served)
		_ = s.http.Serve(ln) // ends only by Close
	}()
	return s, nil
}

// BaseURL is what a client of that API is given as its base URL.
func (s *Server) BaseURL(api API) string {
	switch api {
	case OpenAI:
		return s.url + "/v1"
	case Gemini:
		return s.url + "/v1beta"
	default:
		return s.url
	}
}

// SetScript changes what the model does from now on.
func (s *Server) SetScript(script Script) { s.script.Store(&script) }

// Close stops the server and breaks its connections.
func (s *Server) Close() {
	_ = s.http.Close()
	<-s.served
}

// Stats returns the counters so far.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stats
}

// Requests returns the requests that reached the script, if Options.Keep is set.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// LastRefusal says why the latest refused request was refused.
func (s *Server) LastRefusal() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refusal
}

func (s *Server) countConnection(_ net.Conn, state http.ConnState) {
	if state == http.StateNew {
		s.locked(func() { s.stats.Connections++ })
	}
}

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *Server) handler(d dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		req, refusal := s.admit(d, w, r)
		if refusal != nil {
			s.locked(func() { s.stats.Refused, s.refusal = s.stats.Refused+1, refusal.Message })
			writeError(w, d, refusal)
			return
		}
		var serial int
		s.locked(func() {
			s.stats.Calls++
			serial = s.stats.Calls
			if s.opts.Keep {
				s.requests = append(s.requests, req)
			}
		})
		reply := complete((*s.script.Load())(req), req, serial)
		if reply.Delay > 0 {
			select {
			case <-time.After(reply.Delay):
			case <-r.Context().Done():
				return
			}
		}
		if reply.Error != nil {
			writeError(w, d, reply.Error)
			return
		}
		s.locked(func() {
			s.stats.InputTokens += reply.Usage.Input
			s.stats.OutputTokens += reply.Usage.Output
		})
		respond(w, r, d, req, reply)
	}
}

func (s *Server) admit(d dialect, w http.ResponseWriter, r *http.Request) (Request, *Error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		return Request{}, &Error{Status: http.StatusRequestEntityTooLarge, Code: "request_too_large", Message: "Request exceeds the maximum size"}
	}
	if key := d.key(r); s.opts.Key != "" && key != s.opts.Key {
		if _, ok := d.(gemini); ok {
			return Request{}, invalid("API key not valid. Please pass a valid API key.")
		}
		// Some providers do echo the key, which a client must not pass on.
		return Request{}, &Error{Status: http.StatusUnauthorized, Code: "invalid_api_key", Message: "Incorrect API key provided: " + key}
	}
	req, refusal := d.parse(r, body)
	if refusal != nil {
		return req, refusal
	}
	req.Size, req.Header, req.Tokens = len(body), r.Header, countInput(req)
	if req.Audio != nil {
		return req, nil
	}
	if refusal := check(&req); refusal != nil {
		return req, refusal
	}
	if s.opts.ContextWindow > 0 {
		return req, d.overflow(req, s.opts.ContextWindow)
	}
	return req, nil
}

// complete fills in what a script may leave out.
func complete(reply Reply, req Request, serial int) Reply {
	reply.Calls = slices.Clone(reply.Calls)
	output := countText(reply.Text) + countText(reply.Reasoning)
	for i := range reply.Calls {
		c := &reply.Calls[i]
		// The id carries the reasoning's signature, so that a later request
		// can be checked with no memory of this one.
		c.ID = fmt.Sprintf("call_%d_%d", serial, i)
		if reply.Reasoning != "" {
			c.ID += signedMark + sign(reply.Reasoning)
		}
		c.Args = cmp.Or(c.Args, "{}")
		output += countText(c.Name) + countText(c.Args)
		if reply.Truncated && i == len(reply.Calls)-1 {
			c.Args = c.Args[:len(c.Args)/2]
		}
	}
	if reply.Usage == (Usage{}) {
		reply.Usage = Usage{Input: req.Tokens, Output: output}
	}
	return reply
}

func respond(w http.ResponseWriter, r *http.Request, d dialect, req Request, reply Reply) {
	if req.Stream {
		w.Header().Set("Content-Type", "text/event-stream")
		content, finish := d.stream(req, reply)
		switch reply.Fault {
		case NoFault:
			content = append(content, finish...)
		case StreamError:
			failure := event{data: d.errorBody(&Error{Status: 529, Code: "overloaded_error", Message: "Overloaded"})}
			if req.API == Anthropic {
				failure.name = "error"
			}
			content = append(content, failure)
		}
		for _, e := range content {
			if e.name != "" {
				_, _ = fmt.Fprintf(w, "event: %s\n", e.name)
			}
			_, _ = fmt.Fprintf(w, "data: %s\n\n", e.data)
		}
	} else {
		w.Header().Set("Content-Type", "application/json")
		body := d.whole(req, reply)
		if reply.Fault != NoFault {
			body = body[:len(body)/2]
		}
		_, _ = w.Write(body)
	}
	switch reply.Fault {
	case Drop:
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	case Stall:
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func writeError(w http.ResponseWriter, d dialect, e *Error) {
	maps.Copy(w.Header(), e.Header)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.Status)
	_, _ = w.Write(d.errorBody(e))
}

// encode marshals the server's own types, which cannot fail.
func encode[T any](v T) []byte {
	data, _ := json.Marshal(v)
	return data
}

// pieces splits text as a stream would deliver it.
func pieces(text string) []string {
	var out []string
	for chunk := range slices.Chunk([]rune(text), 16) {
		out = append(out, string(chunk))
	}
	return out
}

// object returns a call's arguments where the format has no room for broken JSON.
func object(args string) json.RawMessage {
	if json.Valid([]byte(args)) {
		return json.RawMessage(args)
	}
	return json.RawMessage("{}")
}
