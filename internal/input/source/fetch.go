package source

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

const (
	fetchAgent    = "mindful-harness (feed, calendar and page reader)"
	fetchPatience = time.Minute // for one request, with its redirects and body
	mostRedirects = 10
	mostFetched   = 64 << 20
)

// A fetcher makes the requests of one read.
type fetcher struct {
	Spec
	around   Surroundings
	patience time.Duration
	password string // once it has been needed
	outside  bool   // a public server has answered, so no private one may be asked
}

func newFetcher(s Spec, around Surroundings) fetcher {
	return fetcher{Spec: s, around: around, patience: fetchPatience}
}

type fetchRequest struct {
	method, address, body string
	header                http.Header
}

type webAnswer struct {
	from      *url.URL // nil for a file
	header    http.Header
	body      []byte // unpacked
	unchanged bool
	moved     string // where the address has gone for good, if it may be stored
}

func (f *fetcher) logsIn() bool { return f.Password != (credential.Ref{}) }

// do follows redirects itself, since http.Client would turn a PROPFIND into a GET,
// hand a password to a subdomain, and put the whole address in Referer and in errors.
func (f *fetcher) do(ctx context.Context, r fetchRequest) (webAnswer, error) {
	home, err := webAddress(f.Location)
	if err != nil {
		return webAnswer{}, err
	}
	at, err := webAddress(r.address)
	if err != nil {
		return webAnswer{}, err
	}
	if r.method != http.MethodGet && sameService(at, home) { // the server that has the password has named this one
		home = at
	}
	if f.logsIn() && f.password == "" {
		if !keepsSecrets(home) {
			return webAnswer{}, errPlainPassword
		}
		if f.password, err = f.Password.Fetch(ctx); err != nil {
			return webAnswer{}, err
		}
	}
	ctx, stop := context.WithTimeout(ctx, f.patience)
	defer stop()
	moved, lasting := "", true
	for range mostRedirects + 1 {
		trusted := sameServer(at, home)
		got, status, err := f.ask(ctx, r, at, trusted)
		if err != nil {
			return webAnswer{}, unreached(ctx, at, err)
		}
		if !slices.Contains([]int{301, 302, 303, 307, 308}, status) {
			got.moved, got.unchanged = moved, status == http.StatusNotModified && r.conditional()
			if got.unchanged || status/100 == 2 {
				return got, nil
			}
			return webAnswer{}, f.refusal(got, status, trusted, lasting)
		}
		next, err := redirected(at, got.header.Get("Location"))
		if err != nil {
			return webAnswer{}, err
		}
		// A stored move to another server would take the password there at the next read.
		lasting = lasting && (status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect) &&
			(at.Scheme == "http" || next.Scheme == "https") && (!f.logsIn() || sameServer(next, home))
		if at, moved = next, ""; lasting {
			moved, r = at.String(), r.unconditional() // a 304 would not show that the feed is there
		}
	}
	return webAnswer{}, fault.Failed(Shown(r.address)+" redirects more than 10 times", "check the address in a browser")
}

func (r fetchRequest) conditional() bool {
	return r.header.Get("If-None-Match") != "" || r.header.Get("If-Modified-Since") != ""
}

func (r fetchRequest) unconditional() fetchRequest {
	r.header = r.header.Clone()
	r.header.Del("If-None-Match")
	r.header.Del("If-Modified-Since")
	return r
}

func redirected(from *url.URL, location string) (*url.URL, error) {
	next, err := from.Parse(location)
	if err != nil || location == "" || next.Scheme != "http" && next.Scheme != "https" || next.Hostname() == "" {
		return nil, fault.Failed(Shown(from.String())+" redirects to something that is not an http or https address", "check the address in a browser")
	}
	next.User, next.Fragment = nil, ""
	return next, nil
}

// ask makes one request, and reads the body only of a success.
func (f *fetcher) ask(ctx context.Context, r fetchRequest, at *url.URL, trusted bool) (got webAnswer, status int, err error) {
	request, err := http.NewRequestWithContext(ctx, r.method, at.String(), strings.NewReader(r.body))
	if err != nil {
		return got, 0, errors.New("the address cannot be requested")
	}
	maps.Copy(request.Header, r.header)
	request.Header.Set("User-Agent", agentFor(at))
	switch {
	case !trusted || !f.logsIn():
	case f.OAuth:
		request.Header.Set("Authorization", "Bearer "+f.password)
	default:
		request.SetBasicAuth(f.User, f.password)
	}
	response, err := f.send(request)
	if err != nil {
		return got, 0, err
	}
	defer response.Body.Close()
	if got = (webAnswer{from: at, header: response.Header}); response.StatusCode/100 == 2 {
		got.body, err = fetchedBody(Shown(at.String()), response.Body, response.ContentLength)
	}
	return got, response.StatusCode, err
}

// agentFor also names a browser to Microsoft, whose published calendars answer 500 to anything else.
func agentFor(at *url.URL) string {
	if text.Among(at.Hostname(), "outlook.office365.com outlook.office.com outlook.live.com") {
		return "Mozilla/5.0 (X11; Linux x86_64; rv:142.0) Gecko/20100101 Firefox/142.0 mindful-harness"
	}
	return fetchAgent
}

func fetchedBody(name string, body io.Reader, claimed int64) ([]byte, error) {
	tooLarge := fault.TooLarge(name+" is larger than the limit of 64 MiB", "check that it is the right one")
	if claimed > mostFetched {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(body, mostFetched+1))
	if err != nil {
		return nil, err
	}
	if len(data) > mostFetched {
		return nil, tooLarge
	}
	if data, err = format.Unpack(name, bytes.NewReader(data)); fault.CodeOf(err) == fault.CodeTooLarge {
		return nil, tooLarge
	}
	return data, err
}

