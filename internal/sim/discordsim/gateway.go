package discordsim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	opHeartbeat      = 1
	opIdentify       = 2
	opPresence       = 3
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11

	intentGuilds         = 1 << 0
	intentGuildMembers   = 1 << 1
	intentPresences      = 1 << 8
	intentGuildMessages  = 1 << 9
	intentDirectMessages = 1 << 12
	intentMessageContent = 1 << 15

	sessionLife     = 3 * time.Minute // without a socket
	maxSessions     = 8
	maxReplay       = 1000
	maxClientFrame  = 4096
	framesPerMinute = 120
)

type socket struct {
	conn      *websocket.Conn
	wake      chan struct{}
	queue     [][]byte
	closeCode int // sent once the queue is empty
	silent    bool
	handshake Handshake
	session   *session
	frames    bucket
}

type session struct {
	id       string
	intents  int
	seq      int
	replay   [][]byte // the last frames, ending at seq
	socket   *socket
	detached time.Time
}

func (k *socket) send(frame []byte) {
	if k.silent || k.closeCode != 0 {
		return
	}
	k.queue = append(k.queue, frame)
	k.nudge()
}

func (k *socket) sendOp(op int, data string) {
	k.send(fmt.Appendf(nil, `{"op":%d,"d":%s,"s":null,"t":null}`, op, data))
}

func (k *socket) nudge() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

func (s *Server) closeSocket(k *socket, code int) {
	if k.closeCode == 0 {
		k.closeCode = code
	}
	s.detach(k)
	k.nudge()
}

func (s *Server) refuseSocket(k *socket, code int) {
	s.stats.Refused++
	s.closeSocket(k, code)
}

func (s *Server) detach(k *socket) {
	if k.session != nil {
		k.session.socket, k.session.detached = nil, s.opts.Now()
		k.session = nil
	}
	s.changed.fire()
}

func (s *Server) serveGateway(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	conn.SetReadLimit(maxClientFrame)
	k := &socket{conn: conn, wake: make(chan struct{}, 1)}
	if !s.greet(k, r) {
		return
	}
	defer s.wg.Done()
	gone := make(chan struct{})
	defer close(gone)
	s.wg.Go(func() { s.writeFrames(k, gone) })
	for {
		_, data, err := conn.ReadMessage()
		s.mu.Lock()
		if err != nil {
			if websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway) && !k.silent {
				s.sessions = slices.DeleteFunc(s.sessions, func(x *session) bool { return x == k.session })
			}
			delete(s.sockets, k)
			s.detach(k)
			s.mu.Unlock()
			return
		}
		if !k.silent && k.closeCode == 0 {
			s.receive(k, data, strings.HasPrefix(r.URL.Path, "/resume"))
			s.changed.fire()
		}
		s.mu.Unlock()
	}
}

// greet registers a new socket, unless the simulator is closing.
func (s *Server) greet(k *socket, r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	s.wg.Add(1)
	s.sockets[k] = struct{}{}
	s.stats.Dials++
	s.changed.fire()
	if len(s.handshakes) > 0 {
		k.handshake, s.handshakes = s.handshakes[0], s.handshakes[1:]
	}
	switch v := r.URL.Query().Get("v"); {
	case v != "9" && v != "10":
		s.refuseSocket(k, 4012)
	case k.handshake == NoHello:
		k.silent = true
	case k.handshake == ReconnectBeforeHello:
		k.sendOp(opReconnect, "null")
	default:
		k.sendOp(opHello, fmt.Sprintf(`{"heartbeat_interval":%d}`, s.opts.Heartbeat.Milliseconds()))
	}
	return true
}

