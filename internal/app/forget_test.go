package app

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

func exported(t *testing.T, a *App) []byte {
	t.Helper()
	var file bytes.Buffer
	must(a.Export(t.Context(), FormatJSONL, &file))(t)
	return file.Bytes()
}

// traces returns the words and stems that are in the store's files or its export.
func traces(t *testing.T, a *App, words string) (found []string) {
	t.Helper()
	all := bytes.ToLower(append(exported(t, a), stored(t, a)...))
	for _, word := range append(strings.Fields(words), english.Terms(words)...) {
		if bytes.Contains(all, []byte(word[2:])) { // the index leaves out what a term shares with the one before
			found = append(found, word)
		}
	}
	return found
}

func TestForgottenTextIsInNoFile(t *testing.T) {
	const words = "quixotically xylophones zanzibar jabberwocky"
	for name, f := range map[string]Forgetting{
		"id": {Items: []string{"2"}}, "external id": {Items: []string{"<m2>"}}, "address": {Sender: "VIC@jabberwocky.example"},
	} {
		t.Run(name, func(t *testing.T) {
			a := openMind(t)
			believe(t, a, "fee", "The fee is flat", mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"surcharge"}}})
			mail := func(text string) map[string]string {
				return map[string]string{"id": "m2", "author": "Vic <vic@jabberwocky.example>", "text": text}
			}
			first, second := mail("A surcharge for xylophones applies."), mail("A surcharge applies quixotically in Zanzibar.")
			ingestLines(t, a, map[string]string{"text": "Lunch is at noon."}, first)
			ingestLines(t, a, second)
			must(a.Judge(t.Context(), Judgement{Key: "fee", Item: "2", Label: mind.Challenged, Reason: "Zanzibar counts"}))(t)
			must(write(t.Context(), a, func(tx *store.Tx) (Changed, error) {
				from := mind.Origin{Kind: mind.Model, Item: 2, Quote: "in Zanzibar"}
				for _, key := range []string{"drawn", "adopted"} {
					must(a.apply(tx, mind.Change{Action: mind.Hold, Kind: mind.Curiosity, Key: key, Origin: from, Draft: mind.Draft{Value: new("Why xylophones?")}}, nil, nil))(t)
				}
				if err := store.RecordSet[string]("proposal").Put(tx, store.Tag{ID: "p", Item: 2}, "quixotically"); err != nil {
					t.Fatal(err)
				}
				from.Kind = mind.Human
				return a.apply(tx, mind.Change{Action: mind.Hold, Kind: mind.Curiosity, Key: "adopted", Origin: from, Draft: mind.Draft{Value: new("Mine")}}, nil, nil)
			}))(t)
			earlier := exported(t, a)
			if found := traces(t, a, words); len(found) < 8 {
				t.Fatalf("before forgetting, only %q are found", found)
			}
			if done := must(a.Forget(t.Context(), f))(t); done != (Forgotten{Items: 1, Evidence: 3, Entries: 1, Sender: f.Sender}) {
				t.Errorf("%+v", done)
			}
			ingestLines(t, a, first, second)
			ingestLines(t, a, mail("Changed again, in Zanzibar."))
			must(a.Import(t.Context(), bytes.NewReader(exported(t, a))))(t)
			if found := traces(t, a, words); found != nil {
				t.Errorf("%q remain", found)
			}
			if again := must(a.Forget(t.Context(), f))(t); again.Items != 0 || must(a.Why(t.Context(), "adopted"))(t).Value != "Mine" {
				t.Errorf("forgetting again gives %+v", again)
			}
			moved := openMind(t)
			must(moved.Import(t.Context(), bytes.NewReader(exported(t, a))))(t)
			must(moved.Import(t.Context(), bytes.NewReader(earlier)))(t)
			ingestLines(t, moved, first)
			if found := traces(t, moved, words); found != nil || len(must(moved.Items(t.Context(), Page{Limit: 9}))(t)) != 1 {
				t.Errorf("%q came back in another Mind", found)
			}
		})
	}
}

