package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const bookmarks store.RecordSet[bookmark] = "distillation_parts"

// A bookmark has the parts of a long item that have been paid for.
type bookmark struct {
	Item    int64            `json:"item"`
	Version int              `json:"version"`
	Parts   []distill.Result `json:"parts"`
	Beside  []int64          `json:"beside,omitempty"`
}

func (b bookmark) tag() store.Tag { return store.Tag{ID: versionID(b.Item, b.Version), Item: b.Item} }

var (
	errNothingToDo = errors.New("the item has been forgotten, replaced or distilled")
	errContextGone = fault.Failed("an item that the model was shown has since been forgotten", "`distill` reads this one again")
)

// distil reads an item with a model, and applies what survives.
func (a *App) distil(ctx context.Context, j store.Job) error {
	if err := a.forModel().distilOnce(ctx, j); !errors.Is(err, errNothingToDo) {
		return err
	}
	return nil
}

func (a *App) distilOnce(ctx context.Context, j store.Job) error {
	place := bookmark{Item: j.Item, Version: j.Version}
	in, err := read(ctx, a, place.resume)
	if err != nil {
		return err
	}
	record := Distillation{Item: j.Item, Version: j.Version, Title: in.Item.Title, Source: in.Item.Source, Why: j.Why}
	var result distill.Result
	if unreadable := distill.Readable(in.Item); unreadable != nil {
		record.Unread = unreadable.Error()
	} else if result, err = a.runDistiller(ctx, j, in, place); err != nil {
		return err
	}
	early, err := read(ctx, a, func(tx *store.Tx) (map[string]*scan, error) { return scanAhead(tx, result.Proposals) })
	if err != nil {
		return err
	}
	_, err = write(ctx, a, func(tx *store.Tx) (none struct{}, err error) {
		it, err := place.watchSnapshot(tx)
		if err != nil {
			return none, err
		}
		record.Beside = place.Beside
		if record, err = a.applyDistilled(tx, it, record, result, early); err != nil {
			return none, err
		}
		if err := bookmarks.Delete(tx, place.tag().ID); err != nil {
			return none, err
		}
		return none, distillations.Put(tx, place.tag(), record)
	})
	return err
}

func (a *App) runDistiller(ctx context.Context, j store.Job, in distill.Input, place bookmark) (distill.Result, error) {
	model, err := a.model(ctx, j.Model)
	if err != nil {
		return distill.Result{}, err
	}
	in.Save = func(parts []distill.Result) error {
		place.Parts = parts
		_, err := write(ctx, a, func(tx *store.Tx) (none struct{}, err error) {
			if _, err := place.watchSnapshot(tx); err != nil {
				return none, err
			}
			return none, bookmarks.Put(tx, place.tag(), place)
		})
		return err
	}
	return distill.Run(ctx, model, in)
}

// resume gathers what the model is to read, and what an earlier try has read already.
func (b *bookmark) resume(tx *store.Tx) (in distill.Input, err error) {
	it, err := b.watchSnapshot(tx)
	if err != nil {
		return in, err
	}
	if in, b.Beside, err = distilContext(tx, it); err != nil {
		return in, err
	}
	saved, err := bookmarks.Get(tx, b.tag().ID)
	if saved != nil {
		in.Read, b.Beside = saved.Parts, append(b.Beside, saved.Beside...)
	}
	slices.Sort(b.Beside)
	b.Beside = slices.Compact(b.Beside)
	return in, err
}

// standing returns the item, if what a model makes of it may still be stored.
func (b bookmark) watchSnapshot(tx *store.Tx) (none item.Item, err error) {
	it, err := tx.Item(b.Item)
	if err != nil {
		return none, err
	}
	done, err := distilled(tx, b.Item, b.Version)
	if err != nil {
		return none, err
	}
	if it == nil || it.Version != b.Version || done {
		return none, errNothingToDo
	}
	for _, id := range b.Beside {
		if other, err := tx.Item(id); err != nil {
			return none, err
		} else if other == nil {
			return none, errContextGone
		}
	}
	return *it, nil
}

