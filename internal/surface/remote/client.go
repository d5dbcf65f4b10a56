package remote

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

const (
	connectTimeout = 5 * time.Second
	longestSilence = 6 * Heartbeat
	mostWaits      = 5
	longestWait    = time.Minute
)

// A Client speaks to one server, for one token.
type Client struct {
	base        *url.URL
	token, mind string
	http        *http.Client
	silence     time.Duration
	after       func(time.Duration) <-chan time.Time
}

// Address checks a server's address, and returns it in its plain form.
func Address(given string) (*url.URL, error) {
	const form = "write it like https://minds.example.org"
	u, err := url.Parse(given)
	switch { // none of these repeats the address, which may hold a secret
	case err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return nil, fault.Invalid("the server's address cannot be read", form)
	case u.User != nil || u.RawQuery != "" || u.Fragment != "" || secret.Mask(u.Path) != u.Path:
		return nil, fault.Invalid("a server's address takes no name, password, token, ? or #", form+", and put the token in $"+gate.TokenVariable)
	case u.Scheme == "http" && !netaddr.Loopback(u.Hostname()):
		return nil, fault.Invalid("plain http would send the token unprotected to "+u.Host, "use https://, or a tunnel to localhost")
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimRight(u.Path, "/")}, nil
}

// New returns a client, without connecting. mind may be empty, for the token's own.
func New(address, token, mind string) (*Client, error) {
	base, err := Address(address)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: connectTimeout, ExpectContinueTimeout: time.Second,
		DisableKeepAlives: true, // a write that fails on an idle connection could not be told from one that landed
	}
	if base.Scheme == "https" {
		transport.Proxy = http.ProxyFromEnvironment
	}
	return &Client{base: base, token: strings.TrimSpace(token), mind: mind, silence: longestSilence, after: time.After, http: &http.Client{
		Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// String returns the server's address.
func (c *Client) String() string { return c.base.String() }

// Post sends a body, and has read take the answer. It repeats only what the
// server turned away with a 429, and so never anything that may have been done.
func (c *Client) Post(ctx context.Context, path string, header http.Header, body []byte, read func(io.Reader) error) error {
	return c.post(ctx, path, header, inMemory(body), read)
}

func inMemory(body []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body)))
}

func (c *Client) post(ctx context.Context, path string, header http.Header, body *io.SectionReader, read func(io.Reader) error) error {
	if c.token == "" || strings.ContainsFunc(c.token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fault.Refused("there is no token for "+c.String()+" in $"+gate.TokenVariable, "put one there; an admin makes it with `token create`")
	}
	for waits := 0; ; waits++ {
		wait, err := c.attempt(ctx, path, header, body, read)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if wait == 0 || wait > longestWait || waits == mostWaits {
			return err
		}
		select {
		case <-c.after(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *Client) attempt(ctx context.Context, path string, header http.Header, body *io.SectionReader, read func(io.Reader) error) (wait time.Duration, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(c.silence, cancel)
	defer watchdog.Stop()
	var sent atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.String()+path, &watched{Reader: io.NewSectionReader(body, 0, body.Size()), dog: watchdog, silence: c.silence})
	if err != nil {
		return 0, err
	}
	request.ContentLength = body.Size()
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+c.token)
	if body.Size() > 1<<20 {
		request.Header.Set("Expect", "100-continue") // so that a refusal is heard, and not lost in a broken upload
	}
	if maps.Copy(request.Header, header); c.mind != "" {
		request.Header.Set(gate.MindHeader, c.mind)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return 0, c.unreached(err, sent.Load())
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusTooManyRequests {
		seconds, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 16) // without one, a second
		wait = time.Duration(max(seconds, 1)) * time.Second
	}
	if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return wait, c.refusal(response)
	}
	answer := &watched{Reader: response.Body, dog: watchdog, silence: c.silence}
	if err = read(answer); err != nil && answer.broken {
		return 0, c.cutOff()
	}
	return 0, err
}

// watched puts off a watchdog for as long as bytes move.
type watched struct {
	io.Reader
	dog     *time.Timer
	silence time.Duration
	broken  bool
}

func (w *watched) Read(p []byte) (int, error) {
	w.dog.Reset(w.silence)
	n, err := w.Reader.Read(p)
	if w.broken = err != nil && err != io.EOF; err == nil && w.pauses() {
		w.dog.Stop() // a pager that waits for its reader is not the server's silence
	}
	return n, err
}

func (w *watched) pauses() bool {
	_, upload := w.Reader.(*io.SectionReader)
	return !upload
}
