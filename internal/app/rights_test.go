package app

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

// leastRole has every exported method of App that can fail, under the least role that may call it.
var leastRole = map[Role]string{
	Reader: `Alarms Alerts Brief Browse Cases Categories Closed Distillation Distillations Drift Hand Hands Item Items KeysQuoting
		Find Follow ItemsBySource Harvest LastChange List MeaningSet Outlook Pending Place Portrait Preview Recall Rejections Search Status Summary
		Version Vitals Why Worksheet`,
	Agent: `Act Hold IngestLines IngestText Judge Notice Propose Take RespondOwn`,
	Member: `Accept AddSource AddSourceKeepingOptions Challenge IngestParsed Investigate PauseSource QueueDistillation RemoveSource Stance
		StartDueHands Suggest SyncSource TestSource Undo UndoChange Work Jobs Respond Sources Usage TurnDown ReadRecent Distil DistilText
		EditSource IngestUploads QueueChallenge ReadNow`,
	Admin: `Allow CancelJobs Configure CreateToken Export ExportLegacy Forget Import ImportLegacy Reset RetryJobs RevokeToken
		Settings Tokens WouldForget LeftBehind`,
	Operator: `AddChannel Admit AdmitBrowser Backup Beside Channels Check Deliver ExportFile Ingest Minds PagePath RemoveChannel
		Serve TestChannel WatchSource WorkQueue UseModel PlaceOf ProjectFile`,
}

// These only describe a view, make another with no more rights, or close it.
const needsNoRole = `Adopted AsOf Caller Close Confirmed Distilling ForAgent ForRemoteCommand MindName Named Now Path Postgres Rest WithModel WorkingIn`

func withToken(t testing.TB, a *App, name string, role Role) *App {
	t.Helper()
	return must(a.Admit(t.Context(), must(a.CreateToken(t.Context(), name, role))(t).Secret))(t)
}

func isRefusal(err error) bool { return fault.CodeOf(err) == fault.CodeRefused }

func refused[T any](_ T, err error) func(testing.TB, string) {
	return func(t testing.TB, words string) {
		t.Helper()
		if !isRefusal(err) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want a refusal with %q", err, words)
		}
	}
}

// everything is all that an operator can see of a Mind, but for the marks of briefs.
func everything(t *testing.T, a *App) string {
	t.Helper()
	ctx := t.Context()
	lines := strings.Split(strings.TrimSpace(string(exported(t, a))), "\n")
	lines = without(lines[:len(lines)-2], func(line string) bool { return strings.Contains(line, `"brief.`) }) // the last two count marks too
	return fmt.Sprint(lines, must(a.Tokens(ctx))(t), must(a.Sources(ctx))(t), must(a.Channels(ctx))(t), must(a.Jobs(ctx))(t), must(a.Usage(ctx, 1))(t))
}

// callMethod gives a method plausible arguments, and zero values for the rest.
func callMethod(t *testing.T, a *App, name string) error {
	given := map[string][]any{
		"Act": {"deploy"}, "Configure": {"review.belief_days", "3"}, "CreateToken": {"new"}, "Export": {FormatJSONL}, "Why": {"fee"},
		"Hold":                    {Holding{Kind: mind.Idea, Draft: mind.Draft{Value: new("Sell by post")}}},
		"AddSourceKeepingOptions": {source.Spec{Kind: source.Feed, Location: "https://feeds.example/rss"}},

		"AddSource": {source.Spec{Kind: source.Feed, Location: "https://feeds.example/rss"}},
		"Items":     {Page{Limit: 1}}, "Pending": {1}, "Recall": {"fee", 1}, "Search": {Searching{Query: "fee", Limit: 1}},
		"Allow": {"mail", true}, "Forget": {Forgetting{Items: []string{"1"}}}, "RevokeToken": {"reader"}, "Cases": {[]string{"fee"}}, "KindOf": {"fee"},
		"Respond": {Response{Action: mind.Retire, Key: "tax"}}, "IngestLines": {[]byte(`{"text":"Lunch is at noon."}`)},
	}[name]
	method := reflect.ValueOf(a).MethodByName(name)
	var args []reflect.Value
	for kind := range method.Type().Ins() {
		arg := reflect.Zero(kind)
		switch {
		case kind == reflect.TypeFor[context.Context]():
			arg = reflect.ValueOf(t.Context())
		case kind == reflect.TypeFor[io.Reader]():
			arg = reflect.ValueOf(strings.NewReader("Lunch is at noon."))
		case kind == reflect.TypeFor[io.Writer]():
			arg = reflect.ValueOf(io.Discard)
		case len(given) > 0:
			arg, given = reflect.ValueOf(given[0]), given[1:]
		}
		args = append(args, arg)
	}
	if method.Type().IsVariadic() {
		args = args[:len(args)-1]
	}
	results := method.Call(args)
	err, _ := results[len(results)-1].Interface().(error)
	return err
}

