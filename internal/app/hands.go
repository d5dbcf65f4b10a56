package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// The states of a run.
const (
	HandWaiting   = "waiting"
	HandDone      = "done"
	HandCancelled = "cancelled" // never stored: it is waiting, and has no job
	HandDropped   = "dropped"   // its entry closed first
	HandForgotten = "forgotten" // it had read an item that was forgotten
)

// A HandName identifies a run. It has no words of a model's or an item's.
type HandName struct {
	ID      string      `json:"id"`
	Cause   hands.Cause `json:"cause"`
	State   string      `json:"state"`
	Started time.Time   `json:"started"`
}

// A Hand is one run, with its trail once it is done.
type Hand struct {
	HandName
	Key       string    `json:"key"`
	Requested bool      `json:"requested"`
	Parent    string    `json:"parent,omitempty"` // the run whose question this is
	Depth     int       `json:"depth"`
	Problem   string    `json:"problem,omitempty"` // why the last try failed
	Matter    string    `json:"matter,omitempty"`
	Stakes    string    `json:"stakes,omitempty"`
	Finished  time.Time `json:"finished,omitzero"`

	Trail     *hands.Trail   `json:"trail,omitempty"`
	Examined  bool           `json:"examined"`
	Proposals []HandProposal `json:"proposals,omitempty"`
	Questions []HandQuestion `json:"questions,omitempty"`
}

// A handRecord is a run as it is stored, so its fields may be added to but never renamed.
type handRecord struct {
	Hand
	Covers  []string      `json:"covers,omitempty"`  // the causes that need no other run
	Items   []int64       `json:"items,omitempty"`   // whose words may be in it, at any remove
	Replies []earlierCall `json:"replies,omitempty"` // until it is done
}

const handRecords store.RecordSet[handRecord] = "hands"

func (r handRecord) put(tx *store.Tx) error {
	return handRecords.Put(tx, store.Tag{ID: r.ID, State: r.State, Key: r.Key}, r)
}

const handPrefix = "Hand "

// origin marks what a run wrote. It names no source, so the filter hides it unless all are open.
func (h HandName) origin() mind.Origin { return mind.Origin{Kind: mind.Model, Name: handPrefix + h.ID} }

// handBehind returns the run that wrote something, or nil.
func handBehind(tx *store.Tx, o mind.Origin) (*handRecord, error) {
	if id, ok := strings.CutPrefix(o.Name, handPrefix); ok && o.Kind == mind.Model {
		return handRecords.Get(tx, id)
	}
	return nil, nil
}

func allHands(tx *store.Tx) ([]handRecord, error) {
	records, err := handRecords.All(tx)
	for i := 0; i < len(records) && err == nil; i++ {
		err = records[i].noteCancelled(tx)
	}
	return records, err
}

// Hands lists the runs, newest first.
func (a *App) Hands(ctx context.Context, limit int) ([]Hand, error) {
	if err := a.caller.Needs(ReadModelWork); err != nil {
		return nil, err
	}
	if err := checkLimit(limit); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Hand, error) {
		records, err := allHands(tx)
		slices.Reverse(records)
		slices.SortStableFunc(records, func(a, b handRecord) int { return b.Started.Compare(a.Started) })
		runs := []Hand{}
		for _, r := range records[:min(limit, len(records))] {
			r.Problem = a.causeTold(r.Problem)
			runs = append(runs, r.Hand)
		}
		return runs, err
	})
}

// Hand returns one run.
func (a *App) Hand(ctx context.Context, id string) (Hand, error) {
	if err := a.caller.Needs(ReadModelWork); err != nil {
		return Hand{}, err
	}
	return read(ctx, a, func(tx *store.Tx) (Hand, error) {
		r, err := handRecords.Get(tx, strings.ToLower(strings.TrimSpace(id)))
		if err != nil {
			return Hand{}, err
		}
		if r == nil {
			return Hand{}, fault.NotFound(fmt.Sprintf("there is no run %q", id), "`hands` lists them")
		}
		r.Problem = a.causeTold(r.Problem)
		err = cmp.Or(r.noteCancelled(tx), r.noteAnswers(tx))
		return r.Hand, err
	})
}

