package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app/jobs"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// An earlierCall is a reply that has been paid for.
type earlierCall struct {
	Request string          `json:"request"` // a digest
	Model   string          `json:"model"`
	Reply   json.RawMessage `json:"reply"`
}

// A handTry is one attempt at a run. As a Model, it replays what earlier attempts were told.
type handTry struct {
	*handLibrary
	run     handRecord
	task    hands.Task
	subject mind.Entry
	high    bool // its stakes

	model      llm.Model
	modelName  string
	replies    []earlierCall
	callFailed bool
}

func (a *App) runHand(ctx context.Context, j store.Job) error {
	t, err := write(ctx, a, func(tx *store.Tx) (*handTry, error) { return a.takeUp(tx, j.Run) })
	if t == nil || err != nil {
		return err
	}
	if t.model, err = a.model(ctx, j.Model); err != nil {
		return err
	}
	t.modelName = j.Model
	reviewed, err := hands.Run(ctx, t, t.handLibrary, t.task)
	if err == nil {
		err = t.update(ctx, func(tx *store.Tx, r *handRecord) error { return t.apply(tx, r, reviewed) })
	}
	if err != nil && ctx.Err() == nil {
		if !t.callFailed && len(t.replies) > 0 {
			t.replies = t.replies[:len(t.replies)-1] // replaying it would only fail again
		}
		_ = t.save(ctx, err.Error()) // the run's own error is the one to report
	}
	return err
}

// takeUp returns nil for a run that has nothing left to do.
func (a *App) takeUp(tx *store.Tx, id string) (*handTry, error) {
	r, err := handRecords.Get(tx, id)
	if r == nil || r.State != HandWaiting {
		return nil, err
	}
	hand := a.writingAs(r.origin())
	s, err := hand.state(tx)
	if err != nil {
		return nil, err
	}
	e, ok := s.Entry(r.Key)
	if !ok || (e.Status != mind.Open && !r.Requested) {
		r.State, r.Replies = HandDropped, nil
		return nil, r.put(tx)
	}
	stakes := s.Stakes(e)
	return &handTry{
		handLibrary: &handLibrary{app: hand, items: map[int64]bool{}, entries: map[string]mind.Entry{}},
		run:         *r, subject: e, high: len(stakes.High) > 0,
		task: hands.Task{Cause: r.Cause, Key: e.Key, Value: e.Value, Stakes: stakes.String(), Date: tx.Now.Format(time.DateOnly)},
	}, nil
}

func (t *handTry) Complete(ctx context.Context, r llm.Request) (llm.Reply, error) {
	request := digestOf(t.modelName, r.Role, r.System, r.Prompt)
	if n := len(t.replies); n < len(t.run.Replies) && t.run.Replies[n].Request == request {
		earlier := t.run.Replies[n]
		t.replies = append(t.replies, earlier)
		return llm.Reply{JSON: earlier.Reply, Usage: llm.Usage{Model: earlier.Model}}, nil
	}
	reply, err := t.model.Complete(ctx, r)
	if t.callFailed = err != nil || !json.Valid(reply.JSON); t.callFailed {
		return reply, err
	}
	t.replies = append(t.replies, earlierCall{Request: request, Model: reply.Model, Reply: secret.MaskAll(reply.JSON)})
	return reply, t.save(ctx, "")
}

func (t *handTry) save(ctx context.Context, problem string) error {
	return t.update(ctx, func(_ *store.Tx, r *handRecord) error {
		r.Replies, r.Problem = t.replies, problem
		return nil
	})
}

// update changes a run that is still waiting, unless something that it read has been forgotten since.
func (t *handTry) update(ctx context.Context, change func(*store.Tx, *handRecord) error) error {
	_, err := write(ctx, t.app, func(tx *store.Tx) (none struct{}, err error) {
		r, err := handRecords.Get(tx, t.run.ID)
		if r == nil || r.State != HandWaiting {
			return none, err
		}
		r.Items = slices.Sorted(maps.Keys(t.items))
		for _, id := range r.Items {
			if it, err := tx.Item(id); err != nil {
				return none, err
			} else if it == nil {
				return none, fault.Failed("an item was forgotten while a Hand was reading it", "the next try starts afresh")
			}
		}
		if err := change(tx, r); err != nil {
			return none, err
		}
		return none, r.put(tx)
	})
	return err
}

