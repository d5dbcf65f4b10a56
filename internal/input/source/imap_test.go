//go:build unix

package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/testkit/dovecottest"
)

type imapTrial struct {
	*imapReader
	t        *testing.T
	cursor   json.RawMessage
	items    []item.Item
	warnings []error
}

func newIMAPTrial(t *testing.T, s Spec, password string) *imapTrial {
	s.Kind, s.User, s.Password = IMAP, dovecottest.User, credential.Ref{Command: "echo '" + password + "'"}
	s, err := Settle(s)
	if err != nil {
		t.Fatal(err)
	}
	return &imapTrial{t: t, imapReader: openIMAP(s, Surroundings{Now: time.Now}).(*imapReader)}
}

func onDovecot(t *testing.T, d *dovecottest.Server, s Spec) *imapTrial {
	s.Location, s.CAFile = cmp.Or(s.Location, d.TLS), d.CAFile
	return newIMAPTrial(t, s, d.Password)
}

func (r *imapTrial) read() error {
	r.items, r.warnings = nil, nil
	return r.Read(r.t.Context(), r.cursor, func(step Step) bool {
		if step.Part != nil {
			result := step.Part.Parse()
			r.items, r.warnings = append(r.items, result.Items...), append(r.warnings, result.Warnings...)
			if result.Err != nil {
				r.t.Error(result.Err)
			}
		}
		if step.Cursor != nil {
			r.cursor = step.Cursor
		}
		return true
	})
}

func (r *imapTrial) gives(titles ...string) {
	r.t.Helper()
	err := r.read()
	var got []string
	for _, it := range r.items {
		got = append(got, it.Title)
	}
	if err != nil || !slices.Equal(got, titles) {
		r.t.Fatalf("read %q, %v; want %q", got, err, titles)
	}
}

func (r *imapTrial) explains(err error, phrase string) {
	r.t.Helper()
	password, _ := r.Password.Fetch(r.t.Context())
	if said := fmt.Sprint(err); !strings.Contains(said, phrase) || !strings.Contains(said, "; ") || strings.Contains(said, password) {
		r.t.Errorf("got %q, want %q with a remedy and no password", said, phrase)
	}
}

func letter(subject, body string) []byte {
	return []byte("From: bo@example.org\r\nDate: Mon, 2 Mar 2026 09:00:00 +0000\r\nSubject: " + subject + "\r\n\r\n" + body + "\r\n")
}

