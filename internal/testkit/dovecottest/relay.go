//go:build unix

package dovecottest

import (
	"io"
	"math"
	"net"
	"sync/atomic"
)

// A Relay is a network, between a client and the server's TLS port, that can fail.
type Relay struct {
	Address string
	left    atomic.Int64
	silent  atomic.Bool
}

// Relay starts one that works.
func (s *Server) Relay() *Relay {
	listener := s.listen()
	s.t.Cleanup(func() { _ = listener.Close() })
	r := &Relay{Address: listener.Addr().String()}
	r.Mend()
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.carry(client, s.TLS)
		}
	}()
	return r
}

// DropAfter closes connections once the server has sent so many more bytes.
func (r *Relay) DropAfter(bytes int64) { r.failAfter(bytes, false) }

// StallAfter lets through only so many more of the server's bytes, and closes nothing.
func (r *Relay) StallAfter(bytes int64) { r.failAfter(bytes, true) }

// Mend ends the failure.
func (r *Relay) Mend() { r.failAfter(math.MaxInt64, false) }

func (r *Relay) failAfter(bytes int64, silent bool) {
	r.silent.Store(silent)
	r.left.Store(bytes)
}

func (r *Relay) carry(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	for buffer := make([]byte, 4096); ; {
		n, err := server.Read(buffer)
		left := r.left.Add(-int64(n))
		_, _ = client.Write(buffer[:max(0, int64(n)+min(left, 0))])
		if err != nil || left < 0 && !r.silent.Load() {
			return
		}
	}
}