// How much of the Mind goes to the model with an item.
const (
	mostFound     = 20 // entries that the watch found
	mostClosest   = 5  // others, by their words
	mostQuestions = 5
	mostNearest   = 3 // earlier items
)

// distilContext picks what an item is read against, and names the other items whose words are in that.
func distilContext(tx *store.Tx, it item.Item) (in distill.Input, beside []int64, err error) {
	settings, err := tx.Settings()
	if err != nil {
		return in, nil, err
	}
	// Agents can read what a model makes of an open source, so it must not be shown a closed one.
	v := agentFilterIn(settings)
	v.active = v.shows(it.Source)
	in.Item = it
	if in.Related, err = relatedEntries(tx, it, v); err != nil {
		return in, nil, err
	}
	in.Related = without(in.Related, func(e mind.Entry) bool { return e.WrittenIn.Is(it) })
	if it.Distinction != nil {
		for _, id := range firstOf(it.Distinction.Nearest, mostNearest) {
			near, err := tx.Item(id)
			if err != nil {
				return in, nil, err
			}
			if near != nil && near.ID != it.ID && v.shows(near.Source) {
				in.Nearest, beside = append(in.Nearest, *near), append(beside, id)
			}
		}
	}
	for _, e := range without(in.Related, func(e mind.Entry) bool { return !byModel(e) }) {
		history, err := tx.Revisions(e.Key)
		if err != nil {
			return in, nil, err
		}
		for _, r := range history {
			if id := r.Entry.Origin.Item; id != 0 && id != it.ID {
				beside = append(beside, id)
			}
		}
	}
	return in, beside, nil
}

func relatedEntries(tx *store.Tx, it item.Item, v agentFilter) ([]mind.Entry, error) {
	entries, err := tx.WatchedEntries()
	if err != nil {
		return nil, err
	}
	evidence, err := tx.EvidenceFromItem(it.ID)
	if err != nil {
		return nil, err
	}
	found := map[string]float64{}
	for _, ev := range evidence {
		if ev.Label == mind.Tripped {
			ev.Score = math.Inf(1)
		}
		found[ev.Key] = max(found[ev.Key], ev.Score)
	}
	entries = v.entries(entries)
	closeness := closenessTo(it, entries)
	slices.SortStableFunc(entries, func(a, b mind.Entry) int {
		return cmp.Or(cmp.Compare(found[b.Key], found[a.Key]), cmp.Compare(closeness[b.Key], closeness[a.Key]), cmp.Compare(b.Born.Seq, a.Born.Seq))
	})
	var watched, closest, questions []mind.Entry
	for _, e := range entries {
		switch _, isFound := found[e.Key]; {
		case isFound:
			watched = append(watched, e)
		case e.Kind == mind.Question:
			questions = append(questions, e)
		default:
			closest = append(closest, e)
		}
	}
	// In a small Mind every entry goes, since a model can see a bearing that shares no word.
	if len(closest) > mostClosest {
		closest = without(closest, func(e mind.Entry) bool { return closeness[e.Key] == 0 })
	}
	return slices.Concat(firstOf(watched, mostFound), firstOf(closest, mostClosest), firstOf(questions, mostQuestions)), nil
}

// closenessTo scores each entry by the words it shares with an item. A word that many entries have counts for little.
func closenessTo(it item.Item, entries []mind.Entry) map[string]float64 {
	inItem := map[string]bool{}
	for _, own := range it.Own() {
		for _, term := range english.Terms(own) {
			inItem[term] = !english.IsStopTerm(term)
		}
	}
	shared, holders := map[string][]string{}, map[string]int{}
	for _, e := range entries {
		q := e.Query()
		terms := english.Terms(strings.Join(slices.Concat([]string{q.Text}, q.Cues, q.Context, e.IfMentions, e.IfNumber), ". "))
		slices.Sort(terms)
		for _, term := range slices.Compact(terms) {
			if inItem[term] {
				shared[e.Key] = append(shared[e.Key], term)
				holders[term]++
			}
		}
	}
	closeness := map[string]float64{}
	for key, terms := range shared {
		for _, term := range terms {
			closeness[key] += math.Log1p(float64(len(entries)) / float64(holders[term]))
		}
	}
	return closeness
}

