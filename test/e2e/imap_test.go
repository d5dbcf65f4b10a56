//go:build slow && unix

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
	"github.com/mindful-harness/mindful-harness/internal/testkit/dovecottest"
)

func withDovecot(t *testing.T) (user, *dovecottest.Server) {
	u := newUser(t)
	d := dovecottest.Start(t)
	return u.with("MAIL_PASSWORD=" + d.Password), d
}

// addMailbox sets an interval so long that only IDLE can bring mail to a daemon.
func (u user) addMailbox(d *dovecottest.Server, address string, flags ...string) {
	u.run(append([]string{"source", "add", "imap", address, "--name", "work", "--user", dovecottest.User,
		"--password-env", "MAIL_PASSWORD", "--ca-file", d.CAFile, "--every", "24h"}, flags...)...)
}

func shortMail(n int) (messages []corpus.Message) {
	for i := range n {
		messages = append(messages, corpus.Message{ID: fmt.Sprintf("%05d@quarry.example", i), Author: "bo@quarry.example",
			Subject: fmt.Sprintf("Load %05d", i), Text: fmt.Sprintf("Load %05d has left.", i), Time: time.Date(2026, 3, 2, 9, 0, i, 0, time.UTC)})
	}
	return messages
}

func emls(messages ...corpus.Message) (raw [][]byte) {
	for _, m := range messages {
		_, eml, _ := bytes.Cut(corpus.Mbox(m), []byte("\n"))
		raw = append(raw, eml)
	}
	return raw
}

// storesMoreThan waits on the store itself, which is quick enough to catch a sync under way.
func (u user) storesMoreThan(least int) (stored int) {
	u.t.Helper()
	db := u.database()
	defer db.Close()
	tick := time.Tick(5 * time.Millisecond)
	for end := time.Now().Add(time.Minute); time.Now().Before(end); <-tick {
		if db.QueryRow("SELECT COUNT(*) FROM items").Scan(&stored) == nil && stored > least {
			return stored
		}
	}
	u.t.Fatalf("the Mind never got past %d items", least)
	return 0
}

// keepsSecret looks in what is given, and in each file of the Mind.
func (u user) keepsSecret(password string, places map[string][]byte) {
	u.t.Helper()
	files, _ := filepath.Glob(u.state + "*")
	for _, path := range files {
		places[path], _ = os.ReadFile(path)
	}
	for place, data := range places {
		if bytes.Contains(data, []byte(password)) {
			u.t.Errorf("the password is in %s", place)
		}
	}
}

func TestDeliveredMailReachesAWebhookOnceAndStaysUnread(t *testing.T) {
	u, d := withDovecot(t)
	posts := make(chan string, 100)
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- string(body)
	}))
	t.Cleanup(webhook.Close)
	u.run("notify", "add", "webhook", webhook.URL, "--takes", "alerts")
	u.configure("notify.quiet_hours", "none")
	u.run(append(believe("fee"), "--if-number", "fee > 2.5%")...)
	u.run(append(believe("rent"), "--if-number", "rent > 900")...)
	u.addMailbox(d, d.TLS)
	d.Deliver("INBOX", emls(shortMail(1)...)...)
	s := u.served()
	u.storesMoreThan(0)
	alerts := func(news string) {
		sent := time.Now()
		d.Deliver("INBOX", emls(corpus.Message{ID: fmt.Sprint(sent.UnixNano()), Author: "bo@quarry.example", Subject: "Terms", Text: news, Time: sent})...)
		select {
		case post := <-posts:
			if t.Log("from delivery to webhook:", time.Since(sent)); !strings.Contains(post, news) {
				t.Errorf("posted %s, want %q", post, news)
			}
		case <-time.After(time.Minute):
			t.Fatalf("nothing was posted\n%s", &s.stderr)
		}
	}
	alerts("Our fee is now 3.1%.")
	processes, err := exec.Command("ps", "axww").Output()
	if must(t, err); !bytes.Contains(processes, []byte(u.state)) {
		t.Error("the daemon is not among the processes")
	}
	alerts("The rent is now 950.") // a repeat of the first would come before this
	s.stopsAt(syscall.SIGTERM)
	if u.run("notify", "send"); len(posts) > 0 {
		t.Errorf("posted again: %s", <-posts)
	}
	// Opening a mailbox for writing would have taken \Recent away.
	if flags := fmt.Sprint(d.Flags("INBOX")); flags != `[[\Recent] [\Recent] [\Recent]]` {
		t.Errorf("the flags are %s", flags)
	}
	u.keepsSecret(d.Password, map[string][]byte{"the log": s.stderr.Bytes(), "the process list": processes})
}

