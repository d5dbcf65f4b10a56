package source

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/emersion/go-imap/v2"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// isRefusal reports whether the server said no, which leaves the connection usable.
func isRefusal(err error) bool {
	refusal, ok := errors.AsType[*imap.Error](err)
	return ok && refusal.Type != imap.StatusResponseTypeBye
}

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
	what, remedy := "password", "check --user and the password: most providers want an app password, and Microsoft wants --oauth"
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
	return fault.Failed(strings.Join(refusals, ", and "), "check --mailbox against the folder's full name, such as Archive/2026")
}