func firstOf[T any](list []T, n int) []T { return list[:min(len(list), n)] }

const distillations store.RecordSet[Distillation] = "distillation"

// The paths that a distillation can take. Both go through the verifier.
const (
	FastPath   = "fast"
	WholeStack = "whole"
)

// A Distillation is the record of what a model made of one version of an item.
type Distillation struct {
	Item    int64     `json:"item"`
	Version int       `json:"version"`
	Title   string    `json:"title"`
	Source  string    `json:"source"`
	At      time.Time `json:"at"`
	Model   string    `json:"model"`
	Why     string    `json:"why"` // it was worth a call
	Parts   int       `json:"parts"`
	Unread  string    `json:"unread,omitempty"` // why no model was called, if none was

	Framework    string                `json:"framework"`
	BlindSpots   []string              `json:"blind_spots"`
	GivesOrders  bool                  `json:"gives_orders"`
	Distinctions []distill.Distinction `json:"distinctions"`
	Applied      []Effect              `json:"applied"`
	Rejections   []distill.Rejection   `json:"rejections"`

	Path    string `json:"path"`
	PathWhy string `json:"path_why"`
	Hands   int    `json:"hands_started"`

	// Beside has the other items whose words the model was shown, and so may have repeated.
	Beside []int64 `json:"beside,omitempty"`
	// Redacted says that one of those was forgotten, and the model's remarks with it.
	Redacted bool `json:"redacted,omitempty"`
}

// An Effect is one thing that a distillation did to an entry.
type Effect struct {
	Key  string    `json:"key"`
	Kind mind.Kind `json:"kind"`
	// Did is made, revised, answered, merged, proposed, or an evidence label.
	Did   string `json:"did"`
	Text  string `json:"text,omitempty"`
	Quote string `json:"quote,omitempty"`
}

const (
	didMake    = "made"
	didRevise  = "revised"
	didAnswer  = "answered"
	didMerge   = "merged"
	didPropose = "proposed"
)

func versionID(item int64, version int) string { return fmt.Sprintf("%d.%d", item, version) }

// distilled reports whether that version of an item has been distilled.
func distilled(tx *store.Tx, item int64, version int) (bool, error) {
	d, err := distillations.Get(tx, versionID(item, version))
	return d != nil, err
}

// Distillation returns the record for an item as it now stands.
func (a *App) Distillation(ctx context.Context, itemRef string) (Distillation, error) {
	if err := a.caller.Needs(ReadModelWork); err != nil {
		return Distillation{}, err
	}
	return read(ctx, a, func(tx *store.Tx) (none Distillation, err error) {
		it, err := findItem(tx, itemRef)
		if err != nil {
			return none, err
		}
		d, err := distillations.Get(tx, versionID(it.ID, it.Version))
		if err != nil {
			return none, err
		}
		if d == nil {
			return none, fault.NotFound(fmt.Sprintf("item %d has not been distilled", it.ID), fmt.Sprintf("`distill %d` has a model read it", it.ID))
		}
		return *d, nil
	})
}

