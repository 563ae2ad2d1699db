// Package proxysim is a proxy on loopback that speaks HTTP and SOCKS5 on one
// port, reaches only loopback, and keeps what its clients sent through it.
package proxysim

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
)

const socksVersion = 5

// A Server is a running proxy.
type Server struct {
	listener net.Listener
	stop     context.CancelFunc
	wg       sync.WaitGroup

	mu      sync.Mutex
	carried bytes.Buffer
}

// Start listens on a free port, behind TLS unless secure is nil.
func Start(secure *tls.Config) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{listener: listener, stop: stop}
	s.wg.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			s.wg.Go(func() { s.serve(ctx, client) })
		}
	})
	return s, nil
}

// Addr is the proxy's host and port.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// Carried returns all that clients have sent through the proxy.
func (s *Server) Carried() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.carried.String()
}

// Close cuts every connection.
func (s *Server) Close() {
	s.stop()
	_ = s.listener.Close()
	s.wg.Wait()
}

type recorder Server

func (r *recorder) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.carried.Write(p)
}

func (s *Server) serve(ctx context.Context, client net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	target, payload, err := greet(client)
	if err != nil || !target.Addr().IsLoopback() {
		return
	}
	server, err := net.Dial("tcp", target.String())
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	s.wg.Go(func() {
		defer cancel()
		_, _ = io.Copy(client, server)
	})
	_, _ = io.Copy(server, io.TeeReader(payload, (*recorder)(s)))
}

// greet answers a client's request, and returns where its payload is to go.
func greet(client net.Conn) (target netip.AddrPort, payload io.Reader, err error) {
	var received bytes.Buffer
	in := bufio.NewReader(io.TeeReader(client, &received))
	if first, _ := in.Peek(1); bytes.Equal(first, []byte{socksVersion}) {
		target, err = greetSOCKS(in, client)
		return target, client, err
	}
	req, err := http.ReadRequest(in)
	if err != nil {
		return target, nil, err
	}
	target, err = netip.ParseAddrPort(req.Host)
	if req.Method != http.MethodConnect {
		return target, io.MultiReader(&received, client), err
	}
	_, refused := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	return target, client, errors.Join(err, refused)
}

// greetSOCKS takes a client with no password that asks for an IPv4 address.
func greetSOCKS(in *bufio.Reader, out io.Writer) (netip.AddrPort, error) {
	var hello struct{ Version, Methods byte }
	if err := binary.Read(in, binary.BigEndian, &hello); err != nil {
		return netip.AddrPort{}, err
	}
	_, _ = in.Discard(int(hello.Methods))
	_, _ = out.Write([]byte{socksVersion, 0})
	var request struct {
		Version, Command, Reserved, Kind byte
		Address                          [4]byte
		Port                             uint16
	}
	if err := binary.Read(in, binary.BigEndian, &request); err != nil {
		return netip.AddrPort{}, err
	}
	_, err := out.Write([]byte{socksVersion, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	return netip.AddrPortFrom(netip.AddrFrom4(request.Address), request.Port), err
}