// A fetchCursor is what the last good read of a feed or calendar found.
type fetchCursor struct {
	// Place is each item's Location. It outlasts a move, since only its own place can change an item back.
	Place        string          `json:"place"`
	ETag         []byte          `json:"etag,omitempty"` // which need not be UTF-8
	LastModified string          `json:"last_modified,omitempty"`
	Sum          string          `json:"sum,omitempty"`
	Masthead     format.Masthead `json:"masthead,omitzero"`
	DAV          davCursor       `json:"dav,omitzero"`
}

func (f *fetcher) resume(cursor json.RawMessage) (c fetchCursor) {
	if json.Unmarshal(cursor, &c) != nil {
		c = fetchCursor{} // reading it all again repeats nothing
	}
	c.Place = cmp.Or(c.Place, Shown(f.Location))
	return c
}

func (c fetchCursor) encoded() json.RawMessage {
	data, _ := json.Marshal(c) // none of its fields can fail
	return data
}

// advance moves the cursor past a fetch, and reports whether the body is a new one.
func (c *fetchCursor) advance(got webAnswer) bool {
	if got.unchanged {
		return false
	}
	was := c.Sum
	c.ETag, c.LastModified, c.Sum = []byte(got.header.Get("ETag")), got.header.Get("Last-Modified"), bodySum(got.body)
	return c.Sum != was
}

func bodySum(data []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(data)) }

// get reads the source's location, unless its server says that it is as the cursor left it.
func (f *fetcher) get(ctx context.Context, c fetchCursor, accept string) (webAnswer, error) {
	if !isAddress(f.Location) {
		body, err := readPlainFile(f.Location)
		return webAnswer{body: body}, err
	}
	header := http.Header{"Accept": {accept + ", */*;q=0.5"}}
	if len(c.ETag) > 0 {
		header.Set("If-None-Match", string(c.ETag))
	}
	if c.LastModified != "" {
		header.Set("If-Modified-Since", c.LastModified)
	}
	return f.do(ctx, fetchRequest{method: http.MethodGet, address: f.Location, header: header})
}

func checkPlainFile(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return pathFault(path, err)
	}
	if !info.Mode().IsRegular() {
		return fault.Invalid(path+" is not a file", "name one file, or add a folder with `source add folder`")
	}
	return nil
}

func readPlainFile(path string) ([]byte, error) {
	if err := checkPlainFile(path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, pathFault(path, err)
	}
	defer file.Close()
	return format.Unpack(path, file)
}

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

const longestRetryAfter = 24 * time.Hour

// A wrongProtocol is a failure that another way of asking the same server may not meet.
type wrongProtocol struct{ error }

func (w wrongProtocol) Unwrap() error { return w.error }

func isWrongProtocol(err error) bool {
	_, is := errors.AsType[wrongProtocol](err)
	return is
}

// refusal explains an HTTP status. A page reached by a passing redirect cannot say that the source is gone.
func (f *fetcher) refusal(got webAnswer, status int, trusted, lasting bool) error {
	cause := strings.TrimSpace(fmt.Sprintf("%s answered HTTP %d %s", Shown(got.from.String()), status, http.StatusText(status)))
	switch {
	case status == http.StatusGone && lasting:
		return Delay{error: fault.Failed(cause+", so it is no longer read", "remove the source, or add its new address"), Gone: true}
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		if wait := retryAfter(got.header, f.around.Now()); wait > 0 {
			return Delay{error: fault.Failed(cause, "it will be tried again in "+wait.String()+", as it asked"), For: wait}
		}
		return fault.Failed(cause, "it will be tried again later")
	case status == http.StatusUnauthorized && !f.logsIn():
		return fault.Failed(cause, "add the source again with --user and a password")
	case status == http.StatusUnauthorized && !trusted:
		return fault.Failed(cause+", and a password does not follow a redirect to another server", "if you trust that address, add it as the source")
	case status == http.StatusUnauthorized:
		return fault.Failed(cause+": the user or password was refused", "check both, and whether the service wants an app password or a fresh token")
	case status == http.StatusForbidden:
		return wrongProtocol{fault.Failed(cause, "check the address, and that this user and password may read it")}
	case status >= http.StatusInternalServerError:
		return wrongProtocol{fault.Failed(cause, "it will be tried again later")}
	}
	return wrongProtocol{fault.Failed(cause, "check the address")}
}

// retryAfter measures a date by the server's own clock if it gives one.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(min(seconds, uint64(longestRetryAfter/time.Second))) * time.Second
	}
	then, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if theirs, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirs
	}
	return max(0, min(then.Sub(now).Round(time.Second), longestRetryAfter))
}

// unreached explains a request that got no whole answer.
func unreached(ctx context.Context, at *url.URL, err error) error {
	if explained, ok := errors.AsType[*fault.Error](err); ok {
		return explained
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if network, ok := errors.AsType[net.Error](err); ctx.Err() != nil || ok && network.Timeout() {
		return fault.Failed(at.Host+" timed out", "check the connection, or try again later")
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.Failed("the certificate of "+at.Host+" is not trusted ("+display.Short(certificate.Err.Error(), 120)+")", "if the server is your own, give its certificate with --ca-file")
	}
	if whole, ok := errors.AsType[*url.Error](err); ok {
		err = whole.Err // without the address
	}
	return fault.Failed(at.Host+" cannot be read ("+display.Short(err.Error(), 120)+")", "check the address, the connection and that the server is up")
}
