package app

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Imported says what an import added.
type Imported struct {
	Format    string            `json:"format"`
	Added     archive.Counts    `json:"added"`
	Forgotten int               `json:"forgotten"`    // items left out because this Mind has forgotten them
	Renamed   map[string]string `json:"renamed"`      // keys that other entries had taken
	Repair    []string          `json:"needs_repair"` // the keys of added entries that break a lock

	LeftBehind []string `json:"left_behind"` // what the file's Mind may have had, and no export holds
}

// Import adds an export or a Python mind.json, whole or not at all. Either may be gzipped.
func (a *App) Import(ctx context.Context, r io.Reader) (Imported, error) {
	result := Imported{Format: FormatJSONL, Renamed: map[string]string{}, Repair: []string{}, LeftBehind: []string{}}
	if err := a.needsPerson(Admin, "import a Mind"); err != nil { // the file says who wrote each entry
		return result, err
	}
	in, err := unpacked(r)
	if err != nil {
		return result, err
	}
	head, _ := in.Peek(4096) // an error comes back to the next read
	switch head = bytes.TrimSpace(head); {
	case len(head) == 0:
		return result, fault.Failed("it is empty or cannot be read", "check that it is a file, and was saved in full")
	case bytes.HasPrefix(head, []byte("SQLite format")):
		return result, fault.Failed("this is a store or a backup, not an export", "open it with --state, and export from there")
	case looksLegacy(head):
		if err := checkLegacySize("the file", r, legacyImportRemedy); err != nil {
			return result, err
		}
		byKind, err := a.ImportLegacy(ctx, in)
		result.Format = FormatLegacy
		result.Added = archive.Counts{Items: byKind["items"], Records: byKind["distinctions"] + byKind["actions"]}
		for _, kind := range mind.Kinds {
			result.Added.Entries += byKind[kind.Plural()]
		}
		return result, err
	}
	result.LeftBehind = neverExported()
	mergeFrom := func(export io.Reader) (err error) {
		result, err = write(ctx, a, func(tx *store.Tx) (Imported, error) {
			m, err := a.newMerge(tx, result)
			if err == nil {
				err = readAhead(ctx, export, m.take)
			}
			if err == nil {
				err = m.finish()
			}
			return m.Imported, err
		})
		return err
	}
	if mayStall(r) {
		err = onceWhole(in, mergeFrom)
	} else {
		err = mergeFrom(in)
	}
	return result, err
}

func unpacked(r io.Reader) (*bufio.Reader, error) {
	in := bufio.NewReader(r)
	r = in
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if r, err = gzip.NewReader(in); err != nil {
			return nil, fault.Failed("its gzip header is damaged", "copy or export it again")
		}
	}
	return bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop))), nil
}

// looksLegacy reports whether head starts an object with one of a mind.json's fields.
func looksLegacy(head []byte) bool {
	if head[0] != '{' || archive.Begins(head) {
		return false
	}
	field, _, _ := bytes.Cut(head[1:], []byte(":"))
	name := string(bytes.Trim(field, "\" \t\r\n"))
	others := []string{"version", "saved_at", "ingestion_log", "distinction_log", "action_history"}
	_, err := mind.ParseKind(name)
	return err == nil || slices.Contains(others, name) || bytes.Contains(head, []byte(`"beliefs"`))
}

// A merge is an import in progress. Numbers from the file are moved past those
// in use, so in an empty Mind they stay as they are.
type merge struct {
	Imported
	app    *App
	tx     *store.Tx
	before store.Counters
	gone   forgotten

	items   map[int64]int64 // by the file's id; 0 for a forgotten one
	pending []mind.Revision // until the last has been read
	keys    map[string]string
	grown   map[string]bool  // the entries that have gained revisions
	waiting []mind.Evidence  // of grown entries, unanswered here
	acts    map[mind.Act]int // those here that no line has matched yet

	layouts   layouts // of the added items after concorded
	concorded int64   // the last id that has been offered to the concordance
}

func (a *App) newMerge(tx *store.Tx, result Imported) (*merge, error) {
	gone, err := loadForgotten(tx)
	if err != nil {
		return &merge{}, err
	}
	acts, err := tx.CountActs()
	return &merge{
		Imported: result, app: a, tx: tx, before: tx.Counters(), gone: gone,
		items: map[int64]int64{}, keys: map[string]string{}, grown: map[string]bool{}, acts: acts,
		layouts: layouts{}, concorded: tx.Counters().LastItem,
	}, err
}

func (m *merge) intoEmpty() bool { return m.before.Seq == 0 && m.before.LastItem == 0 }

func (m *merge) take(line importLine) (err error) {
	if line.Evidence != nil || line.Record != nil {
		if err := m.takeEntries(); err != nil {
			return err
		}
	}
	var added bool
	switch {
	case line.Setting != nil:
		added, err = m.tx.RestoreSetting(*line.Setting)
	case line.Item != nil:
		added, err = m.takeItem(line)
	case line.Revision != nil:
		m.pending, err = append(m.pending, *line.Revision), m.app.mayImport(line.Revision.Entry)
	case line.Evidence != nil:
		if p := line.Evidence.Proposal; p != nil {
			if err := m.app.mayDraft(&p.Draft); err != nil {
				return err
			}
		}
		added, err = m.takeEvidence(*line.Evidence)
	case line.Act != nil:
		added, err = m.takeAct(*line.Act)
	case line.Record != nil:
		added, err = m.takeRecord(*line.Record)
	case m.intoEmpty():
		m.tx.Advance(*line.Counters)
	}
	if added {
		m.Added.Add(line.Line)
	}
	return err
}

// finish checks what each side held against what the other had read.
func (m *merge) finish() error {
	if err := m.takeEntries(); err != nil || m.Added == (archive.Counts{}) {
		return err
	}
	m.tx.WatchChanged()
	if err := m.layouts.concordAll(m.tx); err != nil || m.intoEmpty() {
		return err
	}
	for _, ev := range m.waiting {
		ev.Seq = m.tx.Mark().Seq
		if _, err := m.tx.RestoreEvidence(archive.EvidenceOf(ev)); err != nil {
			return err
		}
	}
	entries, err := m.tx.WatchedEntries()
	for _, e := range entries {
		if err == nil {
			err = rewatch(m.tx, e, nil)
		}
	}
	return err
}
