//go:build slow && unix

package e2e

import (
	"database/sql"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

func TestOnlyTheOperatorIsToldWhereTheModelIs(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})) // which is no provider
	t.Cleanup(other.Close)
	host := other.Listener.Addr().String()
	operator := newUser(t).with("MINDFUL_HARNESS_PROVIDER=openai", "MINDFUL_HARNESS_BASE_URL="+other.URL)
	s := operator.served("--no-work")
	ana, ben := operator.afar(s, "ana", "admin"), operator.afar(s, "ben", "member")
	ben.run(believe("quarry")...)
	for _, args := range [][]string{
		{"ingest", "--with-llm", "--content", quarryNews}, {"distill"}, {"challenge", "quarry"}, {"investigate", "Who buys it?"},
		{"believe", "pit", "the pit is safe", "--suggest"}, {"hands"}, {"jobs"},
	} {
		p := ben.start(args...)
		_ = p.Wait() // some of them fail with the model
		if said := p.stdout.String() + p.stderr.String(); strings.Contains(said, host) || !strings.Contains(said, "the provider is unreachable; try again later") {
			t.Errorf("%q said %s", args, said)
		}
	}
	ana.run("config", "model.base_url").shows("(the operator's)")
	for _, command := range []string{"jobs", "hands", "config"} {
		operator.run(command).shows(host)
	}
	s.stopsAt(syscall.SIGTERM)
}

func TestAFailingDatabaseIsNotNamedToAHolder(t *testing.T) {
	s := newSite(t, pgtest.Database)
	ours := s.ours()
	db, err := sql.Open("pgx", s.state)
	must(t, err)
	defer db.Close()
	address, err := url.Parse(s.state)
	must(t, err)
	options := address.Query()
	options.Set("lock_timeout", "50ms")
	address.RawQuery = options.Encode()
	s.state = address.String()
	defer s.serve("--no-work")()
	rival, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	defer func() { must(t, rival.Rollback()) }()
	_, err = rival.Exec("SELECT 1 FROM mindful_harness.minds FOR UPDATE")
	must(t, err)

	const note, told = `{"text":"The roof leaks."}`, "the server's database is locked by another process; try again later"
	s.api(t, ours.tokens[app.Admin], "POST /items", note).is(t, 500, told)
	s.api(t, ours.tokens[app.Admin], "POST /commands", commandLine("retire", "fee")).is(t, 500, told)
	s.api(t, httpToken, "POST /items", note).is(t, 500, address.Path)
}