// Distil has the model read an item, unless it has, and waits for it. If the model fails, calling again retries.
func (a *App) Distil(ctx context.Context, itemRef string) (Distillation, error) {
	if err := a.mayAsk(""); err != nil {
		return Distillation{}, err
	}
	it, err := a.Item(ctx, itemRef)
	if err != nil {
		return Distillation{}, err
	}
	itemRef = fmt.Sprint(it.ID)
	if d, err := a.Distillation(ctx, itemRef); err == nil {
		return d, nil
	}
	if _, err := a.QueueDistillation(ctx, []string{itemRef}, ""); err != nil {
		return Distillation{}, err
	}
	worked, failure := a.Work(ctx, JobFilter{Item: it.ID})
	d, err := a.Distillation(ctx, itemRef)
	if err != nil {
		err = cmp.Or(failure, fault.Failed(cmp.Or(strings.Join(worked.Errors, "; "), "the model has not read it yet"), "the item is stored; `jobs` says what waits"))
	}
	return d, err
}

// DistilText stores a text as an item, and distils it.
func (a *App) DistilText(ctx context.Context, source, text string) (Distillation, error) {
	if err := a.mayAsk(""); err != nil {
		return Distillation{}, err
	}
	in, err := a.IngestText(ctx, source, strings.NewReader(text))
	switch {
	case err != nil:
		return Distillation{}, err
	case len(in.Errors) > 0:
		return Distillation{}, fault.Invalid(strings.Join(in.Errors, "; "), "nothing was stored")
	case !in.Alone():
		return Distillation{}, fault.Refused("that item was forgotten, and is not read again", "")
	}
	return a.Distil(ctx, fmt.Sprint(in.LastItem))
}

// Distillations returns the latest records, newest first.
func (a *App) Distillations(ctx context.Context, limit int) ([]Distillation, error) {
	if err := a.caller.Needs(ReadModelWork); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Distillation, error) {
		latest, err := distillations.Latest(tx, limit)
		return append([]Distillation{}, latest...), err
	})
}

// Rejections returns the records in which something was rejected, newest first.
func (a *App) Rejections(ctx context.Context) ([]Distillation, error) {
	if err := a.caller.Needs(ReadModelWork); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Distillation, error) {
		all, err := distillations.All(tx)
		slices.Reverse(all)
		return without(all, func(d Distillation) bool { return len(d.Rejections) == 0 }), err
	})
}

// redactDistillations removes a model's remarks on other items, if it had a gone item before it when it wrote them.
func redactDistillations(tx *store.Tx, gone map[int64]bool) error {
	sawGone := func(beside []int64) bool { return slices.ContainsFunc(beside, func(id int64) bool { return gone[id] }) }
	records, err := distillations.All(tx)
	if err != nil {
		return err
	}
	for _, d := range records {
		if sawGone(d.Beside) {
			if err := distillations.Put(tx, store.Tag{ID: versionID(d.Item, d.Version), Item: d.Item}, d.redacted()); err != nil {
				return err
			}
		}
	}
	places, err := bookmarks.All(tx)
	for _, b := range places {
		if err == nil && sawGone(b.Beside) {
			err = bookmarks.Delete(tx, b.tag().ID)
		}
	}
	return err
}

func (d Distillation) redacted() Distillation {
	d.Redacted, d.Framework, d.PathWhy, d.Beside = true, "", "", nil
	d.BlindSpots, d.Distinctions, d.Applied, d.Rejections = []string{}, []distill.Distinction{}, []Effect{}, []distill.Rejection{}
	return d
}

// renumberDistillation moves a record to the ids and keys that its items and entries have in this Mind.
func (m *merge) renumberDistillation(r *archive.Record) bool {
	var d Distillation
	if json.Unmarshal(r.Body, &d) != nil {
		return false
	}
	for i, id := range d.Beside {
		d.Beside[i] = m.items[id]
	}
	for i, effect := range d.Applied {
		if key := m.keys[effect.Key]; key != "" {
			d.Applied[i].Key = key
		}
	}
	if d.Item = r.Item; slices.Contains(d.Beside, 0) {
		d = d.redacted()
	}
	var err error
	r.ID = versionID(d.Item, d.Version)
	r.Body, err = json.Marshal(d)
	return err == nil
}
