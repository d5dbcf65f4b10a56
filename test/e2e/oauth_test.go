//go:build slow && unix

package e2e

import (
	"bufio"
	"net/http"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/dovecottest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/oauthtest"
)

// consents runs a command, and opens the address that it prints, as a browser would.
func (u user) consents(args ...string) {
	p := u.command(args...)
	p.Stderr = nil
	said, err := p.StderrPipe()
	must(u.t, err)
	must(u.t, p.Start())
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if p.stderr.WriteString(lines.Text()); strings.HasPrefix(lines.Text(), "http://127.0.0.1:") {
			page, err := http.Get(lines.Text())
			must(u.t, err)
			must(u.t, page.Body.Close())
		}
	}
	p.exits(0)
}

func TestSigningInRefreshingAndRevoking(t *testing.T) {
	u, d := newUser(t), dovecottest.Start(t)
	o, relay, messages := oauthtest.Start(t, d.Password), d.Relay(), shortMail(1002)
	d.Deliver("INBOX", emls(messages[:1000]...)...)
	add := []string{"source", "add", "outlook", dovecottest.User, "--server", relay.Address, "--ca-file", d.CAFile,
		"--client-id", "mine", "--oauth-server", o.URL, "--token-file", "sign-in"}
	u.consents(add...)

	relay.StallAfter(200_000)
	s := u.served()
	u.storesMoreThan(0)
	must(t, s.Process.Kill())
	s.exits(-1)
	if listed := u.run("items", "--limit", "1000").stdout.String(); !strings.Contains(listed, "Load 00999") || strings.Contains(listed, "Load 00000") {
		t.Error("the first sync did not begin with the newest mail")
	}
	relay.Mend()
	d.Deliver("INBOX", emls(messages[1000])...)
	u.run("sync")
	u.holdsOnce(messages[:1001])
	refresh, refreshes := o.Granted()
	if u.keepsSecret(refresh, map[string][]byte{"the log": s.stderr.Bytes()}); refreshes < 2 {
		t.Errorf("the token was refreshed %d times", refreshes)
	}

	o.Revoke()
	d.Deliver("INBOX", emls(messages[1001])...)
	u.start("sync").exits(1).says("revoked", "add the source again")
	u.run("brief").shows("revoked")
	if said := u.run(append(add, "--device-code")...).stderr.String(); !strings.Contains(said, "WXYZ") {
		t.Errorf("no code to type in %q", said)
	}
	u.run("sync").shows(`"added": 1,`, `"known": 0,`)
	u.holdsOnce(messages)
}