// start gives a run its id, stores it and queues it.
func (r *handRecord) start(tx *store.Tx, model string) error {
	r.State, r.Started = HandWaiting, tx.Now
	for r.ID == "" {
		id := "h-" + digestOf(r.Key, tx.Mark())[:6]
		taken, err := handRecords.Get(tx, id)
		if err != nil {
			return err
		}
		if taken == nil {
			r.ID = id
		}
	}
	if err := r.put(tx); err != nil {
		return err
	}
	return r.enqueue(tx, model)
}

// enqueue also gives a parked job its attempts back.
func (r *handRecord) enqueue(tx *store.Tx, model string) error {
	j, err := r.job(tx)
	if j != nil && j.State == store.JobParked {
		err = tx.DeleteJob(j.ID)
	}
	if err != nil {
		return err
	}
	return tx.AddJob(store.Job{Kind: jobs.Hand, Run: r.ID, Model: model, Why: string(r.Cause), Urgent: r.Requested})
}

func (r *handRecord) job(tx *store.Tx) (*store.Job, error) {
	return tx.JobOfRun(jobs.Hand, r.ID)
}

func (r *handRecord) noteCancelled(tx *store.Tx) error {
	if r.State != HandWaiting {
		return nil
	}
	j, err := r.job(tx)
	if j == nil {
		r.State = HandCancelled
	}
	return err
}

// noteAnswers says what has become of the run's proposals.
func (r *handRecord) noteAnswers(tx *store.Tx) error {
	for i, p := range r.Proposals {
		evidence, evidenceErr := tx.Evidence(p.Key)
		history, historyErr := tx.Revisions(p.Key)
		if err := cmp.Or(evidenceErr, historyErr); err != nil {
			return err
		}
		at := slices.IndexFunc(evidence, func(ev mind.Evidence) bool { return ev.Proposal != nil && ev.Proposal.ID == p.ID })
		if at < 0 || len(history) == 0 || !history[len(history)-1].Entry.Seen.Covers(evidence[at]) {
			continue
		}
		r.Proposals[i].Outcome = "closed"
		if slices.ContainsFunc(history, func(made mind.Revision) bool {
			return made.Seq > evidence[at].Seq && strings.HasPrefix(made.Reason, proposedBy) &&
				reflect.DeepEqual(evidence[at].Proposal.Draft.Over(made.Entry.Clone(), made.At), made.Entry.Content)
		}) {
			r.Proposals[i].Outcome = "accepted"
		}
	}
	return nil
}

func digestOf(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:8])
}

// unsure is the confidence below which a high-stakes anomaly goes to the person.
const unsure = 0.5

// A HandProposal is a revision that a run proposed, or why it could not.
type HandProposal struct {
	Key     string `json:"key"`
	ID      string `json:"id,omitempty"`
	Summary string `json:"summary,omitempty"`
	Reason  string `json:"reason"`
	NotMade string `json:"not_made,omitempty"`
	Outcome string `json:"outcome,omitempty"` // accepted or closed, once it is no longer open
}

// A HandQuestion is a question that a run opened.
type HandQuestion struct {
	Key string `json:"key"`
	hands.OpenQuestion
}