func TestASendersTombstoneCoversWhatFromMatches(t *testing.T) {
	authors := []string{
		"Dana Müller <dana+news@mail.acme.co.uk>", "dana.muller@acme.co.uk", "Müller, Dana J.", "Dana <d@other.example>",
		"acme.co.uk <x@evil.example>", "blog.acme.co.uk", "Acme-Labs <hi@acme-labs.com>", "",
	}
	parties := []string{"dana@mail.acme.co.uk", "ACME.co.uk", "@acme.co.uk", "*@other.example", "dana muller", "Müller", "acme", "acme labs", "dana.muller", "D <d@other.example>"}
	for _, party := range parties {
		f := forgotten{stones: map[tombstone]bool{senderTombstone(party): true}, senders: true}
		for _, author := range authors {
			if it := (item.Item{Author: author}); f.covers(it) != it.From(party) {
				t.Errorf("%q and %q: covered is %v", party, author, f.covers(it))
			}
		}
	}
}

func TestOnlyAPersonForgetsOrImports(t *testing.T) {
	a := openMind(t)
	ingestLines(t, a, map[string]string{"text": "Lunch is at noon."})
	file := exported(t, a)
	a.caller.Origin.Kind = mind.Agent
	_, forgetting := a.Forget(t.Context(), Forgetting{Items: []string{"1"}})
	_, importing := a.Import(t.Context(), bytes.NewReader(file))
	if fault.CodeOf(forgetting) != fault.CodeRefused || fault.CodeOf(importing) != fault.CodeRefused {
		t.Errorf("%v; %v", forgetting, importing)
	}
}

func TestADocumentIsBannedByItsTextAndNotItsPath(t *testing.T) {
	for _, pathBuriedToo := range []bool{false, true} { // as it is in stores from earlier releases
		a, dir := openMind(t), t.TempDir()
		ingest := func(name, text string) Ingested {
			path := filepath.Join(dir, name)
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			return must(a.Ingest(t.Context(), Ingestion{Paths: []string{path}}))(t)
		}
		ingest("scan.txt", "A private letter.")
		ingest("scan.txt", "A private letter, signed.")
		earlier := exported(t, a)
		if pathBuriedToo {
			must(write(t.Context(), a, func(tx *store.Tx) (bool, error) {
				stone := tombstoneOf(ofItem, must(tx.Item(1))(t).Identity)
				return true, tombstones.Put(tx, store.Tag{ID: stone.Hash}, stone)
			}))(t)
		}
		if done := must(a.Forget(t.Context(), Forgetting{Items: []string{"1"}}))(t); done.Documents != 1 {
			t.Errorf("%+v", done)
		}
		for name, text := range map[string]string{
			"scan.txt": "A private letter.", "copy.txt": "A private\r\nletter,  signed.\r\n", "saved.html": "<title>Scan</title><p>A private letter.</p>",
		} {
			if got := ingest(name, text); got.Forgotten != 1 {
				t.Errorf("%s came back: %+v", name, got)
			}
		}
		if got := ingest("scan.txt", "The fee rises."); got.Added != 1 {
			t.Errorf("another file at the path gives %+v", got)
		}
		for file, want := range map[string]int{string(earlier): 1, string(exported(t, a)): 0} {
			if got := must(a.Import(t.Context(), strings.NewReader(file)))(t); got.Forgotten != want || got.Added.Items != 0 {
				t.Errorf("an import gives %+v, want %d left out", got, want)
			}
		}
	}
}