func TestIMAPAddresses(t *testing.T) {
	for typed, want := range map[string]string{
		" Mail.example.org ":                       "imaps://mail.example.org [INBOX]",
		"mail.example.org:143":                     "imap://mail.example.org [INBOX]",
		"IMAPS://a@b.org@mail.example.org:993/":    "imaps://mail.example.org [INBOX]",
		"imap://a%40b.org@[::1]:1143/Old mail/Tax": "imap://[::1]:1143/Old%20mail/Tax [Old mail/Tax]",
		"imaps://a:sesame@mail.example.org":        "holds a password",
		"a:12/sesame#@mail.example.org":            "holds a password",
		"imaps://mail.example.org?pass=sesame":     "not the address",
		"https://mail.example.org":                 "not the address",
		"imaps://other@mail.example.org":           "different accounts",
	} {
		s, err := Settle(Spec{Kind: IMAP, Location: typed, User: "a@b.org", Password: credential.Ref{Env: "P"}})
		got := fmt.Sprint(s.Location, " ", s.Mailboxes)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "sesame") {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}

func TestIMAPLogins(t *testing.T) {
	t.Parallel()
	d, plainOnly := dovecottest.Start(t), dovecottest.Start(t, "ssl = no")
	d.Deliver("INBOX", letter("one", "Hello."))
	for _, s := range []Spec{{}, {OAuth: true}, {Location: "imap://" + d.StartTLS}} {
		onDovecot(t, d, s).gives("one")
	}
	onDovecot(t, plainOnly, Spec{Location: "imap://" + plainOnly.StartTLS}).gives()
	for _, c := range []struct {
		Spec
		want string
	}{
		{Spec{Location: d.TLS, CAFile: d.CAFile}, "refused the password"},
		{Spec{Location: d.TLS, CAFile: d.CAFile, OAuth: true}, "refused the token"},
		{Spec{Location: d.TLS}, "--ca-file"},
		{Spec{Location: "imap://" + d.StartTLS}, "--ca-file"},
		{Spec{Location: strings.Replace(d.TLS, "127.0.0.1", "localhost", 1), CAFile: d.CAFile}, "not trusted"},
		{Spec{Location: d.StartTLS}, "imap:// for STARTTLS"},
	} {
		r := newIMAPTrial(t, c.Spec, "sesame")
		r.explains(r.read(), c.want)
	}
}

func TestIMAPReadsEachMailboxOnce(t *testing.T) {
	t.Parallel()
	d := dovecottest.Start(t)
	odd := []byte("From bo Mon Mar  2 09:00:00 2026\nSubject: odd\n\n%PDF-1.4\n\nFrom cy Mon Mar  2 09:00:00 2026\nSubject: inner\n\nHi.\n")
	d.Deliver("INBOX", odd, letter("huge", strings.Repeat("0123456789abcde\n", 4<<20)), letter("one", "Hello."))
	d.Deliver("Old", odd)
	relay := d.Relay()
	relay.DropAfter(1 << 20) // so the huge one cannot be fetched
	r := onDovecot(t, d, Spec{Location: relay.Address, Mailboxes: []string{"inbox", "Nowhere", "Old"}})
	r.explains(r.read(), `"Nowhere" cannot be read`)
	if len(r.items) != 3 || r.items[1].Title != "odd" || r.items[1].Identity != r.items[2].Identity || r.items[1].Time.IsZero() {
		t.Errorf("read %+v", r.items)
	}
	r.explains(errors.Join(r.warnings...), "INBOX/2.eml: passed over")
	d.Deliver("Nowhere")
	r.gives()
	d.Deliver("Old", letter("two", "Hello."))
	r.gives("two")
	d.ChangeUIDValidity("Old", 1)
	r.gives("two")

	for hour, want := range map[int][]string{8: {"two"}, 10: nil} {
		onDovecot(t, d, Spec{Mailboxes: []string{"Old"}, Since: time.Date(2026, 3, 2, hour, 0, 0, 0, time.UTC)}).gives(want...)
	}
}

func TestIMAPSurvivesAFailureInsideAMessage(t *testing.T) {
	t.Parallel()
	d := dovecottest.Start(t)
	d.Deliver("INBOX", letter("long", strings.Repeat("A line.\r\n", 30_000)+"The end."))
	relay := d.Relay()
	r := onDovecot(t, d, Spec{Location: relay.Address})
	fails := func(want string) {
		if r.explains(r.read(), want); len(r.items) > 0 {
			t.Error("part of a message was given")
		}
	}
	relay.DropAfter(100_000)
	fails("broke off")
	r.patience = time.Second
	for _, bytes := range []int64{0, 100_000} {
		relay.StallAfter(bytes)
		fails("did not answer")
	}
	relay.Mend()
	r.patience = time.Minute
	r.gives("long")
}

func TestIMAPWatch(t *testing.T) {
	t.Parallel()
	d := dovecottest.Start(t)
	d.Deliver("Old")
	relay := d.Relay()
	r := onDovecot(t, d, Spec{Location: relay.Address, Mailboxes: []string{"INBOX", "Nowhere", "Old"}})
	r.renewal, r.patience = 50*time.Millisecond, 3*time.Second
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	next := []func(){
		func() { d.Deliver("INBOX", letter("one", "Hello.")) },
		func() { d.Deliver("Old", letter("two", "Hello.")) },
		func() { relay.StallAfter(0) },
	}
	err := r.Watch(ctx, func() {
		if len(next) > 0 {
			next[0]()
			next = next[1:]
		}
	})
	if r.explains(err, "did not answer"); len(next) > 0 {
		t.Errorf("%d changes were missed", len(next))
	}

	noIdle := dovecottest.Start(t, "imap_capability = IMAP4rev1")
	if err := onDovecot(t, noIdle, Spec{}).Watch(ctx, cancel); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("without IDLE: %v", err)
	}
}
