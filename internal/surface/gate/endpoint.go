package gate

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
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

// A Endpoint is a bound address.
type Endpoint struct {
	Links LinkKey

	listener *net.TCPListener
	options  Options
	tls      *tls.Config // nil for plain HTTP
}

// Listen binds HOST:PORT. Port 0 takes any free one.
func Listen(address string, o Options) (*Endpoint, error) {
	host, port, _ := net.SplitHostPort(address) // a failure leaves no port
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, fault.Invalid(fmt.Sprintf("%q is not an address to listen on", address), "write it like "+DefaultAddress)
	}
	o, err := o.settled()
	if err != nil {
		return nil, err
	}
	config, err := o.loadTLS()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fault.Failed(err.Error(), "choose another address with --listen")
	}
	o.Hosts = append(o.Hosts, host)
	return &Endpoint{LinkKey(rand.Text()), listener.(*net.TCPListener), o, config}, nil
}

func (d *Endpoint) address() *net.TCPAddr { return d.listener.Addr().(*net.TCPAddr) }

// Exposed reports whether other machines can reach the endpoint, with nothing encrypted.
func (d *Endpoint) Exposed() bool { return d.tls == nil && !d.address().IP.IsLoopback() }

// URL returns the address at which this machine reaches the endpoint.
func (d *Endpoint) URL() string {
	address := *d.address()
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if d.tls == nil {
		return "http://" + address.String()
	}
	for _, name := range d.options.Hosts { // a client accepts only a name that the certificate has
		if d.tls.Certificates[0].Leaf.VerifyHostname(name) == nil {
			return "https://" + net.JoinHostPort(name, strconv.Itoa(address.Port))
		}
	}
	return "https://" + address.String()
}

// Close frees the address.
func (d *Endpoint) Close() { _ = d.listener.Close() } // Serve may have closed it

// Serve answers with handler, behind the gate, until ctx ends. That ends each request's context too.
func (d *Endpoint) Serve(ctx context.Context, token Token, served *app.App, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           newGuard(d.options, keys{token, served}, d.Links, handler, log),
		TLSConfig:         d.tls,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: mostHeader, DisableGeneralOptionsHandler: true,
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() {
		if d.tls == nil {
			failed <- server.Serve(d.listener)
		} else {
			failed <- server.ServeTLS(d.listener, "", "")
		}
	}()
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
