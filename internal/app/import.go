package app

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/novelty"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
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
	if err := a.caller.Needs(ImportMind); err != nil {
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

	layouts layouts // of the added items after indexed
	indexed int64   // the last id that has been offered to the position index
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
		layouts: layouts{}, indexed: tx.Counters().LastItem,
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
	if err := m.layouts.indexAll(m.tx); err != nil || m.intoEmpty() {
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

// An importLine is a line of an export, with what the indexes need if it is an item.
type importLine struct {
	archive.Line
	number int
	terms  store.Terms
	layout watch.Layout
}

func (l *importLine) index() {
	if l.Item == nil {
		return
	}
	reading := watch.Read(l.Item.Item)
	defer reading.Release()
	l.terms, l.layout = store.JoinTerms(reading.Terms()...), reading.Layout()
}

// readAhead passes each line of an export to take, in order. Later lines are parsed
// and indexed meanwhile, on other cores, since all other writers wait for take.
func readAhead(ctx context.Context, export io.Reader, take func(importLine) error) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	batches := make(chan []importLine)
	var readErr error
	go func() {
		defer close(batches)
		readErr = readBatches(ctx, export, batches)
	}()
	for batch := range batches {
		for i := 0; err == nil && i < len(batch); i++ {
			err = take(batch[i])
		}
		if err != nil {
			stop()
		}
	}
	return cmp.Or(err, readErr)
}

func readBatches(ctx context.Context, export io.Reader, batches chan<- []importLine) error {
	var batch []importLine
	size := 0
	send := func() error {
		inParallel(len(batch), func(i int) { batch[i].index() })
		batches <- batch
		batch, size = nil, 0
		return ctx.Err()
	}
	err := archive.Read(export, func(number int, line archive.Line) error {
		batch = append(batch, importLine{Line: line, number: number})
		if line.Item != nil {
			for _, v := range versionsOf(*line.Item) {
				size += textSize(&v.Item)
			}
		}
		if len(batch) < itemsPerScan && size < bytesPerScan {
			return nil
		}
		return send()
	})
	return cmp.Or(err, send())
}

// mayStall reports whether r is a pipe or a terminal, which can keep its reader waiting.
func mayStall(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && !info.Mode().IsRegular()
}

// onceWhole calls use when all of an export has arrived, so that a slow sender holds up no writer.
func onceWhole(export io.Reader, use func(io.Reader) error) error {
	return private.Spool(func(file io.Writer) error {
		out := bufio.NewWriter(file)
		err := archive.Read(io.TeeReader(export, out), func(int, archive.Line) error { return nil })
		return cmp.Or(out.Flush(), err) // a full disk is not the export's fault
	}, func(file *io.SectionReader) error { return use(file) })
}

// takeEntries stores the revisions that have been read. Keys are settled for
// all entries first, since one may rest on another.
func (m *merge) takeEntries() error {
	if len(m.pending) == 0 {
		return nil
	}
	slices.SortFunc(m.pending, func(a, b mind.Revision) int { return cmp.Compare(a.Seq, b.Seq) })
	histories := byKey(m.pending)
	m.pending = nil
	keys := slices.Sorted(maps.Keys(histories))
	ours := map[string][]mind.Revision{}
	for _, key := range keys {
		histories[key], _ = purged(histories[key], func(id int64) bool {
			here, listed := m.items[id]
			return listed && here == 0
		})
		if m.keys[key] = ""; len(histories[key]) > 0 {
			var err error
			if m.keys[key], ours[key], err = m.placeFor(key, histories); err != nil {
				return err
			}
		}
	}
	for _, key := range keys {
		if err := m.takeHistory(ours[key], histories[key]); err != nil {
			return err
		}
	}
	return nil
}

func byKey(revisions []mind.Revision) map[string][]mind.Revision {
	histories := map[string][]mind.Revision{}
	for _, r := range revisions {
		histories[r.Entry.Key] = append(histories[r.Entry.Key], r)
	}
	return histories
}

// placeFor returns the first key that is free, or whose history so far is the entry's own.
func (m *merge) placeFor(key string, histories map[string][]mind.Revision) (string, []mind.Revision, error) {
	for n := 1; ; n++ {
		place := key
		if n > 1 {
			if place = fmt.Sprint(key, "-", n); histories[place] != nil {
				continue
			}
		}
		ours, err := m.tx.Revisions(place)
		shared := min(len(ours), len(histories[key]))
		if err != nil || slices.EqualFunc(ours[:shared], histories[key][:shared], sameRevision) {
			return place, ours, err
		}
	}
}

// sameRevision ignores what an import or a forgetting changes.
func sameRevision(a, b mind.Revision) bool {
	essence := func(r mind.Revision) string {
		content := r.Entry.Content
		content.RestsOn = make([]string, len(content.RestsOn))
		text, _ := json.Marshal([]any{r.At.UnixMicro(), r.Action, r.Origin.Kind, r.Entry.Kind, r.Entry.Status, r.Entry.Answer, r.Entry.Outcome, content})
		return string(text) // it was read from JSON, so it can be written
	}
	return essence(a) == essence(b)
}

// takeHistory stores the revisions that ours lacks.
func (m *merge) takeHistory(ours, theirs []mind.Revision) error {
	if len(ours) >= len(theirs) {
		return nil
	}
	known := map[int64]int64{0: 0}
	for i, r := range ours {
		known[theirs[i].Seq] = r.Seq
	}
	var e mind.Entry
	for _, r := range theirs[len(ours):] {
		m.renumber(&r, known)
		if err := r.Entry.Fault(); err != nil && r.Entry.Repair == "" && r.Entry.Legacy == nil {
			r.Entry.Repair = err.Error()
		}
		if err := m.tx.RestoreRevision(r); err != nil {
			return err
		}
		e = r.Entry
		m.Added.Revisions++
	}
	if m.grown[e.Key] = true; e.Repair != "" {
		m.Repair = append(m.Repair, e.Key)
	}
	if len(ours) > 0 {
		return m.setAside(ours[len(ours)-1].Entry)
	}
	if key := theirs[0].Entry.Key; key != e.Key {
		m.Renamed[key] = e.Key
	}
	m.Added.Entries++
	return nil
}

// setAside takes out the evidence that is unanswered here, to follow the new
// revisions in history. Otherwise an answer given elsewhere would cover what it never saw.
func (m *merge) setAside(e mind.Entry) error {
	evidence, err := m.tx.Evidence(e.Key)
	if err != nil {
		return err
	}
	evidence = without(evidence, e.Seen.Covers)
	slices.SortFunc(evidence, func(a, b mind.Evidence) int { return cmp.Compare(a.Seq, b.Seq) })
	m.waiting = append(m.waiting, evidence...)
	return m.tx.RemoveEvidence(evidence...)
}

func (m *merge) renumber(r *mind.Revision, known map[int64]int64) {
	if m.intoEmpty() {
		return
	}
	e := &r.Entry
	moved := func(seq int64) int64 {
		if here, ok := known[seq]; ok {
			return here
		}
		return seq + m.before.Seq
	}
	for _, seq := range []*int64{&r.Seq, &r.Undoes, &e.Born.Seq, &e.Changed.Seq, &e.Seen.Seq, &e.Snoozed.Seq} {
		*seq = moved(*seq)
	}
	for _, cover := range []*mind.Cover{&e.Seen, &e.Snoozed} {
		theirs := cover.Foundations
		cover.Foundations = maps.Clone(theirs)
		clear(cover.Foundations)
		for base, heeded := range theirs {
			cover.Foundations[cmp.Or(m.keys[base], base)] = mind.Mark{Seq: moved(heeded.Seq), At: heeded.At}
		}
	}
	r.Origin.Item, e.Origin.Item, e.Key = m.items[r.Origin.Item], m.items[e.Origin.Item], m.keys[e.Key]
	for i, base := range e.RestsOn {
		e.RestsOn[i] = cmp.Or(m.keys[base], base)
	}
}

func (m *merge) takeItem(line importLine) (added bool, err error) {
	it := *line.Item
	if slices.ContainsFunc(versionsOf(it), func(v archive.Version) bool { return m.gone.covers(v.Item) }) {
		m.items[it.ID] = 0
		m.Forgotten++
		return false, nil
	}
	known, err := m.tx.SameItem(it.Item)
	theirs := it.ID
	switch {
	case err != nil:
		return false, err
	case known != nil && m.intoEmpty() && known.Identity == it.Identity:
		return false, archive.Bad(line.number, "an earlier item has the same identity")
	case known != nil && !m.intoEmpty():
		m.items[theirs], it.ID = known.ID, known.ID
		m.renumberDistinctions(&it)
		return m.takeVersions(*known, it)
	case !m.intoEmpty():
		it.ID = m.tx.Counters().LastItem + 1
		m.renumberDistinctions(&it)
	}
	m.items[theirs] = it.ID
	if err := m.tx.RestoreItem(it, line.terms); err != nil {
		return false, err
	}
	return true, m.indexPositions(it.ID, line.layout)
}

// indexPositions adds items to the position index a full run at a time, which bounds the layouts that are held.
func (m *merge) indexPositions(id int64, layout watch.Layout) error {
	m.layouts[id] = layout
	if len(m.layouts) < mostIndexed {
		return nil
	}
	run := store.Run{First: m.indexed + 1, Last: m.tx.Counters().LastItem}
	err := m.layouts.indexWhole(m.tx, run)
	m.layouts, m.indexed = layouts{}, run.Last
	return err
}

func (m *merge) renumberDistinctions(it *archive.Item) {
	m.renumberDistinction(&it.Item)
	for i := range it.Earlier {
		m.renumberDistinction(&it.Earlier[i].Item)
	}
}

// renumberDistinction drops the neighbours that are forgotten, or still to come.
func (m *merge) renumberDistinction(it *item.Item) {
	if d := it.Distinction; d != nil {
		for i, id := range d.Nearest {
			d.Nearest[i] = m.items[id]
		}
		d.Nearest = slices.DeleteFunc(d.Nearest, func(id int64) bool { return id == 0 })
	}
}

// versionsOf lists all of an item's versions, the current one last.
func versionsOf(it archive.Item) []archive.Version {
	return append(slices.Clone(it.Earlier), archive.Version{Item: it.Item})
}

func lastChanged(it archive.Item) time.Time {
	if n := len(it.Earlier); n > 0 {
		return it.Earlier[n-1].ReplacedAt
	}
	return it.ReadAt
}

// takeVersions adds the versions that ours lacks. The side that changed last gives the current one.
func (m *merge) takeVersions(ours, theirs archive.Item) (added bool, err error) {
	news := without(versionsOf(theirs), func(v archive.Version) bool {
		return slices.ContainsFunc(versionsOf(ours), func(have archive.Version) bool { return have.Digest == v.Digest })
	})
	if len(news) == 0 {
		return false, nil
	}
	all := slices.Concat(news, versionsOf(ours))
	succeeds := slices.ContainsFunc(theirs.Earlier, func(v archive.Version) bool { return v.Digest == ours.Digest })
	if news[len(news)-1].Digest == theirs.Digest && (succeeds || lastChanged(theirs).After(lastChanged(ours))) {
		all = append(versionsOf(ours), news...)
	}
	for i := range all {
		all[i].ID, all[i].Identity, all[i].Version = ours.ID, ours.Identity, i+1
		all[i].ReplacedAt = cmp.Or(all[i].ReplacedAt, m.tx.Now)
	}
	ours.Item, ours.Earlier = all[len(all)-1].Item, all[:len(all)-1]
	if err := m.tx.RemoveItem(ours.ID); err != nil {
		return false, err
	}
	delete(m.layouts, ours.ID)
	return true, m.tx.RestoreItem(ours, store.JoinTerms(watch.Read(ours.Item).Terms()...))
}

func (m *merge) takeEvidence(ev archive.Evidence) (bool, error) {
	key, fromItem := m.keys[ev.Key], ev.Item != 0
	ev.Seq, ev.Key, ev.Item = ev.Seq+m.before.Seq, key, m.items[ev.Item]
	if key == "" || (fromItem && ev.Item == 0) {
		return false, nil // forgotten
	}
	if !m.grown[key] && !ev.Label.Judged() {
		return false, nil // the watch has found it, or will
	}
	if !m.intoEmpty() && ev.Label.Judged() {
		stored, err := m.tx.EvidenceFromItem(ev.Item)
		for _, ours := range stored {
			if ours.Key == key && ours.Label.Judged() {
				return false, nil // this Mind's verdict stands
			}
		}
		if err != nil {
			return false, err
		}
	}
	if ev.Story == "" {
		ev.Story = watch.Story(ev.Quote)
	}
	return m.tx.RestoreEvidence(ev)
}

// takeAct counts repeats, since the same act can be done twice at one instant.
func (m *merge) takeAct(act archive.Act) (bool, error) {
	act.Seq, act.At = act.Seq+m.before.Seq, act.At.Truncate(time.Microsecond).UTC()
	if m.acts[act.Act] > 0 {
		m.acts[act.Act]--
		return false, nil
	}
	return m.tx.RestoreAct(act)
}

func (m *merge) takeRecord(r archive.Record) (bool, error) {
	if key, isEntry := m.keys[r.Key]; isEntry {
		if r.Key = key; key == "" {
			return false, nil
		}
	}
	if r.Item != 0 && !m.intoEmpty() {
		if r.Item = m.items[r.Item]; r.Item == 0 {
			return false, nil
		}
	}
	if !m.intoEmpty() && !m.renumberRecord(&r) {
		return false, nil
	}
	r.Seq += m.before.Seq
	return m.tx.RestoreRecord(r)
}

// renumberRecord mends a record whose body names items or entries, and reports
// whether it belongs in another Mind. A record set with such bodies needs a case here.
func (m *merge) renumberRecord(r *archive.Record) bool {
	switch r.RecordSet {
	case string(windowPages), string(distinctionTallies), string(legacyAdoptions), string(bookmarks):
		return false // these describe one Mind's own reading
	case string(distillations):
		return m.renumberDistillation(r)
	case string(handRecords):
		return m.renumberHand(r)
	case string(categoryRecords):
		var c novelty.Category
		err := json.Unmarshal(r.Body, &c)
		if err != nil {
			return false
		}
		for i, member := range c.Members {
			c.Members[i].Item = m.items[member.Item]
		}
		c.Forget([]int64{0})
		r.ID, c.Key, c.Into = r.Key, r.Key, cmp.Or(m.keys[c.Into], c.Into)
		r.Body, err = json.Marshal(c)
		return err == nil && c.Stands()
	}
	return true
}
