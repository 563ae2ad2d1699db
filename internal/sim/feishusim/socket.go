package feishusim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/gorilla/websocket"
)

const maxSockets = 50

// A socket is one client's long connection. Server.mu guards its fields.
type socket struct {
	conn   *websocket.Conn
	queue  [][]byte
	wake   chan struct{} // closed by detach
	silent bool
}

// An event is pushed until it is settled.
type event struct {
	id      string
	seq     int
	payload []byte
	parts   int
	once    bool // never offered again

	offers int
	via    *socket // where an offer is waiting for its ack
	timer  *time.Timer
	acked  bool
	result []byte
}

func (s *Server) clientConfig() clientConfig {
	return clientConfig{PingInterval: int(s.opts.PingInterval / time.Second), ReconnectInterval: 1, ReconnectNonce: 1, ReconnectCount: -1}
}

func (s *Server) bootstrap(c *call) *refusal {
	var req struct{ AppID, AppSecret string }
	if c.decode(&req) != nil || req.AppID != AppID || req.AppSecret != AppSecret {
		return refuse(CodeBadCredentials, "app_id or app_secret is invalid")
	}
	ticket := s.newID("ticket-")
	s.tickets[ticket] = true
	url := fmt.Sprintf("ws://%s/ws?device_id=%d&service_id=%d&ticket=%s", c.Host, s.serial, serviceID, ticket)
	return succeed(c, endpoint{url, s.clientConfig()})
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	switch f := s.admitSocket(r.URL.Query().Get("ticket")); {
	case f.Code == CodeTooManySockets:
		w.Header().Set("Handshake-Autherrcode", strconv.Itoa(f.Code))
		refuseHandshake(w, 514, "too many connections")
	case f.Code != 0:
		refuseHandshake(w, f.Code, "refused")
	case f.refuses():
		s.refuseWith(f, w, r)
	case f.DropResponse:
		panic(http.ErrAbortHandler)
	default:
		if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			s.attach(conn)
		}
	}
}

func refuseHandshake(w http.ResponseWriter, status int, msg string) {
	w.Header().Set("Handshake-Status", strconv.Itoa(status))
	w.Header().Set("Handshake-Msg", msg)
	w.WriteHeader(http.StatusBadRequest)
}

func (s *Server) admitSocket(ticket string) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.admit(Handshake, "")
	switch {
	case !s.tickets[ticket]:
		s.stats.Refused++
		f.Code = http.StatusForbidden
	case len(s.sockets) >= maxSockets:
		s.stats.Refused++
		f.Code = CodeTooManySockets
	}
	delete(s.tickets, ticket)
	return f
}

func (s *Server) attach(conn *websocket.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		_ = conn.Close()
		return
	}
	c := &socket{conn: conn, wake: make(chan struct{}, 1)}
	s.sockets = append(s.sockets, c)
	s.stats.Connects++
	s.changed.fire()
	s.wg.Go(func() { s.read(c) })
	s.wg.Go(func() { s.write(c) })
	s.flush()
}

// detach closes c and passes on the events that it had not acknowledged.
func (s *Server) detach(c *socket) {
	i := slices.Index(s.sockets, c)
	if i < 0 {
		return
	}
	s.sockets = slices.Delete(s.sockets, i, i+1)
	_ = c.conn.Close()
	c.silent = true
	close(c.wake)
	for _, e := range s.events {
		if e.via == c {
			s.shelve(e)
		}
	}
	s.flush()
	s.changed.fire()
}

func (c *socket) enqueue(f *frame) {
	if c.silent {
		return
	}
	c.queue = append(c.queue, f.marshal())
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (s *Server) write(c *socket) {
	for range c.wake {
		s.mu.Lock()
		batch := c.queue
		c.queue = nil
		s.mu.Unlock()
		for _, b := range batch {
			if c.conn.WriteMessage(websocket.BinaryMessage, b) != nil {
				return // The reader sees the failure too.
			}
		}
	}
}

func (s *Server) read(c *socket) {
	for open := true; open; {
		kind, b, err := c.conn.ReadMessage()
		f, bad := parseFrame(b)
		s.mu.Lock()
		switch {
		case err != nil:
			open = false
		case c.silent:
		case bad != nil, kind != websocket.BinaryMessage, f.service != serviceID:
			s.stats.Refused++
			open = false
		case f.method == methodData:
			s.acknowledge(f)
		case f.header("type") == "ping":
			s.stats.Pings++
			s.changed.fire()
			c.enqueue(&frame{service: serviceID, method: methodControl, headers: [][2]string{{"type", "pong"}}, payload: marshal(s.clientConfig())})
		}
		if !open {
			s.detach(c)
		}
		s.mu.Unlock()
	}
}

func (s *Server) acknowledge(f *frame) {
	e := s.events[f.header("message_id")]
	if e == nil || e.via == nil || f.log != uint64(e.offers) {
		return // too late
	}
	var ack struct {
		Code int
		Data []byte
	}
	if json.Unmarshal(f.payload, &ack) != nil || ack.Code != http.StatusOK {
		s.retry(e)
		return
	}
	e.acked, e.result = true, ack.Data
	s.settle(e)
}

func (s *Server) push(e *event) {
	if s.closed {
		return
	}
	e.id = s.newID("msg-")
	e.seq, e.once = s.serial, e.once || s.opts.NoRedelivery
	s.events[e.id] = e
	s.offer(e)
}

// offer sends e to one of the clients.
func (s *Server) offer(e *event) {
	if len(s.sockets) == 0 {
		s.shelve(e)
		return
	}
	if e.offers++; e.offers > 1 {
		s.stats.Redelivered++
	}
	e.via = s.sockets[(e.seq+e.offers)%len(s.sockets)]
	sum, size := max(e.parts, 1), len(e.payload)
	for i := range sum {
		e.via.enqueue(&frame{
			seq: uint64(e.seq), log: uint64(e.offers), service: serviceID, method: methodData,
			headers: [][2]string{{"type", "event"}, {"message_id", e.id}, {"sum", strconv.Itoa(sum)}, {"seq", strconv.Itoa(i)}, {"trace_id", e.id}},
			payload: e.payload[size*i/sum : size*(i+1)/sum],
		})
	}
	s.after(e, s.opts.AckWindow, s.retry)
}

func (s *Server) retry(e *event) {
	if e.via = nil; e.once {
		s.settle(e)
		return
	}
	s.after(e, s.opts.RetryDelay, s.offer)
}

// shelve keeps e for the next client.
func (s *Server) shelve(e *event) {
	if e.once {
		s.settle(e)
		return
	}
	e.stopTimer()
	e.via = nil
	s.backlog = append(s.backlog, e)
}

func (s *Server) flush() {
	if len(s.sockets) == 0 || s.closed {
		return
	}
	slices.SortFunc(s.backlog, func(a, b *event) int { return cmp.Compare(a.seq, b.seq) })
	for _, e := range s.backlog {
		s.offer(e)
	}
	s.backlog = nil
}

func (s *Server) settle(e *event) {
	e.stopTimer()
	delete(s.events, e.id)
	s.changed.fire()
}

// after makes then the one thing that is to happen to e next.
func (s *Server) after(e *event, d time.Duration, then func(*event)) {
	e.stopTimer()
	var t *time.Timer
	t = time.AfterFunc(d, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if e.timer == t {
			then(e)
		}
	})
	e.timer = t
}

func (e *event) stopTimer() {
	if e.timer != nil {
		e.timer.Stop()
		e.timer = nil
	}
}
