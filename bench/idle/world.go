package main

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"html"
	"iter"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

const (
	stories  = 10 // in each feed
	messages = 100

	mailUser         = "reader"
	mailPassword     = "invented"
	passwordVariable = "MAIL_PASSWORD"
)

// A world is the servers that the daemon reads. What they hold is invented.
type world struct {
	opml, mailbox, certificate string

	web    *httptest.Server
	mail   *imapserver.Server
	polls  atomic.Int64
	polled [feeds]atomic.Int64
}

func newWorld(dir string) (*world, error) {
	w := &world{opml: filepath.Join(dir, "feeds.opml"), certificate: filepath.Join(dir, "ca.pem")}
	next, stop := iter.Pull(corpus.Messages(1))
	defer stop()
	invent := func() corpus.Message { m, _ := next(); return m }
	return w, cmp.Or(w.serveFeeds(invent), w.serveMail(invent))
}

func (w *world) close() {
	w.web.Close()
	_ = w.mail.Close() // the program is ending
}

// rounds counts the polls of the feed that has had fewest.
func (w *world) rounds() int64 {
	fewest := w.polled[0].Load()
	for i := range w.polled {
		fewest = min(fewest, w.polled[i].Load())
	}
	return fewest
}

func (w *world) serveFeeds(invent func() corpus.Message) error {
	mux := http.NewServeMux()
	w.web = httptest.NewServer(mux)
	list := []byte(`<opml version="2.0"><body>`)
	for i := range feeds {
		list = fmt.Appendf(list, `<outline type="rss" text="feed-%d" xmlUrl="%s/%[1]d"/>`, i, w.web.URL)
		body := fmt.Appendf(nil, `<rss version="2.0"><channel><title>Feed %d</title>`, i)
		for range stories {
			m := invent()
			body = fmt.Appendf(body, "<item><guid>%s</guid><title>%s</title><description>%s</description></item>",
				html.EscapeString(m.ID), html.EscapeString(m.Subject), html.EscapeString(m.Text))
		}
		body = append(body, "</channel></rss>"...)
		mux.HandleFunc(fmt.Sprint("/", i), func(out http.ResponseWriter, r *http.Request) {
			w.polls.Add(1)
			if w.polled[i].Add(1); i%10 != 0 {
				if out.Header().Set("ETag", `"1"`); r.Header.Get("If-None-Match") == `"1"` {
					out.WriteHeader(http.StatusNotModified)
					return
				}
			}
			_, _ = out.Write(body) // the daemon may be stopping
		})
	}
	return os.WriteFile(w.opml, append(list, "</body></opml>"...), 0o600)
}

func (w *world) serveMail(invent func() corpus.Message) error {
	lender := httptest.NewTLSServer(nil) // for its loopback certificate
	defer lender.Close()
	user, accounts := imapmemserver.NewUser(mailUser, mailPassword), imapmemserver.New()
	accounts.AddUser(user)
	err := user.Create("INBOX", nil)
	for range messages {
		_, raw, _ := bytes.Cut(corpus.Mbox(invent()), []byte("\n"))
		_, failure := user.Append("INBOX", bytes.NewReader(bytes.ReplaceAll(raw, []byte("\n"), []byte("\r\n"))), new(imap.AppendOptions))
		err = cmp.Or(err, failure)
	}
	if err != nil {
		return err
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: lender.TLS.Certificates})
	if err != nil {
		return err
	}
	w.mailbox = "imaps://" + listener.Addr().String()
	w.mail = imapserver.New(&imapserver.Options{
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return accounts.NewSession(), nil, nil
		},
	})
	go func() { _ = w.mail.Serve(listener) }() // a failure shows as a source that is down
	return os.WriteFile(w.certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600)
}