// handsAbout names the runs about an entry that had started by now.
func handsAbout(tx *store.Tx, key string) (names []HandName, err error) {
	records, err := handRecords.About(tx, key)
	for _, r := range records {
		if err := r.noteCancelled(tx); err != nil {
			return nil, err
		}
		if !r.Started.After(tx.Now) {
			names = append(names, r.HandName)
		}
	}
	return names, err
}

// ErrNoModel is in the chain of the error for model work that has no model to do it.
var ErrNoModel = llm.ErrUnavailable

// Challenge has a Hand challenge an entry, and waits for it. With no model it
// queues nothing. If the model fails, the run is returned too, and stays queued.
func (a *App) Challenge(ctx context.Context, key, model string) (Hand, error) {
	id, err := a.QueueChallenge(ctx, key, model)
	if err != nil {
		return Hand{}, err
	}
	return a.await(ctx, id)
}

// QueueChallenge is Challenge for a daemon or a worker to run. It returns the run's id.
func (a *App) QueueChallenge(ctx context.Context, key, model string) (string, error) {
	if err := a.mayAsk(model); err != nil {
		return "", err
	}
	e, err := read(ctx, a, func(tx *store.Tx) (mind.Entry, error) { return a.find(tx, key) })
	if err == nil {
		err = checkClaims(e.Key, e.Kind)
	}
	if err != nil {
		return "", err
	}
	return a.queueHand(ctx, e.Key, hands.Challenge, model)
}

// An Investigation is a question, and what was done about it.
type Investigation struct {
	Question  Entry    `json:"question"`
	ModelUsed bool     `json:"model_used"`
	Run       *Hand    `json:"run,omitempty"`
	Results   []Result `json:"results,omitempty"` // of a search, if no run finished
}

const searchedInstead = 5

// Investigate holds a question for the Hands, and waits for one to look into it.
// With no model it searches the Mind. It does so too if the model fails, and returns the cause.
func (a *App) Investigate(ctx context.Context, text, model string, noModel bool) (in Investigation, err error) {
	if err := a.mayAsk(model); err != nil {
		return in, err
	}
	held, err := a.Hold(ctx, Holding{Kind: mind.Question, Draft: mind.Draft{Value: &text, RoutedTo: new(mind.ToHands)}})
	if err != nil {
		return in, err
	}
	in.Question = held.Entry
	var failure error
	if !noModel {
		var run Hand
		if run, failure = a.request(ctx, held.Key, hands.Question, model); run.ID != "" {
			in.Run, in.ModelUsed = &run, failure == nil
		}
	}
	if in.ModelUsed {
		return in, nil
	}
	if errors.Is(failure, ErrNoModel) {
		failure = nil
	}
	found, err := a.Recall(ctx, held.Value, searchedInstead+1)
	found = without(found, func(r Result) bool { return r.ID == held.Key })
	in.Results = found[:min(len(found), searchedInstead)]
	return in, cmp.Or(failure, err)
}

func (a *App) request(ctx context.Context, key string, cause hands.Cause, model string) (Hand, error) {
	id, err := a.queueHand(ctx, key, cause, model)
	if err != nil {
		return Hand{}, err
	}
	return a.await(ctx, id)
}

func (a *App) queueHand(ctx context.Context, key string, cause hands.Cause, model string) (string, error) {
	if _, err := a.model(ctx, model); err != nil {
		return "", a.failureTold(err)
	}
	return write(ctx, a, func(tx *store.Tx) (string, error) { return a.queueRequested(tx, key, cause, model) })
}

