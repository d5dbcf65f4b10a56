package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// An imapSession is one connection. Each exchange on it goes through conn.await.
type imapSession struct {
	*imapReader
	server   *url.URL
	password string
	client   *imapclient.Client
	conn     *patientConn
	release  func() bool
}

// logIn opens a session that lasts until it is closed or ctx ends. told may be nil.
func (r *imapReader) logIn(ctx context.Context, told *imapclient.UnilateralDataHandler) (s *imapSession, err error) {
	s = &imapSession{imapReader: r}
	if s.server, err = parseIMAP(r.Location); err != nil {
		return nil, err
	}
	trust, err := fetchTLS(r.CAFile)
	if err != nil {
		return nil, err
	}
	if s.password, err = r.Password.Fetch(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	trust.ServerName = s.server.Hostname()
	options := &imapclient.Options{UnilateralDataHandler: told, TLSConfig: trust}
	if err = s.connect(ctx, options); err == nil {
		err = s.conn.await(s.authenticate)
	}
	if err != nil {
		s.close()
		return nil, s.explain(ctx, err)
	}
	return s, nil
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