func TestANameBansOnlyTheSenderThatItMatched(t *testing.T) {
	const ann = "Ann Lee <ann@bank.example>"
	for name, c := range map[string]struct {
		party, banned          string
		gone, kept, out, taken []string // stored before, and arriving after
	}{
		"an address": {
			party: "Ann", banned: "ann@bank.example", gone: []string{ann, "Lee, Ann B. <ANN+news@bank.example>"}, kept: []string{"Bo <bo@bank.example>"},
			out: []string{"A. L. <ann@bank.example>"}, taken: []string{"Ann Wu <ann@shop.example>", "Ann Moe"},
		},
		"a dotted name": {
			party: "ann.leeds", banned: "ann.leeds@bank.example", gone: []string{"ann.leeds@bank.example"}, taken: []string{"ann.leeds@shop.example"},
		},
		"a shared address": {
			party: "Ann", banned: "Ann Lee <bot@tracker.example>", gone: []string{"Ann Lee <bot@tracker.example>"}, kept: []string{"Bo <bot@tracker.example>"},
			taken: []string{"Cy <bot@tracker.example>", ann},
		},
		"one name at a shared address": {
			party: "Ann <bot@tracker.example>", banned: "Ann <bot@tracker.example>", gone: []string{"Ann <bot@tracker.example>"},
			kept: []string{"Bo <bot@tracker.example>", ann},
		},
		"all of a shared address": {
			party: "bot@tracker.example", banned: "bot@tracker.example", gone: []string{"bot@tracker.example", "Ann <bot@tracker.example>", "Bo <bot@tracker.example>"},
		},
		"no address": {party: "ann", banned: "Ann", gone: []string{"Ann"}, kept: []string{"Ann Wu", ann}, taken: []string{"Ann <a@shop.example>"}},
		"a domain": {
			party: "bank.example", banned: "bank.example", gone: []string{ann, "bo@mail.bank.example"}, out: []string{"new@bank.example"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := openMind(t)
			send := func(text string, authors ...[]string) {
				for _, author := range slices.Concat(authors...) {
					ingestLines(t, a, map[string]string{"author": author, "text": text})
				}
			}
			send("Before.", c.gone, c.kept)
			if done := must(a.Forget(t.Context(), Forgetting{Sender: c.party}))(t); done.Sender != c.banned || done.Items != len(c.gone) {
				t.Errorf("%+v", done)
			}
			send("After.", c.gone, c.kept, c.out, c.taken)
			again, err := a.Forget(t.Context(), Forgetting{Sender: c.party})
			if again.Items != 0 || err != nil && fault.CodeOf(err) != fault.CodeInvalid {
				t.Errorf("repeating it gives %+v, %v", again, err)
			}
			var authors []string
			for _, it := range must(a.Items(t.Context(), Page{Limit: 99}))(t) {
				authors = append(authors, it.Author)
			}
			if want := slices.Concat(c.kept, c.kept, c.taken); !slices.Equal(slices.Sorted(slices.Values(authors)), slices.Sorted(slices.Values(want))) {
				t.Errorf("the Mind has items from %q, want %q", authors, want)
			}
		})
	}
}

func TestMailThroughAGroupIsFoundAndForgottenByEitherSender(t *testing.T) {
	for party, want := range map[string]struct{ gone, banned int }{
		"team@groups.example":                {2, 3},
		"groups.example":                     {2, 3},
		"ann@bank.example":                   {1, 1},
		"Ann":                                {1, 1},
		"Ann via Team <team@groups.example>": {1, 1},
	} {
		t.Run(party, func(t *testing.T) {
			a := openMind(t)
			send := func(text string, names ...string) Ingested {
				dir := t.TempDir()
				for _, name := range names {
					mail := "From: " + name + " via Team <team@groups.example>\nX-Original-From: " + strings.ToLower(name) + "@bank.example\n" +
						"List-Id: <team.groups.example>\nDate: Mon, 5 Jan 2026 09:00:00 +0000\nSubject: Lunch\n\n" + text + " " + name + "\n"
					if err := os.WriteFile(filepath.Join(dir, name+".eml"), []byte(mail), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				return must(a.Ingest(t.Context(), Ingestion{Paths: []string{dir}}))(t)
			}
			send("Before.", "Ann", "Bo")
			if !strings.Contains(party, "<") { // a search goes by the address alone
				if found := must(a.Search(t.Context(), Searching{Sender: party, Limit: 9}))(t); found.Total != want.gone {
					t.Errorf("a search finds %d, want %d", found.Total, want.gone)
				}
			}
			if done := must(a.Forget(t.Context(), Forgetting{Sender: party}))(t); done.Items != want.gone {
				t.Errorf("forgot %+v, want %d", done, want.gone)
			}
			if got := send("After.", "Ann", "Bo", "Cy"); got.Forgotten != want.banned {
				t.Errorf("later mail gives %+v, want %d left out", got, want.banned)
			}
		})
	}
}