// await runs a Hand or, if another process has taken it up, waits for that.
func (a *App) await(ctx context.Context, id string) (Hand, error) {
	const pause, patience = 200 * time.Millisecond, 15 * time.Minute
	for waited := time.Duration(0); ; waited += pause {
		worked, failure := a.Work(ctx, JobFilter{Run: id})
		run, err := a.Hand(ctx, id)
		if err != nil || run.State == HandDone {
			return run, err
		}
		if cause := cmp.Or(strings.Join(worked.Errors, "; "), run.Problem); failure != nil || cause != "" || run.State != HandWaiting || waited > patience {
			return run, cmp.Or(failure, fault.Failed(cmp.Or(cause, "the run did not finish; `jobs` says why"), ""))
		}
		select {
		case <-ctx.Done():
			return run, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// queueRequested takes up a run that is already waiting, so that its finished calls are not paid for again.
func (a *App) queueRequested(tx *store.Tx, key string, cause hands.Cause, model string) (string, error) {
	waiting, err := handRecords.In(tx, HandWaiting)
	if err != nil {
		return "", err
	}
	for _, r := range waiting {
		if r.Key == key {
			r.Problem = "" // it was an earlier try's
			return r.ID, cmp.Or(r.put(tx), r.enqueue(tx, model), tx.Resume())
		}
	}
	s, err := a.state(tx)
	if err != nil {
		return "", err
	}
	e, ok := s.Entry(key)
	if !ok {
		return "", mind.NoSuchEntry(key)
	}
	r := handRecord{Hand: Hand{HandName: HandName{Cause: cause}, Key: key, Requested: true, Depth: 1}}
	for _, call := range callsFor(s, e) {
		r.Covers = append(r.Covers, call.id)
	}
	err = r.start(tx, model)
	return r.ID, err
}

// A handCall is one reason to start a Hand. Its id lasts as long as the reason does.
type handCall struct {
	cause hands.Cause
	id    string
}

var causeOrder = []hands.Cause{hands.Tripped, hands.Certainty, hands.Question, hands.Opportunity, hands.Anomaly}

// callsFor returns an entry's reasons for a Hand, in causeOrder.
func callsFor(s mind.State, e mind.Entry) (calls []handCall) {
	if e.Status != mind.Open {
		return nil
	}
	add := func(cause hands.Cause, occasion ...any) {
		calls = append(calls, handCall{cause, digestOf(cause, e.Key, e.Born.At.UnixMicro(), e.Value, occasion)})
	}
	high := func() bool { return len(s.Stakes(e).High) > 0 }
	if e.Kind == mind.Decision {
		if alert, _ := s.Alert(e); alert.Kind == mind.AlertTripped && high() {
			add(hands.Tripped, e.Seen.Seq) // once for each time that the alert opens
		}
	}
	switch {
	case e.Overconfident():
		add(hands.Certainty, e.Confidence, e.Alternatives, e.Changed.Seq, e.Seen.Seq)
	case e.Kind == mind.Question && e.RoutedTo == mind.ToHands:
		add(hands.Question)
	case e.Kind == mind.Opportunity && high():
		add(hands.Opportunity)
	case e.ActiveAt(s.Now):
		add(hands.Anomaly)
	}
	return calls
}

// startDueHands starts, within the budget, a Hand for each thing that calls for one.
func (a *App) startDueHands(tx *store.Tx) (started int, err error) {
	settings, err := tx.Settings()
	if err != nil {
		return 0, err
	}
	earlier, err := allHands(tx)
	if err != nil {
		return 0, err
	}
	left := config.Values(settings).Int(config.HandsDailyRuns)
	for _, r := range earlier {
		if !r.Requested && r.Started.In(tx.Now.Location()).Format(time.DateOnly) == tx.Now.Format(time.DateOnly) {
			left--
		}
	}
	if left <= 0 {
		return 0, nil
	}
	s, err := a.state(tx)
	if err != nil {
		return 0, err
	}
	due := dueHands(s, earlier, config.Values(settings).Int(config.HandsDepth))
	for _, r := range due[:min(left, len(due))] {
		if err := r.start(tx, ""); err != nil {
			return started, err
		}
		started++
	}
	return started, nil
}

// dueHands returns a run for each entry with a cause that has had none, highest stakes first.
func dueHands(s mind.State, earlier []handRecord, deepest int) (due []handRecord) {
	covered, busy, byOrigin := map[string]bool{}, map[string]bool{}, map[mind.Origin]handRecord{}
	for _, r := range earlier {
		for _, id := range r.Covers {
			covered[id] = true
		}
		busy[r.Key], byOrigin[r.origin()] = busy[r.Key] || r.State == HandWaiting, r
	}
	stakes := map[string]int{}
	for _, e := range s.Entries {
		calls := without(callsFor(s, e), func(c handCall) bool { return covered[c.id] })
		parent := byOrigin[e.Origin]
		if len(calls) == 0 || busy[e.Key] || parent.Depth >= max(deepest, 1) {
			continue
		}
		r := handRecord{Hand: Hand{HandName: HandName{Cause: calls[0].cause}, Key: e.Key, Parent: parent.ID, Depth: parent.Depth + 1}}
		for _, call := range calls {
			r.Covers = append(r.Covers, call.id)
		}
		due, stakes[e.Key] = append(due, r), len(s.Stakes(e).High)
	}
	slices.SortStableFunc(due, func(a, b handRecord) int {
		return cmp.Or(stakes[b.Key]-stakes[a.Key], slices.Index(causeOrder, a.Cause)-slices.Index(causeOrder, b.Cause), a.Depth-b.Depth)
	})
	return due
}

// forgetInHands empties each run that drew on a gone item, and removes what it
// proposed and asked. A model may have put the words anywhere, so none of its text is kept.
func forgetInHands(tx *store.Tx, gone map[int64]bool, done *Forgotten) error {
	runs, err := handRecords.All(tx)
	if err != nil {
		return err
	}
	var emptied []handRecord
	for _, r := range runs {
		e, err := tx.Entry(r.Key)
		if err != nil {
			return err
		}
		entryGoes := e != nil && e.Origin.Kind == mind.Model && gone[e.Origin.Item] // and takes the record with it
		if !entryGoes && !slices.ContainsFunc(r.Items, func(id int64) bool { return gone[id] }) {
			continue
		}
		if err := r.emptied().put(tx); err != nil {
			return err
		}
		emptied = append(emptied, r)
	}
	if len(emptied) == 0 {
		return nil
	}
	return removeWritten(tx, done, func(o mind.Origin) bool {
		return slices.ContainsFunc(emptied, func(r handRecord) bool { return o == r.origin() })
	})
}

// emptied keeps only what stops the same cause from starting another run. One that is waiting starts afresh.
func (r handRecord) emptied() handRecord {
	if r.State == HandDone {
		r.State = HandForgotten
	}
	return handRecord{Covers: r.Covers, Hand: Hand{
		HandName: r.HandName, Key: r.Key, Requested: r.Requested, Parent: r.Parent, Depth: r.Depth, Finished: r.Finished, Examined: r.Examined,
	}}
}

// removeWritten goes by origin and not by a run's own lists, since an import can rename entries.
func removeWritten(tx *store.Tx, done *Forgotten, drawn func(mind.Origin) bool) error {
	proposals, err := tx.EvidenceFromItem(0)
	if err != nil {
		return err
	}
	proposals = without(proposals, func(ev mind.Evidence) bool { return !drawn(ev.Judge) })
	done.Evidence += len(proposals)
	if err := tx.RemoveEvidence(proposals...); err != nil {
		return err
	}
	revisions, err := tx.AllRevisions()
	if err != nil {
		return err
	}
	for key, history := range byKey(revisions) {
		kept := without(history, func(r mind.Revision) bool { return drawn(r.Entry.Origin) })
		if len(kept) == len(history) {
			continue
		}
		if drawn(history[len(history)-1].Entry.Origin) {
			kept = nil
			done.Entries++
		}
		if err := tx.RewriteHistory(key, kept); err != nil {
			return err
		}
	}
	return nil
}

// renumberHand mends a run from another Mind, so that forgetting an item here still finds it.
func (m *merge) renumberHand(record *archive.Record) bool {
	var r handRecord
	err := json.Unmarshal(record.Body, &r)
	if err != nil || r.State == HandWaiting { // its job stays behind
		return false
	}
	r.Key = record.Key
	for i, id := range r.Items {
		r.Items[i] = m.items[id]
	}
	for i, p := range r.Proposals {
		r.Proposals[i].Key = cmp.Or(m.keys[p.Key], p.Key)
	}
	for i, q := range r.Questions {
		r.Questions[i].Key = cmp.Or(m.keys[q.Key], q.Key)
	}
	if r.Trail != nil {
		for i, c := range r.Trail.First.Evidence {
			r.Trail.First.Evidence[i].Item = m.items[c.Item]
		}
		for i, c := range r.Trail.Result.Evidence {
			r.Trail.Result.Evidence[i].Item = m.items[c.Item]
		}
	}
	if slices.Contains(r.Items, 0) { // it read what this Mind has forgotten
		err = removeWritten(m.tx, &Forgotten{}, func(o mind.Origin) bool { return o == r.origin() })
		r = r.emptied()
	}
	record.State = r.State
	record.Body, _ = json.Marshal(r) // it was just decoded
	return err == nil
}
