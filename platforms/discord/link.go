package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"github.com/hermesgateway/hermes-gateway/internal/wakeup"
	"github.com/hermesgateway/hermes-gateway/platforms/internal/wire"
)

const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11

	maxFrame = 32 << 20 // a large server arrives in one frame
)

var (
	errReconnect      = errors.New("asked by Discord to reconnect")
	errInvalidSession = errors.New("the session was ended by Discord")
	errNoAck          = errors.New("no answer to a heartbeat")
)

// A link is one socket to the gateway: its frames and its heartbeat.
type link struct {
	conn    *wire.Socket
	timeout time.Duration

	seq     atomic.Int64 // the last one received
	unacked atomic.Bool
	failure atomic.Pointer[error]
}

func (a *Adapter) dial(ctx context.Context, address string) (*link, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("read gateway address: %w", err)
	}
	u.RawQuery = "v=" + discordgo.APIVersion + "&encoding=json"
	dialer := wire.Dialer{Proxy: a.api.wire.Proxy, Timeout: a.stepTimeout}
	conn, _, err := dialer.Dial(ctx, u.String(), http.Header{"User-Agent": {userAgent}}) //nolint:bodyclose // Dial closes it.
	if err != nil {
		return nil, fmt.Errorf("dial %s: %w", u.Host, err)
	}
	conn.SetReadLimit(maxFrame)
	// Echoing a close code of 1000 or 1001 would end a session that can be resumed.
	conn.SetCloseHandler(func(int, string) error { return nil })
	return &link{conn: conn, timeout: a.stepTimeout}, nil
}

// fail closes the socket so that the session can be resumed. The first cause is what next returns.
func (l *link) fail(cause error) {
	l.failure.CompareAndSwap(nil, &cause)
	_ = l.conn.Close()
}

// signOff ends the session, so that the bot shows as offline at once.
func (l *link) signOff() {
	_ = l.conn.WriteControl(websocket.CloseMessage,
		websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""), time.Now().Add(time.Second))
	l.fail(net.ErrClosed)
}

func write[T any](l *link, op int, data T) error {
	frame, err := json.Marshal(struct {
		Op   int `json:"op"`
		Data T   `json:"d"`
	}{op, data})
	if err != nil {
		return err
	}
	return l.conn.Write(websocket.TextMessage, frame)
}

// expect gives the next step its deadline. settle lifts it: from then on the heartbeat watches.
func (l *link) expect() { _ = l.conn.SetReadDeadline(time.Now().Add(l.timeout)) }
func (l *link) settle() { _ = l.conn.SetReadDeadline(time.Time{}) }

// next returns the next Hello or dispatch, and deals with the other frames.
func (l *link) next() (*discordgo.Event, error) {
	for {
		e := new(discordgo.Event)
		if err := l.conn.ReadJSON(e); err != nil {
			if cause := l.failure.Load(); cause != nil {
				return nil, *cause
			}
			return nil, err
		}
		switch e.Operation {
		case opDispatch:
			l.seq.Store(e.Sequence)
			return e, nil
		case opHello:
			return e, nil
		case opHeartbeatAck:
			l.unacked.Store(false)
		case opHeartbeat:
			l.beat()
		case opReconnect:
			return nil, errReconnect
		case opInvalidSession:
			if resumable := string(e.RawData) == "true"; resumable {
				return nil, errReconnect
			}
			return nil, errInvalidSession
		}
	}
}

// hello waits for the first frame and returns the heartbeat's interval.
func (l *link) hello() (time.Duration, error) {
	l.expect()
	e, err := l.next()
	if err != nil {
		return 0, fmt.Errorf("wait for Hello: %w", err)
	}
	var hello struct {
		Millis float64 `json:"heartbeat_interval"`
	}
	if e.Operation != opHello || json.Unmarshal(e.RawData, &hello) != nil || hello.Millis < 1 {
		return 0, fmt.Errorf("wait for Hello: got op %d without a heartbeat interval", e.Operation)
	}
	return seconds(hello.Millis / 1000), nil
}

// heartbeat fails the link when a beat is still unanswered at the next.
func (l *link) heartbeat(ctx context.Context, interval time.Duration) {
	for wait := rand.N(interval); wakeup.Sleep(ctx, wait) == nil; wait = interval { //nolint:gosec // jitter
		if l.unacked.Swap(true) {
			l.fail(errNoAck)
			return
		}
		l.beat()
	}
}

// beat ignores a failed write: the reader may still have a close code to find,
// and otherwise the missing ack ends the link.
func (l *link) beat() {
	var last *int64
	if seq := l.seq.Load(); seq > 0 {
		last = &seq
	}
	_ = write(l, opHeartbeat, last)
}