func TestEveryMethodHoldsEachRoleToItsRights(t *testing.T) {
	least := map[string]Role{}
	for role, names := range leastRole {
		for name := range strings.FieldsSeq(names) {
			least[name] = role
		}
	}
	a := openMind(t).WithModel(llmtest.Func(func(llm.Request) (any, error) { return struct{}{}, nil }))
	for method := range reflect.TypeFor[*App]().Methods() {
		name := method.Name
		role, listed := least[name]
		if !listed {
			if !slices.Contains(strings.Fields(needsNoRole), name) {
				t.Errorf("%s is not in the table of roles", name)
			}
			continue
		}
		t.Run(name, func(t *testing.T) {
			a := must(a.Beside(t.Context(), strings.ToLower(name)))(t)
			ingestLines(t, a, map[string]string{"text": "A surcharge applies."})
			nobody := *a
			nobody.caller = Caller{}
			holders := []*App{&nobody}
			for _, role := range TokenRoles {
				holders = append(holders, withToken(t, a, role.String(), role))
			}
			believe(t, holders[Agent], "tax", "The tax is flat", mind.Draft{})
			believe(t, holders[Member], "fee", "The fee is flat", mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"surcharge"}}})
			before := everything(t, a)
			for _, lower := range holders[:role] {
				if lower.caller.Role == Nobody && name == "Place" {
					continue // which reads nothing of the Mind outside a project
				}
				for _, view := range []*App{lower, lower.ForAgent(), lower.Named("operator"), lower.ForAgent().Confirmed(), lower.Distilling("")} {
					if err := callMethod(t, view, name); !isRefusal(err) {
						t.Errorf("%s is not refused: %v", lower.caller.Role, err)
					}
				}
			}
			if everything(t, a) != before {
				t.Error("a refused call changed the Mind")
			}
			if role == Operator {
				return // as which every other test runs
			}
			if err := callMethod(t, holders[role], name); isRefusal(err) {
				t.Errorf("%s is refused: %v", role, err)
			}
			if role == Reader && everything(t, a) != before {
				t.Error("a reader changed the Mind")
			}
		})
	}
}

func TestModelsAreTheOperatorsToChooseAndPayFor(t *testing.T) {
	a, ctx := openMind(t).WithModel(llmtest.Func(func(llm.Request) (any, error) { return struct{}{}, nil })), t.Context()
	admin := withToken(t, a, "ana", Admin)
	refused(admin.Configure(ctx, "model.daily_cost", "900"))(t, "operator")
	refused(admin.Configure(ctx, "hands.depth", "9"))(t, "operator")
	refused(admin.Challenge(ctx, "fee", "opus"))(t, "choose the model")
	refused(admin.Investigate(ctx, "Why?", "opus", false))(t, "choose the model")
	refused(admin.Stance(ctx, "opus", "a", "b"))(t, "choose the model")
	refused(admin.QueueDistillation(ctx, nil, "opus"))(t, "choose the model")
	refused(admin.Distilling("opus").IngestText(ctx, "note", strings.NewReader("Lunch is at noon.")))(t, "choose the model")
	_, _, err := admin.Suggest(ctx, Holding{}, "opus")
	refused(0, err)(t, "choose the model")

	must(a.Configure(ctx, "model.daily_calls", "1"))(t)
	must(a.AddSource(ctx, source.Spec{Kind: source.Folder, Location: t.TempDir()}, 0))(t)
	must(admin.AddSource(ctx, source.Spec{Kind: source.Feed, Location: "https://feeds.example/rss"}, 0))(t)
	_, _ = admin.Stance(ctx, "", "The fee is flat", "A surcharge applies.") // the reply is unfit, but it spends the day's one call
	if err := admin.Reset(ctx); err != nil {
		t.Fatal(err)
	}
	if _, err := admin.Stance(ctx, "", "The fee is flat", "A surcharge applies."); err == nil || !strings.Contains(err.Error(), "daily_calls") {
		t.Errorf("after an admin's reset, the cap gives %v", err)
	}
	if sources := must(a.Sources(ctx))(t); len(sources) != 1 || sources[0].Kind != source.Folder {
		t.Errorf("an admin's reset leaves %+v", sources)
	}
}

