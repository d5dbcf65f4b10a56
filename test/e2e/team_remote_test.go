//go:build slow && unix

package e2e

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// afar returns somebody on another machine, with a new token for the operator's Mind.
func (u user) afar(s served, name, role string) user {
	token := printed[struct{ Token string }](u.run("token", "create", name, "--role", role)).Token
	return user{t: u.t, dir: u.t.TempDir(), state: s.URL, env: []string{"MINDFUL_HARNESS_TOKEN=" + token}}
}

// inWords is start without --json.
func (u user) inWords(stdin string, args ...string) *process {
	p := u.command(args...)
	p.Args, p.Stdin = slices.Delete(p.Args, 3, 4), strings.NewReader(stdin)
	must(u.t, p.Start())
	return p
}

func (p *process) shows(phrases ...string) {
	p.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(p.stdout.String(), phrase) {
			p.t.Errorf("%q printed %q, want %q", p.Args[1:], &p.stdout, phrase)
		}
	}
}

const launchCalendar = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT\r\nUID:launch\r\nSUMMARY:Quarry launch\r\nSEQUENCE:%d\r\n" +
	"DTSTART:202701%dT090000\r\nDURATION:PT1H\r\nRRULE:FREQ=WEEKLY;COUNT=3\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"

func TestACommandDoesTheSameThroughAServer(t *testing.T) {
	const here, there = "MINDFUL_HARNESS_NOW=2026-12-21T23:30:00-08:00", "MINDFUL_HARNESS_NOW=2026-12-22T07:30:00Z" // one moment
	local := newUser(t).with(here)
	operator := withToken(user{t: t, dir: t.TempDir()}).with(there)
	operator.state = filepath.Join(operator.dir, "mind.db")
	s := operator.served()
	far := withToken(user{t: t, dir: local.dir, state: s.URL}).with(here)

	local.write("inbox.mbox", mbox(mail(1100)...)) // more than one batch
	local.write("first.ics", fmt.Appendf(nil, launchCalendar, 0, 11))
	local.write("moved.ics", fmt.Appendf(nil, launchCalendar, 1, 12))
	local.write("notes.md", []byte("# Notes\n\nThe Paybridge fee goes up to 2.9% in May. The key is sk-ant-api03-"+strings.Repeat("Ab1", 30)+"."))
	local.write("broken.jsonl", []byte("{\"text\":\"whole\"}\n{\"text\":"))
	local.write("feeds.opml", []byte(`<opml><body><outline xmlUrl="https://a.invalid/feed"/><outline xmlUrl="https://b.invalid/feed"/></body></opml>`))
	for _, step := range []struct {
		status int
		line   string // words, parted by |
	}{
		{2, "believe|fee|The fee stays"}, {2, "believe"}, {2, "list|nonsense"}, {1, "why|nothing"},
		{0, "believe|fee|The Paybridge fee stays at 1.9%|--alt|it rises|--alt=--it falls|--if-number|fee > 2.5%|--review-by|tomorrow"},
		{0, "decide|launch|Launch in January|--over|March|--over|never|--next|book it|--if-event|Quarry launch|--rests-on|fee"},
		{0, "ask|--key|why|--|-Why so quiet?"}, {0, "ingest|first.ics"}, {0, "ingest|moved.ics"},
		{1, "ingest|notes.md|inbox.mbox|broken.jsonl|missing.txt"}, {0, "ingest|inbox.mbox|--json"}, {0, "items|--limit|5"},
		{0, "ingest|--from-stdin|--source|call"}, {0, "ingest|--content|Nothing new from Paybridge."},
		{0, "brief"}, {0, "brief|--format|html"}, {0, "alerts"}, {0, "review"}, {0, "why|fee"}, {0, "recall|Paybridge fee|--json"},
		{0, "judge|fee|2|--challenges"}, {0, "snooze|fee|--for|1d"}, {0, "undo"}, {0, "keep|launch|--because|a day is nothing"},
		{0, "believe|fee|--confidence|95%"}, {0, "alarms"}, {0, "drift"}, {0, "vitals"}, {0, "categories"}, {0, "adage"},
		{0, "list|--as-of|yesterday"}, {0, "list"}, {0, "challenge|fee|--no-model"}, {0, "act|send it"}, {0, "answer|why|Mondays"},
		{0, "config|review.belief_days|21"}, {0, "agents|allow|call"}, {0, "jobs"}, {0, "sync"}, {0, "forget|4"},
		{0, "show|--output|pages/mind.html|--title|Ours"}, {0, "show|--json"}, {0, "export|--format|markdown"},
		{2, "export|never.jsonl|--format|yaml"}, {0, "export|all.jsonl.gz"}, {1, "import|notes.md"},
		{2, "reset"}, {0, "reset|--yes"}, {0, "import|all.jsonl.gz"}, {0, "list"}, {0, "why|fee"},
	} {
		args := strings.Split(step.line, "|")
		want := local.inWords("The fee is now 3.1%.", args...).exits(step.status)
		page, _ := os.ReadFile(filepath.Join(local.dir, "pages", "mind.html"))
		got := far.inWords("The fee is now 3.1%.", args...).exits(step.status)
		if got.stdout.String() != want.stdout.String() || got.stderr.String() != want.stderr.String() {
			t.Errorf("%q printed\n%.1500s%s\nand without a server\n%.1500s%s", args, &got.stdout, &got.stderr, &want.stdout, &want.stderr)
		}
		if again, _ := os.ReadFile(filepath.Join(local.dir, "pages", "mind.html")); !bytes.Equal(page, again) {
			t.Errorf("%q wrote another page", args)
		}
	}
	if got, want := far.inWords("", "export").exits(0), operator.inWords("", "export").exits(0); got.stdout.String() != want.stdout.String() {
		t.Error("the export is not the one that the operator gets")
	}
	far.inWords("", "source", "add", "feed", "feeds.opml", "--every", "2h").exits(0).shows("Added 2 feeds.")
	for _, name := range []string{"http:", "never.jsonl", ".mindful-harness"} {
		if _, err := os.Lstat(filepath.Join(local.dir, name)); err == nil {
			t.Errorf("%s was made", name)
		}
	}
	s.stopsAt(syscall.SIGTERM)
}

