package phonesim

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"strings"
	"sync"
)

const (
	adbdVersion = 0x01000001
	maxPayload  = 256 << 10
)

// ServeADBD serves the phone as a Wi-Fi device, for a real adb server's
// `adb connect`. While it is Unauthorized it asks for a key and accepts none.
func ServeADBD(p *Phone) (*Server, error) {
	return serve(func(ctx context.Context, conn net.Conn) {
		if p.linkState() != Unauthorized {
			var cancel context.CancelFunc
			ctx, cancel = p.whileLinked(ctx)
			defer cancel()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
		}
		(&transport{p: p, conn: conn, streams: map[uint32]*stream{}}).serve(ctx)
	})
}

type packet struct {
	command    string
	arg0, arg1 uint32
	data       []byte
}

// A transport is one adb server's connection, which carries many streams.
type transport struct {
	p       *Phone
	conn    net.Conn
	sending sync.Mutex
	streams map[uint32]*stream // by our id; only serve touches it
	lastID  uint32
	limit   int
}

func (t *transport) serve(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for {
		pk, ok := t.receive()
		if !ok {
			return
		}
		switch s := t.streams[pk.arg1]; {
		case t.p.linkState() == Unauthorized:
			const token, publicKey = 1, 3
			if pk.command == "CNXN" || pk.command == "AUTH" && pk.arg0 != publicKey {
				t.send(packet{"AUTH", token, 0, make([]byte, 20)})
			}
		case pk.command == "CNXN":
			t.limit = int(min(pk.arg1, maxPayload))
			t.send(packet{"CNXN", adbdVersion, maxPayload, []byte("device::ro.product.name=sim;ro.product.model=" + model + ";ro.product.device=sim;features=shell_v2,cmd")})
		case pk.command == "OPEN":
			t.open(ctx, &wg, pk)
		case s == nil:
		case pk.command == "OKAY":
			offer(s.acked, struct{}{})
		case pk.command == "WRTE":
			offer(s.incoming, pk.data)
		case pk.command == "CLSE":
			s.end()
			delete(t.streams, s.id)
		}
	}
}

// offer drops what a peer sends without waiting for its turn.
func offer[T any](c chan T, v T) {
	select {
	case c <- v:
	default:
	}
}

func (t *transport) open(ctx context.Context, wg *sync.WaitGroup, pk packet) {
	service, ok := parseService(strings.TrimSuffix(string(pk.data), "\x00"))
	if !ok || t.limit == 0 {
		t.send(packet{command: "CLSE", arg1: pk.arg0})
		return
	}
	t.lastID++
	s := &stream{t: t, id: t.lastID, peer: pk.arg0, limit: t.limit, acked: make(chan struct{}, 1), incoming: make(chan []byte, 1)}
	ctx, s.end = context.WithCancel(ctx)
	s.ended = ctx.Done()
	t.streams[s.id] = s
	t.send(packet{"OKAY", s.id, s.peer, nil})
	wg.Go(func() { t.p.run(ctx, service, s) })
}

func (t *transport) receive() (pk packet, ok bool) {
	var head [24]byte
	if _, err := io.ReadFull(t.conn, head[:]); err != nil {
		return pk, false
	}
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(head[4*i:]) }
	if word(5) != ^word(0) || word(3) > 1<<20 {
		return pk, false
	}
	pk = packet{string(head[:4]), word(1), word(2), make([]byte, word(3))}
	_, err := io.ReadFull(t.conn, pk.data)
	return pk, err == nil
}

func (t *transport) send(pk packet) {
	var sum uint32
	for _, b := range pk.data {
		sum += uint32(b)
	}
	out := []byte(pk.command)
	for _, word := range []uint32{pk.arg0, pk.arg1, uint32(len(pk.data)), sum, ^binary.LittleEndian.Uint32(out)} {
		out = binary.LittleEndian.AppendUint32(out, word)
	}
	t.sending.Lock()
	defer t.sending.Unlock()
	_, _ = t.conn.Write(append(out, pk.data...)) // a dead connection ends serve
}

// A stream is one service's bytes. Each write waits for the peer's OKAY.
type stream struct {
	t        *transport
	id, peer uint32
	limit    int
	acked    chan struct{}
	incoming chan []byte
	unread   []byte
	ended    <-chan struct{}
	end      context.CancelFunc
	closing  sync.Once
}

func (s *stream) Read(b []byte) (int, error) {
	if len(s.unread) == 0 {
		select {
		case s.unread = <-s.incoming:
			s.t.send(packet{"OKAY", s.id, s.peer, nil})
		case <-s.ended:
			return 0, io.EOF
		}
	}
	n := copy(b, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *stream) Write(b []byte) (int, error) {
	for sent := 0; sent < len(b); sent += s.limit {
		s.t.send(packet{"WRTE", s.id, s.peer, b[sent:min(sent+s.limit, len(b))]})
		select {
		case <-s.acked:
		case <-s.ended:
			return sent, io.ErrClosedPipe
		}
	}
	return len(b), nil
}

func (s *stream) Close() error {
	s.closing.Do(func() { s.t.send(packet{"CLSE", s.id, s.peer, nil}) })
	s.end()
	return nil
}
