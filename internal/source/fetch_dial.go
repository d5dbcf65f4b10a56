package source

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/fault"
)

const answerPatience = 20 * time.Second // to connect, and then for the headers

var errInward = fault.Refused("a public server redirected to a loopback or private address, which is never followed", "if you trust that address, add it as the source")

// send refuses to be led from a public server to a private one. Each request has a
// connection of its own, so every address is checked as it is dialled and none lies idle.
func (f *fetcher) send(request *http.Request) (*http.Response, error) {
	private := isPrivateHost(request.URL.Hostname())
	if private && f.outside {
		return nil, errInward
	}
	transport, guard := f.around.Transport, &dialGuard{publicOnly: f.outside}
	if transport == nil {
		config, err := fetchTLS(f.CAFile)
		if err != nil {
			return nil, err
		}
		proxy, err := http.ProxyFromEnvironment(request)
		if err != nil {
			return nil, fault.Failed("the proxy's address cannot be read", "check HTTPS_PROXY and HTTP_PROXY")
		}
		dialer := net.Dialer{Timeout: answerPatience}
		if proxy == nil {
			dialer.Control = guard.check
		}
		transport = &http.Transport{
			Proxy: http.ProxyURL(proxy), DialContext: dialer.DialContext, TLSClientConfig: config, ForceAttemptHTTP2: true, DisableKeepAlives: true,
			TLSHandshakeTimeout: answerPatience, ResponseHeaderTimeout: answerPatience, MaxResponseHeaderBytes: 1 << 20,
		}
	}
	response, err := transport.RoundTrip(request)
	f.outside = f.outside || err == nil && !private && (guard.public.Load() || !guard.private.Load())
	return response, err
}

// A dialGuard sees the addresses that a name resolved to, just before each is dialled.
type dialGuard struct {
	publicOnly      bool
	public, private atomic.Bool
}

func (g *dialGuard) check(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	switch {
	case err != nil:
		return err
	case !isPrivateIP(to.Addr()):
		g.public.Store(true)
	case g.publicOnly:
		return errInward
	default:
		g.private.Store(true)
	}
	return nil
}

func isPrivateHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return isPrivateIP(ip)
	}
	return strings.HasSuffix("."+strings.TrimSuffix(strings.ToLower(host), "."), ".localhost")
}

func isPrivateIP(ip netip.Addr) bool {
	ip = ip.Unmap()
	const sharedByCarriersAndVPNs, thisNetwork = "100.64.0.0/10", "0.0.0.0/8"
	return !ip.IsGlobalUnicast() || ip.IsPrivate() ||
		netip.MustParsePrefix(sharedByCarriersAndVPNs).Contains(ip) || netip.MustParsePrefix(thisNetwork).Contains(ip)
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
