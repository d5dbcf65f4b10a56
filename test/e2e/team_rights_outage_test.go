//go:build slow && unix

package e2e

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

// A relay passes connections on to a database until it is cut.
type relay struct {
	sync.Mutex
	cut  bool
	open []net.Conn
}

func (r *relay) serve(listener net.Listener, to string) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		far, err := net.Dial("tcp", to)
		if err != nil {
			return
		}
		go func() { _, _ = io.Copy(near, far); _ = near.Close() }()
		go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
		r.Lock()
		if r.open = append(r.open, near); r.cut {
			_ = near.Close()
		}
		r.Unlock()
	}
}

func (r *relay) set(cut bool) {
	r.Lock()
	defer r.Unlock()
	for r.cut = cut; cut && len(r.open) > 0; r.open = r.open[1:] {
		_ = r.open[0].Close()
	}
}

func TestADatabaseThatIsDownIsNotAWrongToken(t *testing.T) {
	s := newSite(t, pgtest.Database)
	token := s.ours().tokens[app.Member]
	address, err := url.Parse(s.state)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	var line relay
	go line.serve(listener, address.Host)
	address.Host = listener.Addr().String()
	s.state = address.String()
	defer s.serve()()
	s.api(t, token, "GET /status", "").is(t, 200, "")
	line.set(true)
	s.api(t, token, "GET /status", "").is(t, 503, "database does not answer")
	s.page(t, token, "GET /", "").is(t, 503, "database does not answer")
	s.page(t, "", "POST /login", "token="+token).is(t, 503, "database does not answer")
	s.server.answers("/healthz", "", 503)
	line.set(false)
	s.api(t, token, "GET /status", "").is(t, 200, "")
}