// apply is the one way that a Hand reaches the Mind.
func (t *handTry) apply(tx *store.Tx, r *handRecord, reviewed hands.Reviewed) (err error) {
	trail, ok := reviewed.Trail()
	if !ok {
		return fault.Refused("a result that has not been through both critics cannot be stored", "")
	}
	r.State, r.Finished, r.Trail, r.Replies, r.Problem = HandDone, tx.Now, &trail, nil, ""
	r.Matter, r.Stakes = t.task.Value, t.task.Stakes
	for _, p := range trail.Result.Proposals {
		made, err := t.propose(tx, p)
		if err != nil {
			return err
		}
		r.Proposals = append(r.Proposals, made)
	}
	settings, err := tx.Settings()
	if err != nil {
		return err
	}
	if r.Questions, err = t.ask(tx, t.routed(trail.Result, config.Values(settings).Int(config.HandsDepth))); err != nil {
		return err
	}
	e, err := unchanged(tx, t.subject)
	if e == nil || !e.Overconfident() {
		return err
	}
	r.Examined = true
	_, err = t.app.apply(tx, mind.Change{Action: mind.Examine, Key: e.Key, Origin: t.app.caller.Origin}, Seeing(), nil)
	return err
}

// unchanged returns an entry as it is now, or nil if it has closed or no longer says what was read.
func unchanged(tx *store.Tx, read mind.Entry) (*mind.Entry, error) {
	e, err := tx.Entry(read.Key)
	if e == nil || e.Status != mind.Open || !reflect.DeepEqual(e.Content, read.Content) {
		return nil, err
	}
	return e, nil
}

func (t *handTry) propose(tx *store.Tx, p hands.Proposal) (HandProposal, error) {
	made := HandProposal{Key: p.Entry, Reason: p.Reason, NotMade: "the entry changed while the Hand worked"}
	e, err := unchanged(tx, t.entries[p.Entry])
	if e == nil {
		return made, err
	}
	proposal, err := propose(tx.Entry, *e, mind.Draft{Value: &p.Value, Alternatives: p.Alternatives, Confidence: &p.Confidence}, tx.Now)
	if err == nil && proposal == nil {
		made.NotMade = "the entry already says that"
		return made, nil
	}
	if err == nil {
		_, err = addProposal(tx, *e, proposal, t.app.caller.Origin, p.Reason)
	}
	if code := fault.CodeOf(err); code == fault.CodeInvalid || code == fault.CodeRefused || code == fault.CodeStale {
		made.NotMade = err.Error()
		return made, nil
	}
	if err != nil {
		return made, err
	}
	made.ID, made.Summary, made.NotMade = proposal.ID, proposal.Summary, ""
	return made, nil
}

// routed ends a chain of Hands at its limit, and lets an anomaly reach the
// person only if the stakes are high and the Hand is still unsure.
func (t *handTry) routed(result hands.Result, deepest int) []hands.OpenQuestion {
	questions, anomaly := slices.Clone(result.Questions), t.run.Cause == hands.Anomaly
	needsPerson := anomaly && t.high && result.Confidence < unsure
	for i, q := range questions {
		if (q.RoutedTo == mind.ToHands && t.run.Depth >= deepest) || (q.RoutedTo == mind.ToHuman && anomaly && !needsPerson) {
			questions[i].RoutedTo = mind.ToFirehose
		}
	}
	if needsPerson && !slices.ContainsFunc(questions, func(q hands.OpenQuestion) bool { return q.RoutedTo == mind.ToHuman }) {
		text := fmt.Sprintf(`What could explain "%s"? A Hand looked, and is unsure.`, display.Short(t.task.Value, passageForHand))
		questions = append(questions, hands.OpenQuestion{Text: text, RoutedTo: mind.ToHuman})
	}
	return questions
}

// ask opens the questions that nobody has asked before.
func (t *handTry) ask(tx *store.Tx, questions []hands.OpenQuestion) (opened []HandQuestion, err error) {
	for _, q := range questions {
		entries, err := tx.Entries()
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(entries, func(e mind.Entry) bool {
			return e.Kind == mind.Question && validate.Fold(e.Value) == validate.Fold(q.Text)
		}) {
			continue
		}
		draft := mind.Draft{Value: &q.Text, RoutedTo: &q.RoutedTo}
		changed, err := t.app.apply(tx, mind.Change{Action: mind.Hold, Kind: mind.Question, Draft: draft, Origin: t.app.caller.Origin}, Seeing(), nil)
		if err != nil {
			return nil, err
		}
		opened = append(opened, HandQuestion{changed.Key, q})
	}
	return opened, nil
}
