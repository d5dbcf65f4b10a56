package remote

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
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

func (c *Client) checkToken() error {
	if c.token == "" || strings.ContainsFunc(c.token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fault.Refused("there is no token for "+c.String()+" in $"+gate.TokenVariable, "put one there; an admin makes it with `token create`")
	}
	return nil
}

func (c *Client) post(ctx context.Context, path string, header http.Header, body *io.SectionReader, read func(io.Reader) error) error {
	if err := c.checkToken(); err != nil {
		return err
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
	request, err := c.newRequest(ctx, http.MethodPost, path, &watched{Reader: io.NewSectionReader(body, 0, body.Size()), dog: watchdog, silence: c.silence})
	if err != nil {
		return 0, err
	}
	request.ContentLength = body.Size()
	if body.Size() > 1<<20 {
		request.Header.Set("Expect", "100-continue") // so that a refusal is heard, and not lost in a broken upload
	}
	maps.Copy(request.Header, header)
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

// newRequest carries the token, and names the Mind.
func (c *Client) newRequest(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.String()+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if request.Header.Set("Authorization", "Bearer "+c.token); c.mind != "" {
		request.Header.Set(gate.MindHeader, c.mind)
	}
	return request, nil
}

// Relay sends one request of the JSON API, and returns the server's own status and JSON, whether it is an answer or a refusal.
func (c *Client) Relay(ctx context.Context, method, path string, body []byte) (status int, answer []byte, err error) {
	if err := c.checkToken(); err != nil {
		return 0, nil, err
	}
	request, err := c.newRequest(ctx, method, path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return 0, nil, c.unreached(err, true)
	}
	defer response.Body.Close()
	if kind := response.Header.Get("Content-Type"); response.StatusCode == http.StatusUnauthorized || kind != gate.ProblemType && !strings.HasPrefix(kind, "application/json") {
		return 0, nil, c.refusal(response)
	}
	if answer, err = io.ReadAll(response.Body); err != nil || !json.Valid(answer) {
		return 0, nil, c.cutOff()
	}
	return response.StatusCode, answer, nil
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

// Run has the server run a command. What is written is untrusted: see Terminal.
func (c *Client) Run(ctx context.Context, command Command, stdout, stderr io.Writer) (Outcome, error) {
	body, err := json.Marshal(command)
	if err != nil {
		return Outcome{}, err
	}
	if len(body) > MostCommand {
		return Outcome{}, fault.TooLarge(fmt.Sprintf("the command and its input come to more than %d MiB", MostCommand>>20), "give `ingest` a file, or send less")
	}
	return c.follow(ctx, "/commands", nil, inMemory(body), stdout, stderr)
}

// Ingest has the server store a batch.
func (c *Client) Ingest(ctx context.Context, batch Batch) (Outcome, error) {
	body, err := json.Marshal(batch)
	if err != nil {
		return Outcome{}, err
	}
	return c.follow(ctx, "/batches", nil, inMemory(body), io.Discard, io.Discard)
}

// Import sends an export, which may be gzipped.
func (c *Client) Import(ctx context.Context, file *io.SectionReader) (Outcome, error) {
	return c.follow(ctx, "/import", http.Header{"Content-Type": {"application/octet-stream"}}, file, io.Discard, io.Discard)
}

// follow passes on a Transcript as it arrives. One that stops short is an error.
func (c *Client) follow(ctx context.Context, path string, header http.Header, body *io.SectionReader, stdout, stderr io.Writer) (outcome Outcome, err error) {
	err = c.post(ctx, "/api/v1"+path, header, body, func(answer io.Reader) error {
		in := json.NewDecoder(answer)
		if err := expect(in, json.Delim('{'), "output", json.Delim('[')); err != nil {
			return c.Foreign("other JSON")
		}
		for in.More() {
			var chunk Chunk
			if in.Decode(&chunk) != nil {
				return c.cutOff()
			}
			if err := errors.Join(pass(stdout, chunk.Stdout), pass(stderr, chunk.Stderr)); err != nil {
				return err
			}
		}
		if expect(in, json.Delim(']'), "outcome") != nil || in.Decode(&outcome) != nil {
			return c.cutOff()
		}
		return nil
	})
	return outcome, err
}

func pass(w io.Writer, data []byte) (err error) {
	if len(data) > 0 {
		_, err = w.Write(data)
	}
	return err
}

func expect(in *json.Decoder, tokens ...json.Token) error {
	for _, want := range tokens {
		if got, err := in.Token(); err != nil || got != want {
			return io.ErrUnexpectedEOF
		}
	}
	return nil
}

const (
	longestProblem = 400
	checkAddress   = "check the address in --state or $MINDFUL_HARNESS_STATE"
	mayHaveLanded  = "if this was a change, look whether it was made before you repeat it"
)

func (c *Client) unreached(err error, sent bool) error {
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.Failed(fmt.Sprintf("the certificate of %s cannot be trusted (%v)", c, bad.Err), "nothing was sent; "+checkAddress+", or name your own authority's file in $SSL_CERT_FILE")
	}
	if _, garbled := errors.AsType[tls.RecordHeaderError](err); garbled || errors.Is(err, http.ErrSchemeMismatch) {
		return fault.Failed(c.String()+" does not speak https", checkAddress)
	}
	if sent {
		return c.cutOff()
	}
	why := "no answer"
	if name, ok := errors.AsType[*net.DNSError](err); ok {
		why = name.Err
	} else if call, ok := errors.AsType[*os.SyscallError](err); ok {
		why = call.Err.Error()
	}
	return fault.Failed(fmt.Sprintf("the server at %s is down or cannot be reached (%s)", c, why), "nothing was sent, so try again when it is back")
}

func (c *Client) cutOff() error {
	return fault.Failed("the server at "+c.String()+" stopped answering", mayHaveLanded)
}

// Foreign is the error for an answer that no server of ours gives.
func (c *Client) Foreign(what string) error {
	return fault.Failed(fmt.Sprintf("%s does not answer as a Mindful Harness server (%s)", c, what), checkAddress)
}

func (c *Client) refusal(response *http.Response) error {
	var p gate.Problem
	status := response.StatusCode
	ours := response.Header.Get("Content-Type") == gate.ProblemType && json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&p) == nil && p.Cause != ""
	cause, remedy := display.Short(p.Cause, longestProblem), display.Short(p.Remedy, longestProblem)
	switch {
	case ours && status == http.StatusUnauthorized:
		return fault.Refused(c.String()+" does not take the token in $"+gate.TokenVariable+", which is wrong or revoked", "ask an admin for a new one")
	case ours && status == http.StatusNotFound:
		return fault.Failed(c.String()+" takes no commands at that address", checkAddress+", and that the server is as new as this program")
	case ours && status == http.StatusBadRequest:
		return fault.Invalid(cause, remedy)
	case ours:
		return fault.Failed(cause, remedy)
	case status == http.StatusBadRequest && strings.HasSuffix(response.Request.URL.Path, "/mcp"):
		return fault.Refused(c.String()+" does not offer this call to the token", "a reader's token has only the tools that read; `doctor` gives the role")
	case status == http.StatusRequestEntityTooLarge:
		return fault.TooLarge("the request is too large for "+c.String(), "send less, or have the limit of its proxy raised")
	case status == http.StatusTooManyRequests:
		return fault.Failed(c.String()+" is getting too many requests", "try again later")
	case status == http.StatusBadGateway || status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout:
		return fault.Failed(fmt.Sprintf("the server at %s is down (HTTP %d)", c, status), mayHaveLanded)
	case status/100 == 3:
		return fault.Failed(fmt.Sprintf("%s redirects to %s, and the token follows no redirect", c, display.Short(response.Header.Get("Location"), 100)), checkAddress)
	}
	return c.Foreign(fmt.Sprint("HTTP ", status))
}
