package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

const inbox = "INBOX"

var imapPorts = map[string]string{"imaps": "993", "imap": "143"}

type imapReader struct {
	Spec
	around Surroundings
	dial   dialFunc
	// patience is how long a server may be silent when it owes an answer.
	patience time.Duration
	// renewal is how long an IDLE lasts. Ending one shows whether the server is still there.
	renewal time.Duration
}

func openIMAP(s Spec, around Surroundings) Reader {
	const patience = 30 * time.Second
	dialer := net.Dialer{Timeout: patience}
	return &imapReader{Spec: s, around: around, dial: dialer.DialContext, patience: patience, renewal: 4 * time.Minute}
}

func settleIMAP(s Spec) (Spec, error) {
	u, err := parseIMAP(s.Location)
	if err != nil {
		return s, err
	}
	named := u.User.Username()
	switch s.User = cmp.Or(strings.TrimSpace(s.User), named); {
	case s.User == "":
		return s, fault.Invalid("a mail server needs an account to log in as", "add --user, which is usually your mail address")
	case named != "" && named != s.User:
		return s, fault.Invalid("the address and --user name different accounts", "give only one")
	case s.Password == credential.Ref{}:
		return s, fault.Invalid("a mail server needs a password", "add --password-env VARIABLE or --password-command COMMAND")
	}
	if _, err := fetchTLS(s.CAFile); err != nil {
		return s, err
	}
	u.User, u.Path = nil, strings.TrimRight(u.Path, "/")
	s.Mailboxes = mailboxList(append([]string{strings.TrimPrefix(u.Path, "/")}, s.Mailboxes...))
	s.Location, s.Name = u.String(), cmp.Or(s.Name, s.UsualName, u.Hostname())
	return s, nil
}

