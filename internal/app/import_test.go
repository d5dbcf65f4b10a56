package app

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

func TestImportIsAllOrNothing(t *testing.T) {
	from, to := openMind(t), openMind(t)
	believe(t, from, "fee", "The fee is flat", mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"surcharge"}}})
	ingestLines(t, from, map[string]string{"text": "A surcharge applies."})
	whole, empty := string(exported(t, from)), exported(t, to)
	edit := func(old, now string) string { return strings.Replace(whole, old, now, 1) }
	broken := map[string]string{
		edit(`export":1`, `export":2`):           "newer mindful-harness (format 2",
		edit(`"source"`, `"sauce"`):              `line 2: unknown field "sauce"`,
		edit(`applies.`, `applies\u0000`):        "line 2: its text has a NUL",
		edit(`"belief"`, `"hunch"`):              `line 3: its kind is "hunch"`,
		edit(`"key":"fee"`, `"key":" "`):         "line 3: the key is blank",
		edit(`"key":"fee"`, `"key":"other"`):     `line 4: it needs the entry "fee"`,
		edit(`{"id":1,`, `{"id":7,`):             "line 4: it needs item 1",
		edit(strings.Split(whole, "\n")[3], ""):  "lines before its closing one",
		whole + whole:                            "more after the closing line",
		`{"text":"an item, which ingest reads"}`: "not an export",
	}
	for cut := 0; cut < len(whole)-1; cut += 97 {
		broken[whole[:cut]] = ""
	}
	for file, want := range broken {
		_, err := to.Import(t.Context(), strings.NewReader(file))
		if err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(exported(t, to), empty) {
			t.Fatalf("%s\ngives %v, want %q and no change", file, err, want)
		}
	}
	saved := "\uFEFF" + strings.ReplaceAll(edit(`"not so",`, ""), "\n", "\r\n\r\n")
	must(to.Import(t.Context(), strings.NewReader(saved)))(t)
	if why := must(to.Why(t.Context(), "fee"))(t); !strings.Contains(why.Repair, "2 distinct alternatives") || len(why.Evidence) != 1 {
		t.Errorf("an entry that breaks a lock is not kept and marked: %+v", why)
	}
}

func TestAnAnswerFromElsewhereCoversOnlyWhatItSaw(t *testing.T) {
	here, there := openMind(t), openMind(t)
	for _, key := range []string{"surcharge", "outage"} {
		believe(t, here, key, "All is well", mind.Draft{Rules: tripwire.Rules{IfMentions: []string{key}}})
	}
	ingestLines(t, here, map[string]string{"text": "A surcharge applies. There was an outage."})
	must(there.Import(t.Context(), bytes.NewReader(exported(t, here))))(t)
	for _, key := range []string{"surcharge", "outage"} {
		must(there.Respond(t.Context(), Response{Action: mind.Keep, Key: key}))(t)
	}
	ingestLines(t, here, map[string]string{"text": "A second outage hit Lisbon."})
	must(here.Import(t.Context(), bytes.NewReader(exported(t, there))))(t)
	if alert := must(here.Why(t.Context(), "surcharge"))(t).OpenAlert; alert != nil {
		t.Errorf("the answered alert is open: %+v", alert)
	}
	if alert := must(here.Why(t.Context(), "outage"))(t).OpenAlert; alert == nil || !strings.Contains(alert.Quote, "Lisbon") {
		t.Errorf("the unseen trip gives %+v", alert)
	}
}

func TestMergingVersionsKeepsTheLatestCurrent(t *testing.T) {
	old, recent := openMind(t), openMind(t)
	ingestLines(t, old, map[string]string{"id": "d", "text": "First draft."})
	recent.now = func() time.Time { return testNow.Add(time.Hour) }
	ingestLines(t, recent, map[string]string{"id": "d", "text": "Final text."})
	files := map[*App][]byte{old: exported(t, recent), recent: exported(t, old)}
	for a, file := range files {
		must(a.Import(t.Context(), bytes.NewReader(file)))(t)
		must(a.Import(t.Context(), bytes.NewReader(file)))(t)
		if it := must(a.Item(t.Context(), "d"))(t); it.Text != "Final text." || it.Version != 2 {
			t.Errorf("%+v", it)
		}
	}
}

func TestMergedCategoriesNameTheirOwnItems(t *testing.T) {
	here, there := openMind(t), openMind(t)
	ingestLines(t, here, map[string]string{"text": "Lunch is at noon."})
	for _, note := range auditNotes {
		ingestLines(t, there, map[string]string{"text": note})
	}
	must(here.Import(t.Context(), bytes.NewReader(exported(t, there))))(t)
	for _, member := range must(here.Categories(t.Context(), true))(t)[0].Members {
		if member.ID == 1 {
			t.Errorf("%+v", member)
		}
	}
}

func TestAnImportFromAPipeHoldsUpNoWriter(t *testing.T) {
	from, to := openMind(t), openMind(t)
	for i := range 20 { // more than a pipe holds, so that writing it ends only once the import is reading
		ingestLines(t, from, map[string]string{"text": fmt.Sprint(i, strings.Repeat(" and so on", 3000))})
	}
	file := exported(t, from)
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	done := make(chan error)
	go func() {
		_, err := to.Import(t.Context(), out)
		done <- err
	}()
	must(in.Write(file[:len(file)-5]))(t)
	believe(t, to, "fee", "The fee is flat", mind.Draft{})
	must(in.Write(file[len(file)-5:]))(t)
	if err := errors.Join(in.Close(), <-done); err != nil || len(must(to.Items(t.Context(), Page{Limit: 99}))(t)) != 20 {
		t.Errorf("the import lacks items (%v)", err)
	}
}

func TestEveryItemOfALongImportCanTrip(t *testing.T) {
	from, to := openMind(t), openMind(t)
	lines := make([]map[string]string, mostIndexed+100)
	for i := range lines {
		lines[i] = map[string]string{"text": fmt.Sprint("Note ", i)}
	}
	marked := []int{0, mostIndexed - 1, mostIndexed, len(lines) - 1}
	for n, i := range marked {
		lines[i]["text"] = "A surcharge applies to " + []string{"apples", "boats", "clocks", "drums"}[n]
	}
	ingestLines(t, from, lines...)
	ingestLines(t, to, map[string]string{"text": "Lunch is at noon."})
	believe(t, to, "fee", "The fee is flat", mind.Draft{Rules: tripwire.Rules{IfMentions: []string{"surcharge"}}})
	must(to.Import(t.Context(), bytes.NewReader(exported(t, from))))(t)
	if found := must(to.Why(t.Context(), "fee"))(t).Evidence; len(found) != len(marked) {
		t.Errorf("%+v", found)
	}
	if gaps := must(read(t.Context(), to, (*store.Tx).UnindexedRuns))(t); len(gaps) > 0 {
		t.Errorf("the concordance lacks %v", gaps)
	}
}