func (s *Server) writeFrames(k *socket, gone <-chan struct{}) {
	for {
		select {
		case <-k.wake:
		case <-gone:
			return
		}
		s.mu.Lock()
		queue, code := k.queue, k.closeCode
		k.queue = nil
		s.mu.Unlock()
		for _, frame := range queue {
			if k.conn.WriteMessage(websocket.TextMessage, frame) != nil {
				return
			}
		}
		if code != 0 {
			// The reader ends when the client answers, or at this deadline.
			deadline := time.Now().Add(time.Second)
			_ = k.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), deadline)
			_ = k.conn.NetConn().SetReadDeadline(deadline)
			return
		}
	}
}

// A login is the data of Identify or Resume.
type login struct {
	Token     string `json:"token"`
	Intents   *int   `json:"intents"`
	SessionID string `json:"session_id"`
	Seq       int    `json:"seq"`
}

func (s *Server) receive(k *socket, data []byte, atResumeURL bool) {
	var f struct {
		Op   int             `json:"op"`
		Data json.RawMessage `json:"d"`
	}
	var l login
	switch {
	case json.Unmarshal(data, &f) != nil:
		s.refuseSocket(k, 4002)
	case !k.frames.take(s.opts.Now(), framesPerMinute, time.Minute) && s.opts.Heartbeat >= time.Second:
		s.refuseSocket(k, 4008)
	case f.Op == opHeartbeat:
		s.stats.Heartbeats++
		k.sendOp(opHeartbeatAck, "null")
	case f.Op != opIdentify && f.Op != opResume && k.session == nil:
		s.refuseSocket(k, 4003)
	case f.Op == opPresence:
	case f.Op != opIdentify && f.Op != opResume:
		s.refuseSocket(k, 4001)
	case k.session != nil:
		s.refuseSocket(k, 4005)
	case json.Unmarshal(f.Data, &l) != nil:
		s.refuseSocket(k, 4002)
	case s.revoked || strings.TrimPrefix(l.Token, "Bot ") != s.opts.Token:
		s.refuseSocket(k, 4004)
	case k.handshake == ReconnectAfterHello:
		k.sendOp(opReconnect, "null")
	case k.handshake == NoReady:
	case f.Op == opIdentify:
		s.identify(k, l)
	default:
		s.resume(k, l, atResumeURL)
	}
}

// spentIdentifies forgets the identifies that no longer count, and counts the rest.
func (s *Server) spentIdentifies() int {
	s.identifies = since(s.identifies, s.opts.Now().Add(-24*time.Hour))
	return len(s.identifies)
}

// since returns the end of a rising list that lies after t.
func since(times []time.Time, t time.Time) []time.Time {
	i, _ := slices.BinarySearchFunc(times, t.Add(1), time.Time.Compare)
	return times[i:]
}

func (s *Server) identify(k *socket, l login) {
	now := s.opts.Now()
	s.stats.Identifies++
	if len(since(s.identifies, now.Add(-5*time.Second))) >= s.opts.MaxConcurrency {
		s.stats.Refused++
		k.sendOp(opInvalidSession, "false")
		return
	}
	s.identifies = append(s.identifies, now)
	switch {
	case s.spentIdentifies() > s.opts.IdentifyBudget:
		s.revoked = true
		s.refuseSocket(k, 4004)
	case l.Intents == nil:
		s.refuseSocket(k, 4013)
	case *l.Intents&(intentGuildMembers|intentPresences) != 0, *l.Intents&intentMessageContent != 0 && !s.contentIntent:
		s.refuseSocket(k, 4014)
	default:
		s.startSession(k, *l.Intents)
	}
}