func TestTheServersModelReadsWhatIsSent(t *testing.T) {
	operator, script := withJobs(t, 0, readQuarryNews)
	s := operator.served()
	ana := operator.afar(s, "ana", "member")
	ana.inWords("", "ingest", "--with-llm", ana.write("news.txt", []byte(quarryNews))).exits(0).shows("Read 1 new item.")
	s.stopsAt(syscall.SIGTERM)
	if calls := callsBy(script, llm.Distiller); calls != 1 {
		t.Errorf("the item was sent to the model %d times", calls)
	}
}

func TestEachRefusalThroughAServerIsOnePlainLine(t *testing.T) {
	operator := newUser(t)
	s := operator.served()
	ana, reader := operator.afar(s, "ana", "member"), operator.afar(s, "rui", "reader")
	ana.run(believe("quarry")...)
	ana.run("doctor").shows("you are ana, with the role member in the Mind default", "only the working mode")
	reader.run("why", "quarry").shows(`"name": "ana"`)
	reader.run("status").shows(s.URL)
	reader.start("keep", "quarry").exits(1).says("needs the role member", "has the role reader")
	reader.start("ingest", reader.write("a.txt", []byte("words"))).exits(1).says("needs the role member")
	ana.start("export", "all.jsonl").exits(1).says("needs the role admin")
	ana.start("status", "--mind", "other").exits(1).says("other")
	ana.start("backup").exits(2).says("the server's own files")
	ana.start("serve").exits(2).says("does not run through a server")
	ana.start(append(believe("k"), "--if-lacks", "go.mod:go")...).exits(2).says("--if-lacks", "this machine's files")
	ana.inWords(strings.Repeat("long ", 4<<20), "ingest", "--from-stdin").exits(1).says("16 MiB")
	ana.with("MINDFUL_HARNESS_TOKEN=").start("status").exits(1).says("no token", "MINDFUL_HARNESS_TOKEN")
	operator.run("token", "revoke", "rui")
	reader.start("status").exits(1).says("wrong or revoked")

	s.stopsAt(syscall.SIGTERM)
	for _, args := range [][]string{{"brief"}, believe("k"), {"export", "all.jsonl"}, {"show"}, {"ingest", filepath.Join(reader.dir, "a.txt")}} {
		ana.start(args...).exits(1).says("the server at "+s.URL+" is down", "nothing was sent")
	}
	ana.start("doctor").exits(1).shows("is down")
	if files, _ := os.ReadDir(ana.dir); len(files) > 0 {
		t.Errorf("it left %v", files)
	}
	ana.run("vibe", "mode", "build")
	if line := ana.inWords("", "statusline", "--mind", "default").exits(0); !strings.HasPrefix(line.stdout.String(), "build") || line.stderr.Len() > 0 {
		t.Errorf("the status line is %q, and it said %q", &line.stdout, &line.stderr)
	}
	ana.run("setup", "claude-code", "--dry-run").shows("MINDFUL_HARNESS_TOKEN", "only the working mode")
	ana.run("setup", "cursor", "--mind", "sales").shows("MINDFUL_HARNESS_TOKEN")
	if written := string(ana.read(filepath.Join(ana.dir, ".cursor", "mcp.json"))); !strings.Contains(written, `"`+s.URL+`"`) ||
		!strings.Contains(written, `"sales"`) || strings.Contains(written, "mht_") {
		t.Errorf("setup wrote %s", written)
	}
}

func TestHTTPSBehindAProxyWithAPrefix(t *testing.T) {
	operator := newUser(t)
	s := operator.served()
	target, err := url.Parse(s.URL)
	must(t, err)
	proxy := httptest.NewUnstartedServer(http.StripPrefix("/team", httputil.NewSingleHostReverseProxy(target)))
	proxy.Config.ErrorLog = log.New(io.Discard, "", 0)
	proxy.StartTLS()
	defer proxy.Close()
	ana := operator.afar(s, "ana", "member")
	ana.state = proxy.URL + "/team/"
	ana.start("status").exits(1).says("certificate", "cannot be trusted")
	ana = ana.with("SSL_CERT_FILE=" + ana.write("ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})))
	ana.run(believe("quarry")...)
	operator.has(1, "beliefs")
	s.stopsAt(syscall.SIGTERM)
}

func TestABrokenDownloadLeavesTheOldFile(t *testing.T) {
	u := withToken(newUser(t))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"output":[{"stdout":"aGFsZgo="}`)
	}))
	defer server.Close()
	u.state = server.URL
	const old = `{"mindful_harness_export":1}`
	path := u.write("all.jsonl", []byte(old))
	u.start("export", path).exits(1).says("stopped answering")
	if files, _ := os.ReadDir(u.dir); len(files) != 1 || string(u.read(path)) != old {
		t.Errorf("it left %v, with %q", files, u.read(path))
	}
}