func TestATokensSecretIsInNoFile(t *testing.T) {
	a, ctx := openFileMind(t), t.Context()
	made := must(a.CreateToken(ctx, "ana", Member))(t)
	ana := must(a.Admit(ctx, made.Secret))(t)
	must(ana.IngestText(ctx, "note", strings.NewReader("Here is mine, "+made.Secret+", for the demo.")))(t)
	believe(t, ana, "mine", "It is "+made.Secret, mind.Draft{})
	var stored []byte
	for _, path := range must(filepath.Glob(a.Path() + "*"))(t) {
		stored = append(stored, must(os.ReadFile(path))(t)...)
	}
	if !bytes.Contains(stored, []byte("for the demo")) {
		t.Fatal("the store's files were not read")
	}
	for _, secret := range []string{strings.TrimPrefix(made.Secret, TokenPrefix), CookieFor(made.Secret)} {
		if bytes.Contains(bytes.ToLower(stored), []byte(strings.ToLower(secret))) {
			t.Errorf("%s is stored", secret)
		}
	}
	must(a.RevokeToken(ctx, made.ID))(t)
	if must(a.Admit(ctx, made.Secret))(t) != nil || must(a.AdmitBrowser(ctx, CookieFor(made.Secret)))(t) != nil {
		t.Error("a revoked token is admitted")
	}
	for _, name := range []string{"", " ", "-x", "a b", "a\nb", "a\x1b[2J", "a\u202eb", "<b>", "\xff", strings.Repeat("a", 41)} {
		if _, err := a.CreateToken(ctx, name, Member); fault.CodeOf(err) != fault.CodeInvalid {
			t.Errorf("the name %q gives %v", name, err)
		}
	}
	must(a.CreateToken(ctx, strings.Repeat("é", 40), Member))(t)
	if _, err := a.CreateToken(ctx, "root", Operator); err == nil {
		t.Error("a token has the operator's role")
	}
}

func TestALeakedSecretRevokesItsTokenInItsOwnMind(t *testing.T) {
	a, ctx := openMind(t), t.Context()
	leaked, kept := must(a.CreateToken(ctx, "ana", Member))(t), must(a.CreateToken(ctx, "ana", Member))(t)
	if _, err := must(a.Beside(ctx, "sales"))(t).RevokeToken(ctx, leaked.Secret); fault.CodeOf(err) != fault.CodeNotFound {
		t.Errorf("another Mind gives %v", err)
	}
	must(a.RevokeToken(ctx, leaked.Secret))(t)
	if must(a.Admit(ctx, leaked.Secret))(t) != nil || must(a.Admit(ctx, kept.Secret))(t) == nil {
		t.Error("the wrong token is admitted")
	}
}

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
	onFile := mind.Draft{Rules: tripwire.Rules{IfChanged: []string{"plan.txt"}}, Dir: &dir}
	admin := withToken(t, a, "ana", Admin)
	believe(t, admin, "fee", "The fee is flat", mind.Draft{})
	ingestLines(t, a, map[string]string{"text": "A surcharge applies."})
	must(a.ForAgent().Propose(ctx, Holding{Kind: mind.Belief, Key: "fee", Draft: onFile}))(t)
	proposed := exported(t, a)
	believe(t, a, "plan", "The plan stands", onFile)
	serverFile(t, dir, "plan.txt", "rising")
	before := exported(t, a)

	for _, d := range []mind.Draft{onFile, {Rules: tripwire.Rules{IfLacks: []string{filepath.Join(dir, "plan.txt") + ":flat"}}}, {Dir: &dir}} {
		h := Holding{Kind: mind.Belief, Key: "fee", Draft: d}
		refused(admin.Hold(ctx, h))(t, "server's files")
		refused(admin.Propose(ctx, h))(t, "server's files")
		refused(admin.Preview(ctx, h))(t, "server's files")
		refused(admin.Place(ctx, h, dir, nil))(t, "server's files")
		refused(admin.Judge(ctx, Judgement{Key: "fee", Item: "1", Label: mind.Challenged, Quote: "A surcharge applies.", Revision: &d}))(t, "server's files")
	}
	refused(admin.Accept(ctx, "fee", "", nil))(t, "server's files")
	refused(admin.Undo(ctx))(t, "server's files")
	refused(admin.Hold(ctx, Holding{Kind: mind.Belief, Key: "plan", Draft: mind.Draft{Rules: tripwire.Rules{IfChanged: []string{}}}}))(t, "server's files")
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
	must(0, a.Check(ctx))(t)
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
	if stored := must(read(ctx, a, sourceRecords.All))(t); len(stored) != 1 || !stored[0].PublicOnly || stored[0].AddedBy != "ana" {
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
	believe(t, admin, "fee", "The fee is flat", mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"surcharge"}}})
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
				t.Errorf("%s for the %s: %s", name, view.caller.Role, text)
			}
		}
	}
	if text := string(must(json.Marshal([]any{must(admin.Why(ctx, "fee"))(t), must(admin.Recall(ctx, "surcharge", 5))(t)}))(t)); strings.Contains(text, t.Name()) {
		t.Errorf("a holder is told a path: %s", text)
	}
}
