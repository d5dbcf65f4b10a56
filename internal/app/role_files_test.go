package app

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

func serverFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNoHolderSetsOrTestsAFileTripwire(t *testing.T) {
	a, ctx, dir := openMind(t), t.Context(), t.TempDir()
	serverFile(t, dir, "plan.txt", "flat")
	onFile := mind.Draft{IfChanged: []string{"plan.txt"}, Dir: &dir}
	admin := withToken(t, a, "ana", Admin)
	believe(t, admin, "fee", "The fee is flat", mind.Draft{})
	ingestLines(t, a, map[string]string{"text": "A surcharge applies."})
	must(a.ForAgent().Propose(ctx, Holding{Kind: mind.Belief, Key: "fee", Draft: onFile}))(t)
	proposed := exported(t, a)
	believe(t, a, "plan", "The plan stands", onFile)
	serverFile(t, dir, "plan.txt", "rising")
	before := exported(t, a)

	for _, d := range []mind.Draft{onFile, {IfLacks: []string{filepath.Join(dir, "plan.txt") + ":flat"}}, {Dir: &dir}} {
		h := Holding{Kind: mind.Belief, Key: "fee", Draft: d}
		refused(admin.Hold(ctx, h))(t, "server's files")
		refused(admin.Propose(ctx, h))(t, "server's files")
		refused(admin.Preview(ctx, h))(t, "server's files")
		refused(admin.Place(ctx, h, dir, nil))(t, "server's files")
		refused(admin.Judge(ctx, Judgement{Key: "fee", Item: "1", Label: mind.Challenged, Quote: "A surcharge applies.", Revision: &d}))(t, "server's files")
	}
	refused(admin.Accept(ctx, "fee", "", nil))(t, "server's files")
	refused(admin.Undo(ctx))(t, "server's files")
	refused(admin.Hold(ctx, Holding{Kind: mind.Belief, Key: "plan", Draft: mind.Draft{IfChanged: []string{}}}))(t, "server's files")
	for _, action := range []mind.Action{mind.Keep, mind.Retire} {
		refused(admin.Respond(ctx, Response{Action: action, Key: "plan"}))(t, "server's files")
	}
	other := withToken(t, must(a.Beside(ctx, "other"))(t), "bo", Admin)
	for _, file := range [][]byte{proposed, before} {
		refused(other.Import(ctx, bytes.NewReader(file)))(t, "server's files")
	}
	must(admin.Outlook(ctx, dir, rhythm.Alerts{All: true}))(t)
	if why := must(admin.Why(ctx, "plan"))(t); why.OpenAlert != nil || !bytes.Equal(exported(t, a), before) {
		t.Errorf("a holder had the file read, or changed the Mind: %+v", why.OpenAlert)
	}
	must(a.Check(ctx, ""))(t)
	if must(admin.Why(ctx, "plan"))(t).OpenAlert == nil {
		t.Error("a holder does not see the trip that the operator's check found")
	}
	must(admin.Respond(ctx, Response{Action: mind.Snooze, Key: "plan", Until: testNow.Add(time.Hour)}))(t)
}

func TestAHoldersSourceReachesNoFileCommandOrPrivateAddress(t *testing.T) {
	a, ctx, dir := openMind(t), t.Context(), t.TempDir()
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was asked", r.URL) }))
	defer site.Close()
	const public = "https://feeds.example/rss" // never read
	admin, list := withToken(t, a, "ana", Admin), serverFile(t, dir, "feeds.opml", `<opml><body><outline xmlUrl="`+public+`"/></body></opml>`)
	specs := []source.Spec{
		{Kind: source.Feed, Location: public, User: "ana", Password: credential.Ref{Command: "true"}},
		{Kind: source.Calendar, Location: public, OAuth: true, Password: credential.Ref{Env: "NO_SUCH_VARIABLE"}},
		{Kind: source.Feed, Location: public, CAFile: list},
	}
	for _, kind := range source.Kinds {
		for _, at := range []string{dir, list, filepath.Join(dir, "absent"), site.URL, strings.Replace(site.URL, "http://127.0.0.1", "webcal://LocalHost", 1)} {
			specs = append(specs, source.Spec{Kind: source.Kind(kind), Location: at})
		}
	}
	for _, spec := range specs {
		refused(admin.AddSource(ctx, spec, 0))(t, "operator")
	}
	if _, err := admin.AddSource(ctx, source.Spec{Kind: source.Feed, Location: "file://" + list}, 0); err == nil {
		t.Error("a file: address is taken")
	}
	must(admin.AddSource(ctx, source.Spec{Kind: source.Feed, Location: public}, 0))(t)
	if stored := must(read(ctx, a, sourceShelf.All))(t); len(stored) != 1 || !stored[0].PublicOnly || stored[0].AddedBy != "ana" {
		t.Errorf("stored %+v", stored)
	}
	must(withToken(t, a, "bo", Member).PauseSource(ctx, "feeds.example", true))(t)
}

func TestTheOperatorsSourcesAndPathsAreKeptFromHolders(t *testing.T) {
	a, ctx, dir := openMind(t), t.Context(), filepath.Join(t.TempDir(), "quarry-notes")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	serverFile(t, dir, "terms.txt", "A surcharge applies.")
	feed, admin := source.Spec{Kind: source.Feed, Location: "https://feeds.example/rss"}, withToken(t, a, "ana", Admin)
	believe(t, admin, "fee", "The fee is flat", mind.Draft{IfMentions: []string{"surcharge"}})
	must(a.AddSource(ctx, feed, 0))(t)
	must(a.AddSource(ctx, source.Spec{Kind: source.Folder, Location: dir, Name: "notes"}, 0))(t)
	must(a.SyncSource(ctx, "notes"))(t)
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	must(a.SyncSource(ctx, "notes"))(t)
	before := everything(t, a)

	refused(admin.AddSource(ctx, feed, time.Minute))(t, "operator")
	refused(admin.PauseSource(ctx, "NOTES", true))(t, "operator")
	refused(admin.TestSource(ctx, "notes"))(t, "operator")
	refused(admin.SyncSource(ctx, "notes"))(t, "operator")
	_, _, err := admin.RemoveSource(ctx, "notes")
	refused(0, err)(t, "operator")
	if _, err := admin.AddSource(ctx, source.Spec{Kind: source.Feed, Location: "https://other.example/rss", Name: "Notes"}, 0); err == nil {
		t.Error("a holder took the name of the operator's source")
	}
	if everything(t, a) != before {
		t.Error("a holder changed the operator's sources")
	}
	for view, tells := range map[*App]bool{a: true, admin: false} {
		for name, shown := range map[string]any{
			"sources": must(view.Sources(ctx))(t), "status": must(view.Status(ctx))(t), "brief": must(view.Brief(ctx, time.Time{}))(t),
			"items": must(view.Items(ctx, Page{Limit: 5}))(t),
		} {
			if text := string(must(json.Marshal(shown))(t)); strings.Contains(text, t.Name()) != tells {
				t.Errorf("%s for the %s: %s", name, view.Role(), text)
			}
		}
	}
	if text := string(must(json.Marshal([]any{must(admin.Why(ctx, "fee"))(t), must(admin.Recall(ctx, "surcharge", 5))(t)}))(t)); strings.Contains(text, t.Name()) {
		t.Errorf("a holder is told a path: %s", text)
	}
}