func TestEachMessageIsStoredOnceWhateverTheServerDoes(t *testing.T) {
	u, d := withDovecot(t)
	relay, messages := d.Relay(), shortMail(604)
	u.addMailbox(d, relay.Address, "--mailbox", "INBOX", "--mailbox", "Archive")
	d.Deliver("INBOX", emls(messages[:600]...)...)
	d.Deliver("Archive", emls(messages[590:601]...)...)
	relay.DropAfter(120_000)
	u.start("sync").exits(1)
	if stored := u.count("items"); stored == 0 || stored >= 600 {
		t.Fatalf("%d items came before the connection dropped", stored)
	}
	relay.Mend()

	s := u.served()
	u.storesMoreThan(600)
	d.Deliver("Archive", emls(messages[601])...)
	u.storesMoreThan(601)
	d.Restart()
	d.Deliver("INBOX", emls(messages[602])...)
	u.storesMoreThan(602)
	d.ChangeUIDValidity("INBOX", 50) // so that the next message is below the old cursor
	d.Deliver("INBOX", emls(messages[603])...)
	u.storesMoreThan(603)
	s.stopsAt(syscall.SIGTERM)
	u.run("sync")
	u.holdsOnce(messages)
	u.keepsSecret(d.Password, map[string][]byte{"the log": s.stderr.Bytes()})
}

func TestTwentyKillsDuringAFirstSync(t *testing.T) {
	u, d := withDovecot(t)
	relay, messages := d.Relay(), shortMail(10_000)
	raw := emls(messages...)
	d.Deliver("INBOX", raw...)
	u.addMailbox(d, relay.Address)
	stored := 0
	for range 20 {
		// Enough for the list and some 500 messages, so no run can finish, and none gets far without the cursor.
		relay.StallAfter(int64(10_000 + 5*(len(raw)-stored) + 500*(len(raw[0])+130)))
		s := u.served()
		u.storesMoreThan(stored)
		must(t, s.Process.Kill())
		s.exits(-1)
		if stored = u.storesMoreThan(stored); stored == len(raw) {
			t.Fatal("the sync ended before the kills did")
		}
	}
	t.Log("stored at the last kill:", stored)
	relay.Mend()
	u.run("sync")
	u.holdsOnce(messages)
	u.isWhole()
}

func TestABrokenMailboxIsExplainedAndOtherSourcesGoOn(t *testing.T) {
	u, d := withDovecot(t)
	u.addMailbox(d, d.TLS)
	u.run("source", "test", "work")
	messages := shortMail(2)
	must(t, os.Mkdir(filepath.Join(u.dir, "saved"), 0o700))
	u.run("source", "add", "folder", "saved")
	for i, cause := range []string{"refused the password", "cannot be reached"} {
		const wrong = "not-the-sesame"
		u := u.with("MAIL_PASSWORD=" + wrong)
		u.write(fmt.Sprintf("saved/%d.eml", i), emls(messages[i])...)
		test, sync := u.start("source", "test", "work").exits(1), u.start("sync").exits(1)
		if said := test.stdout.String(); !strings.Contains(said, cause) || !strings.Contains(said, "; check") {
			t.Errorf("source test said %s, want %q and a remedy", said, cause)
		}
		u.holdsOnce(messages[:i+1])
		brief := u.run("brief", "--json=false").stdout.String()
		if lines := strings.SplitN(brief, "\n", 7); !strings.Contains(strings.Join(strings.Fields(strings.Join(lines[:len(lines)-1], " ")), " "), cause) {
			t.Errorf("the brief does not open with %q:\n%s", cause, brief)
		}
		u.keepsSecret(wrong, map[string][]byte{"the output": fmt.Append(nil, &test.stdout, &test.stderr, &sync.stdout, &sync.stderr, brief)})
		d.Stop()
	}
}
