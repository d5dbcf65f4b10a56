package source

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
)

const answerPatience = 20 * time.Second // to connect, and then for the headers

var errInward = fault.Refused("a public server redirected to a loopback or private address, which is never followed", "if you trust that address, add it as the source")

// send refuses to be led from a public server, or by a PublicOnly source, to a private one.
// Each request has a connection of its own, so every address is checked as it is dialled and none lies idle.
func (f *fetcher) send(request *http.Request) (*http.Response, error) {
	private, guard := netaddr.PrivateHost(request.URL.Hostname()), f.guard()
	if private && guard.refusal != nil {
		return nil, guard.refusal
	}
	transport, err := f.transport(request, guard)
	if err != nil {
		return nil, err
	}
	response, err := transport.RoundTrip(request)
	f.outside = f.outside || err == nil && !private && (guard.public.Load() || !guard.private.Load())
	return response, err
}

func (f *fetcher) guard() *dialGuard {
	switch {
	case f.PublicOnly:
		return &dialGuard{refusal: errNotPublic}
	case f.outside:
		return &dialGuard{refusal: errInward}
	}
	return &dialGuard{}
}

func (f *fetcher) transport(request *http.Request, guard *dialGuard) (http.RoundTripper, error) {
	if f.around.Transport != nil {
		return f.around.Transport, nil
	}
	config, err := fetchTLS(f.CAFile)
	if err != nil {
		return nil, err
	}
	proxy, err := f.proxy(request)
	if err != nil {
		return nil, fault.Failed("the proxy's address cannot be read", "check HTTPS_PROXY and HTTP_PROXY")
	}
	dialer := net.Dialer{Timeout: answerPatience}
	if proxy == nil {
		dialer.Control = guard.check
	}
	return &http.Transport{
		Proxy: http.ProxyURL(proxy), DialContext: dialer.DialContext, TLSClientConfig: config, ForceAttemptHTTP2: true, DisableKeepAlives: true,
		TLSHandshakeTimeout: answerPatience, ResponseHeaderTimeout: answerPatience, MaxResponseHeaderBytes: 1 << 20,
	}, nil
}

// proxy gives a PublicOnly source none, since a proxy would resolve the name out of the guard's sight.
func (f *fetcher) proxy(request *http.Request) (*url.URL, error) {
	if f.PublicOnly {
		return nil, nil
	}
	return http.ProxyFromEnvironment(request)
}

// A dialGuard sees the addresses that a name resolved to, just before each is dialled.
type dialGuard struct {
	refusal         error // of a private address, or nil to allow one
	public, private atomic.Bool
}

func (g *dialGuard) check(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	switch {
	case err != nil:
		return err
	case !netaddr.Private(to.Addr()):
		g.public.Store(true)
	case g.refusal != nil:
		return g.refusal
	default:
		g.private.Store(true)
	}
	return nil
}

func fetchTLS(caFile string) (*tls.Config, error) {
	if caFile == "" {
		return &tls.Config{}, nil
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return nil, pathFault(caFile, err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fault.Invalid(caFile+" holds no certificate", "give --ca-file a PEM file")
	}
	return &tls.Config{RootCAs: roots}, nil
}