func (s *Server) startSession(k *socket, intents int) {
	if i := slices.IndexFunc(s.sessions, func(x *session) bool { return x.socket == nil }); i >= 0 && len(s.sessions) >= maxSessions {
		s.sessions = slices.Delete(s.sessions, i, i+1)
	}
	k.session = &session{id: s.nextID(), intents: intents, socket: k}
	s.sessions = append(s.sessions, k.session)
	k.session.dispatch("READY", fmt.Appendf(nil,
		`{"v":10,"session_id":%q,"resume_gateway_url":%q,"user":%s,"application":{"id":%q,"flags":%d},"guilds":[{"id":%q,"unavailable":true}]}`,
		k.session.id, s.socketURL("/resume"), encode(botUser.wire()), BotID, s.applicationFlags(), GuildID))
	if intents&intentGuilds == 0 {
		return
	}
	guild := wireGuild{ID: GuildID, Name: GuildName, Roles: s.roles}
	for _, c := range s.channels {
		switch c.kind {
		case kindText:
			guild.Channels = append(guild.Channels, s.wireChannel(c))
		case kindThread:
			guild.Threads = append(guild.Threads, s.wireChannel(c))
		}
	}
	k.session.dispatch("GUILD_CREATE", encode(guild))
}

func (s *Server) socketURL(path string) string {
	return "ws" + strings.TrimPrefix(s.url, "http") + path
}

func (s *Server) resume(k *socket, l login, atResumeURL bool) {
	i := slices.IndexFunc(s.sessions, func(x *session) bool { return x.id == l.SessionID })
	if i < 0 || !atResumeURL {
		k.sendOp(opInvalidSession, "false")
		return
	}
	x := s.sessions[i]
	missed := x.seq - l.Seq
	switch {
	case missed < 0:
		s.refuseSocket(k, 4007)
	case missed > len(x.replay), x.socket == nil && s.opts.Now().Sub(x.detached) > sessionLife:
		k.sendOp(opInvalidSession, "false")
	default:
		if x.socket != nil {
			s.closeSocket(x.socket, 4000)
		}
		x.socket, k.session = k, x
		s.stats.Resumes++
		for _, frame := range x.replay[len(x.replay)-missed:] {
			k.send(frame)
		}
		x.dispatch("RESUMED", json.RawMessage("{}"))
	}
}

func (x *session) dispatch(event string, data json.RawMessage) {
	x.seq++
	frame := fmt.Appendf(nil, `{"op":0,"s":%d,"t":%q,"d":%s}`, x.seq, event, data)
	if event != "RESUMED" {
		x.replay = append(x.replay[max(0, len(x.replay)-maxReplay+1):], frame)
	} else {
		// It takes a number, but is never replayed: its place holds an event that clients ignore.
		x.replay = append(x.replay, fmt.Appendf(nil, `{"op":0,"s":%d,"t":"PRESENCES_REPLACE","d":[]}`, x.seq))
	}
	if x.socket != nil {
		x.socket.send(frame)
	}
}

func (s *Server) guildEvent(event string, data json.RawMessage) {
	for _, x := range s.sessions {
		if x.intents&intentGuilds != 0 {
			x.dispatch(event, data)
		}
	}
}

// hears reports whether the session's intents cover the messages of c.
func (x *session) hears(c *channel) bool {
	if c.kind == kindDM {
		return x.intents&intentDirectMessages != 0
	}
	return x.intents&intentGuildMessages != 0
}

func (s *Server) announceDeletion(event string, d wireDeletion) {
	c := s.channels[d.ChannelID]
	if c.kind != kindDM {
		d.GuildID = GuildID
	}
	for _, x := range s.sessions {
		if x.hears(c) {
			x.dispatch(event, encode(d))
		}
	}
}

// announce gives a new message, the bot's own too, to the sessions whose intents cover it.
func (s *Server) announce(c *channel, m *message) {
	encoded := map[bool]json.RawMessage{}
	for _, x := range s.sessions {
		if !x.hears(c) {
			continue
		}
		content := x.intents&intentMessageContent != 0
		if encoded[content] == nil {
			w := s.wireMessage(m, content)
			w.Nonce = m.Nonce
			if c.kind != kindDM {
				w.GuildID, w.Member = GuildID, &wireMember{Roles: m.post.From.member().Roles}
			}
			encoded[content] = encode(w)
		}
		x.dispatch("MESSAGE_CREATE", encoded[content])
	}
}
