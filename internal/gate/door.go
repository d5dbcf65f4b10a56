package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

// DefaultAddress is where the daemon listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:7463"

const (
	headerTimeout  = 10 * time.Second
	requestTimeout = time.Minute // a stream lifts it with http.ResponseController
	idleTimeout    = 2 * time.Minute
	closingTimeout = 3 * time.Second
	mostHeader     = 32 << 10
)

// A Door is a bound address.
type Door struct {
	Links LinkKey

	listener *net.TCPListener
	name     string // the host as it was given
}

// Listen binds HOST:PORT. Port 0 takes any free one.
func Listen(address string) (*Door, error) {
	host, port, _ := net.SplitHostPort(address) // a failure leaves no port
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, fault.Invalid(fmt.Sprintf("%q is not an address to listen on", address), "write it like "+DefaultAddress)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fault.Failed(err.Error(), "choose another address with --listen")
	}
	return &Door{LinkKey(rand.Text()), listener.(*net.TCPListener), host}, nil
}

func (d *Door) address() *net.TCPAddr { return d.listener.Addr().(*net.TCPAddr) }

// Loopback reports whether only this machine can reach the door.
func (d *Door) Loopback() bool { return d.address().IP.IsLoopback() }

// URL returns the address at which this machine reaches the door.
func (d *Door) URL() string {
	address := *d.address()
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}

// Close frees the address.
func (d *Door) Close() { _ = d.listener.Close() } // Serve may have closed it

// Serve answers with handler, behind the gate, until ctx ends. That ends each request's context too.
func (d *Door) Serve(ctx context.Context, token Token, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           guard(d.name, token, d.Links, handler),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: mostHeader, DisableGeneralOptionsHandler: true,
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(d.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closingTimeout)
	defer cancel()
	if err := server.Shutdown(closing); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}
