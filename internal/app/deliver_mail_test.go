package app

import (
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/system/notify"
)

// A mailDrop is an SMTP session that wants a login and keeps what it is sent.
type mailDrop chan string

func (mailDrop) Reset()                               {}
func (mailDrop) Logout() error                        { return nil }
func (mailDrop) Mail(string, *smtp.MailOptions) error { return nil }
func (mailDrop) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (mailDrop) AuthMechanisms() []string             { return []string{sasl.Plain} }

func (mailDrop) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, password string) error {
		if password != "open sesame" {
			return errors.New("no such password as " + password)
		}
		return nil
	}), nil
}

func (d mailDrop) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	d <- string(raw)
	return err
}

// openMailDrop serves on loopback, and takes a login only over TLS.
func openMailDrop(t *testing.T, scheme string) (mailDrop, notify.Channel) {
	t.Helper()
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	drop := make(mailDrop, 4)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return drop, nil }))
	server.TLSConfig = &tls.Config{Certificates: certified.TLS.Certificates}
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	if scheme == "smtps" {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	t.Setenv("SMTP_PASSWORD", "open sesame")
	return drop, notify.Channel{
		Kind: notify.Mail, Target: "ana@example.org", Server: scheme + "://" + listener.Addr().String(),
		User: "ana", Password: credential.Ref{Env: "SMTP_PASSWORD"}, CAFile: caFile,
	}
}

func TestMailNeedsATrustedServerAndKeepsItsHeaders(t *testing.T) {
	for _, scheme := range []string{"smtp", "smtps"} {
		drop, to := openMailDrop(t, scheme)
		to = must(notify.Settle(to))(t)
		m := notify.Message{Title: "Fee\r\nBcc: eve@example.org", Body: "one\r\n.\r\ntwo", Date: time.Now()}
		if err := to.Send(t.Context(), m); err != nil {
			t.Fatal(err)
		}
		if raw := <-drop; strings.Contains(raw, "\nBcc:") || !strings.Contains(raw, "two") {
			t.Errorf("%s: got %q", scheme, raw)
		}
		t.Setenv("SMTP_PASSWORD", "hunter2")
		if err := to.Send(t.Context(), m); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s with a wrong password: %v", scheme, err)
		}
		to.CAFile = ""
		if err := to.Send(t.Context(), m); err == nil || !strings.Contains(err.Error(), "certificate") {
			t.Errorf("%s with an unknown certificate: %v", scheme, err)
		}
	}
}

// comingBack returns a mail as it was sent, and each of its parts as people pass it on.
func comingBack(t *testing.T, raw string) []string {
	t.Helper()
	reader := must(mail.CreateReader(strings.NewReader(raw)))(t)
	subject := must(reader.Header.Subject())(t)
	text := string(must(io.ReadAll(must(reader.NextPart())(t).Body))(t))
	html := string(must(io.ReadAll(must(reader.NextPart())(t).Body))(t))
	quoted := "> " + strings.ReplaceAll(text, "\n", "\n> ")
	forward := "---------- Forwarded message ---------\nFrom: ana@example.org\nSubject: " + subject + "\n\n"
	all := []string{raw}
	for _, m := range [][3]string{
		{subject, "text/plain", text}, {subject, "text/html", html}, {"Pasted", "text/plain", "See this.\n\n" + text},
		{"Fwd: " + subject, "text/plain", "See this.\n\n" + forward + text},
		{"Fwd: " + subject, "text/plain", "Begin forwarded message:\n\n" + quoted},
		{"Fwd: " + subject, "text/html", "<p>See this.</p><pre>" + forward + "</pre>" + html},
		{"Fwd: " + subject, "text/html", "<p>Begin forwarded message:</p><blockquote>" + html + "</blockquote>"},
		{"Re: " + subject, "text/plain", "Thanks.\n\nOn Monday, Ana wrote:\n" + quoted},
		{"Re: " + subject, "text/html", "<p>Thanks.</p><blockquote>" + html + "</blockquote>"},
		{"Fwd: " + subject, "multipart/mixed; boundary=b", "--b\n\nSee this.\n--b\nContent-Type: message/rfc822\n\n" + raw + "\n--b--\n"},
	} {
		all = append(all, fmt.Sprintf("From: bo@example.org\nSubject: %s\nMime-Version: 1.0\nContent-Type: %s\n\n%s", m[0], m[1], m[2]))
	}
	return all
}

func TestOurOwnMailIsNotEvidence(t *testing.T) {
	r := openChatRoom(t, takesBrief)
	drop, to := openMailDrop(t, "smtp")
	must(r.AddChannel(t.Context(), "", "", to))(t)
	r.watch("acme")
	r.trip("acme", "Leeds")
	r.later(24 * time.Hour)
	if round := must(r.Deliver(t.Context()))(t); len(drop) != 2 {
		t.Fatalf("%d mails came of %+v", len(drop), round)
	}
	calm := brief.Brief{Date: r.clock, Watching: 1, Passages: []brief.Point{{Value: "No acme outage", Evidence: &mind.Evidence{Quote: "An acme outage came."}}}}
	if err := must(notify.Settle(to))(t).Send(t.Context(), messageOf(calm, "daily brief")); err != nil {
		t.Fatal(err)
	}
	trips := func(raw string) bool {
		a, path := openMind(t), filepath.Join(t.TempDir(), "back.eml")
		believe(t, a, "supply", "Supply holds", mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"acme", "daily brief"}}})
		if err := os.WriteFile(path, []byte(raw), 0o600); err != nil {
			t.Fatal(err)
		}
		must(a.Ingest(t.Context(), Ingestion{Paths: []string{path}}))(t)
		return len(must(a.Alerts(t.Context()))(t)) > 0
	}
	for range 3 {
		for _, raw := range comingBack(t, <-drop) {
			if trips(raw) {
				t.Errorf("this was taken for evidence:\n%.900s", raw)
			}
		}
	}
	if !trips("From: bo@example.org\nSubject: Hello\n\nAcme is down.\n\nMon 7 Dec: nothing needs you\n" + item.Signoff) {
		t.Error("what a person wrote above our text was lost")
	}
}