// parseIMAP never quotes the address in an error, since it may hold a password.
func parseIMAP(location string) (*url.URL, error) {
	scheme, rest, found := strings.Cut(strings.TrimSpace(location), "://")
	if !found {
		scheme, rest = "imaps", scheme
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.Contains(rest[:at], ":") {
		return nil, fault.Invalid("the address holds a password, which would be stored",
			"take it out and use --password-env or --password-command, and clear it from your shell's history")
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || imapPorts[u.Scheme] == "" || u.Hostname() == "" || strings.ContainsAny(rest, "?#") {
		return nil, fault.Invalid("that is not the address of an IMAP server", "write it as imaps://imap.example.org, and name mailboxes with --mailbox")
	}
	if !found && u.Port() == imapPorts["imap"] {
		u.Scheme = "imap"
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), ":"+imapPorts[u.Scheme])
	return u, nil
}

func mailboxList(typed []string) (names []string) {
	for _, name := range typed {
		if strings.EqualFold(name, inbox) {
			name = inbox
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return []string{inbox}
	}
	return names
}

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// An imapSession is one connection. Each exchange on it goes through conn.await.
type imapSession struct {
	*imapReader
	server   *url.URL
	password string
	refused  bool // the password was
	client   *imapclient.Client
	conn     *patientConn
	release  func() bool
	listed   []*imap.ListData // once a role has needed them
}

// logIn opens a session that lasts until it is closed or ctx ends. told may be nil.
func (r *imapReader) logIn(ctx context.Context, told *imapclient.UnilateralDataHandler) (*imapSession, error) {
	s := &imapSession{imapReader: r}
	err := s.open(ctx, told)
	if s.refused && r.Client != (credential.Client{}) { // the token may have been withdrawn before its time
		err = s.open(ctx, told)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *imapSession) open(ctx context.Context, told *imapclient.UnilateralDataHandler) (err error) {
	if s.server, err = parseIMAP(s.Location); err != nil {
		return err
	}
	trust, err := fetchTLS(s.CAFile)
	if err != nil {
		return err
	}
	if s.Client == (credential.Client{}) {
		s.password, err = s.Password.Fetch(ctx)
	} else {
		s.password, err = s.Client.AccessToken(ctx, s.Password, s.password)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	trust.ServerName = s.server.Hostname()
	options := &imapclient.Options{UnilateralDataHandler: told, TLSConfig: trust}
	if err = s.connect(ctx, options); err == nil {
		err = s.conn.await(s.authenticate)
	}
	if err != nil {
		s.close()
	}
	return s.explain(ctx, err)
}

func (s *imapSession) address() string {
	return net.JoinHostPort(s.server.Hostname(), cmp.Or(s.server.Port(), imapPorts[s.server.Scheme]))
}

func (s *imapSession) connect(ctx context.Context, options *imapclient.Options) error {
	if s.server.Scheme == "imaps" {
		return s.greet(ctx, func() (*imapclient.Client, error) {
			secure := tls.Client(s.conn, options.TLSConfig)
			if err := secure.Handshake(); err != nil {
				return nil, err
			}
			return imapclient.New(secure, options), nil
		})
	}
	err := s.greet(ctx, func() (*imapclient.Client, error) { return imapclient.NewStartTLS(s.conn, options) })
	if !isRefusal(err) {
		return err
	}
	s.close()
	errPlain := fault.Refused(s.address()+" does not offer STARTTLS, so the password was not sent", "use imaps://, which is usually on port 993")
	if !s.conn.isLoopback() {
		return errPlain
	}
	return s.greet(ctx, func() (*imapclient.Client, error) {
		if !s.conn.isLoopback() { // the name may have led elsewhere this time
			return nil, errPlain
		}
		return imapclient.New(s.conn, options), nil
	})
}

func (s *imapSession) greet(ctx context.Context, start func() (*imapclient.Client, error)) error {
	conn, err := s.dial(ctx, "tcp", s.address())
	if err != nil {
		return err
	}
	s.conn = &patientConn{Conn: conn, patience: s.patience}
	s.release = context.AfterFunc(ctx, func() { _ = conn.Close() })
	return s.conn.await(func() (err error) {
		if s.client, err = start(); err != nil {
			return err
		}
		return s.client.WaitGreeting()
	})
}

func (s *imapSession) authenticate() (err error) {
	switch {
	case s.client.State() == imap.ConnStateAuthenticated:
	case s.OAuth:
		err = s.client.Authenticate(s.bearer())
	default:
		err = s.client.Login(s.User, s.password).Wait()
	}
	if refusal, ok := errors.AsType[*imap.Error](err); ok {
		s.refused = true
		return s.loginFault(refusal)
	}
	return err
}

// xoauth2 is the whole of a client's side of that SASL mechanism.
type xoauth2 []byte

func (s *imapSession) bearer() xoauth2 {
	return xoauth2("user=" + s.User + "\x01auth=Bearer " + s.password + "\x01\x01")
}

func (x xoauth2) Start() (string, []byte, error) { return "XOAUTH2", x, nil }

// Next acknowledges a failure, after which the server gives its reason.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }

// examine opens a mailbox so that nothing in it can be changed.
func (s *imapSession) examine(mailbox string) (found *imap.SelectData, err error) {
	err = s.conn.await(func() error {
		found, err = s.client.Select(mailbox, &imap.SelectOptions{ReadOnly: true}).Wait()
		return err
	})
	return found, err
}

// logOut spares the server a broken connection. Nothing depends on its answer.
func (s *imapSession) logOut() {
	_ = s.conn.await(func() error { return s.client.Logout().Wait() })
	s.close()
}

func (s *imapSession) close() {
	if s.conn != nil {
		s.release()
		_ = s.conn.Close()
	}
}

// However steadily a server sends, one answer must end within these.
const (
	longestAnswer = 30 * time.Minute
	largestAnswer = 2 * largestMessage
)

var errEndlessAnswer = errors.New("its answer does not end")

// A patientConn fails when a server that owes an answer falls silent. It takes
// the place of the IMAP library's deadlines, under which a first byte may take
// for ever, and a large message on a slow line can never arrive.
type patientConn struct {
	net.Conn
	patience time.Duration

	mu       sync.Mutex
	owedBy   time.Time // zero when no answer is owed
	received int
	failure  error // why we gave up
}

func (c *patientConn) SetReadDeadline(time.Time) error { return nil }

// await runs one exchange with the server.
func (c *patientConn) await(exchange func() error) error {
	if failure := c.owe(time.Now().Add(longestAnswer), time.Now().Add(c.patience)); failure != nil {
		return failure
	}
	err := exchange()
	if failure := c.owe(time.Time{}, time.Time{}); err != nil && failure != nil {
		return failure
	}
	return err
}

func (c *patientConn) owe(end, first time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.owedBy, c.received = end, 0
	_ = c.Conn.SetReadDeadline(first) // if it is closed, the next read says so
	return c.failure
}

func (c *patientConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	switch c.received += n; {
	case errors.Is(err, os.ErrDeadlineExceeded):
		c.failure = err
	case err != nil || c.owedBy.IsZero():
		return n, err
	case c.received > largestAnswer || now.After(c.owedBy):
		c.failure = errEndlessAnswer
	default:
		_ = c.Conn.SetReadDeadline(now.Add(c.patience))
		return n, nil
	}
	_ = c.Close()
	return n, c.failure
}

func (c *patientConn) isLoopback() bool {
	address, ok := c.RemoteAddr().(*net.TCPAddr)
	return ok && address.IP.IsLoopback()
}

// isRefusal reports whether the server said no, which leaves the connection usable.
func isRefusal(err error) bool {
	refusal, ok := errors.AsType[*imap.Error](err)
	return ok && refusal.Type != imap.StatusResponseTypeBye && !isDetached(err)
}

// isDetached reports that Exchange's front end has no mailbox behind it, which another connection may have. It says so
// in those words, or with an `OK [Error="…"]` that is not IMAP, and that the library fails on.
func isDetached(err error) bool {
	return err != nil && (strings.Contains(strings.ToLower(err.Error()), "authenticated but not connected") || strings.Contains(err.Error(), "in resp-text"))
}

// A detached is the failure that follows.
type detached struct{ error }

func (d detached) Unwrap() error { return d.error }

// quote makes the server's words fit to show, even if it repeats what it was sent.
func (s *imapSession) quote(err error) string {
	words := err.Error()
	if refusal, ok := errors.AsType[*imap.Error](err); ok {
		words = refusal.Text
	}
	if s.password != "" {
		escaped := strconv.Quote(s.password)
		for _, form := range []string{base64.StdEncoding.EncodeToString(s.bearer()), escaped[1 : len(escaped)-1], s.password} {
			words = strings.ReplaceAll(words, form, "…")
		}
	}
	return display.Short(display.Line(words), 140)
}

// explain gives a failed connection its cause and remedy.
func (s *imapSession) explain(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	failed := func(what, remedy string) error { return fault.Failed(s.address()+" "+what, remedy) }
	if _, ok := errors.AsType[*fault.Error](err); ok {
		return err
	}
	if isDetached(err) {
		return detached{failed("let "+s.User+" sign in, but did not open the mailbox",
			"turn IMAP on for it (in Outlook's settings, or ask your administrator), and check that you signed in as that address; if both are so, it usually passes")}
	}
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failed("has a certificate that is not trusted ("+s.quote(bad.Err)+")", "check the server's name, or give its authority's certificate with --ca-file")
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return failed("does not start with TLS", "use port 993, or imap:// for STARTTLS")
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return failed("cannot be found", "check the server's name and your network")
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return failed("cannot be reached ("+s.quote(op.Err)+")", "check the address and port, your network, and that the server is running")
	}
	if late, ok := errors.AsType[net.Error](err); ok && late.Timeout() {
		return failed(fmt.Sprint("did not answer for ", s.patience), "check your network, and that the port suits imaps:// or imap://")
	}
	return failed("broke off ("+s.quote(err)+")", "try again, and reading goes on from where it stopped")
}

func (s *imapSession) loginFault(refusal *imap.Error) error {
	what, remedy := "password", "check --user and the password: most providers want an app password, and Microsoft wants `source add outlook`"
	switch {
	case refusal.Code == imap.ResponseCodeUnavailable || refusal.Code == imap.ResponseCodeLimit:
		what, remedy = "login", "try again later"
	case s.OAuth:
		what, remedy = "token", "check --user, and that the token is fresh and allows IMAP"
	}
	return fault.Failed(fmt.Sprintf("%s refused the %s for %s (%s)", s.address(), what, s.User, s.quote(refusal)), remedy)
}

// eachMailbox goes on past a mailbox that the server refuses, and names those at the end.
func (s *imapSession) eachMailbox(ctx context.Context, visit func(name string, found *imap.SelectData) error) error {
	var refused []string
	for _, name := range s.Mailboxes {
		name, err := s.resolve(name)
		if err != nil {
			return s.explain(ctx, err)
		} else if name == "" {
			continue
		}
		found, err := s.examine(name)
		if err == nil {
			err = visit(name, found)
		}
		if isRefusal(err) {
			refused = append(refused, s.refusalOf(name, err))
		} else if err != nil {
			return s.explain(ctx, err)
		}
	}
	return mailboxFault(refused...)
}

func (s *imapSession) refusalOf(mailbox string, err error) string {
	return fmt.Sprintf("the mailbox %q cannot be read (%s)", mailbox, s.quote(err))
}

func mailboxFault(refusals ...string) error {
	if len(refusals) == 0 {
		return nil
	}
	return mailboxRefusal{fault.Failed(strings.Join(refusals, ", and "), "check --mailbox against the folder's full name, such as Archive/2026")}
}

// A mailboxRefusal leaves the connection fit for other mailboxes.
type mailboxRefusal struct{ error }

func (m mailboxRefusal) Unwrap() error { return m.error }
