package app

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/adage"
	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/input/filewatch"
	"github.com/mindful-harness/mindful-harness/internal/input/sharedentry"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A Changed is an entry just after a change.
type Changed struct {
	Entry
	Action mind.Action `json:"action"`
	// Evidence is what a new or reworded entry found among the stored items, strongest first.
	Evidence []mind.Evidence `json:"evidence,omitempty"`
	// Answered is all that the change has closed or put off, and OpenAlert what it has left.
	Answered  []mind.Reason `json:"answered,omitempty"`
	OpenAlert *mind.Alert   `json:"open_alert,omitempty"`
	// Against is the best passage against a kept entry that nobody has judged.
	Against *mind.Evidence `json:"unjudged_against,omitempty"`
	// Flagged has the keys of what rests on an entry that has just moved.
	Flagged []string `json:"flagged,omitempty"`
	// NeedsJudgement has the triggers that no rule can test.
	NeedsJudgement []string `json:"needs_judgement,omitempty"`
	Warnings       []string `json:"warnings,omitempty"`
	// Judged says that a judge reads for it, and so that it can raise an alert without a rule.
	Judged bool `json:"-"`
	// Adages are the sayings that the change leans on, each with its opposite.
	Adages []adage.Pair `json:"adages,omitempty"`
}

// A Holding asks to make an entry, or to revise the one that has its key.
type Holding struct {
	Kind   mind.Kind
	Key    string // generated from the value if empty
	Draft  mind.Draft
	Reason string
	Base   int // the revision that the caller read, or 0
	InView *InView
	Share  string // the top of a repository to write it to

	Progress func(Noticed) // of judging it
}

// Hold makes or revises an entry, and checks it against what has been read.
func (a *App) Hold(ctx context.Context, h Holding) (Changed, error) {
	changed, err := a.hold(ctx, h)
	if err != nil || !changed.Kind.Claims() {
		return changed, err
	}
	// The entry is stored by now, so a judge that fails or is interrupted is only a warning.
	if err := a.judgeHeld(ctx, &changed, h.Progress); err != nil {
		changed.Warnings = append(changed.Warnings, "it is held, but not yet judged against what has been read: "+a.causeTold(err.Error()))
	}
	return changed, nil
}

// judgeHeld judges a new or reworded entry, and brings its description up to date.
func (a *App) judgeHeld(ctx context.Context, changed *Changed, progress func(Noticed)) error {
	settings, err := a.settings(ctx)
	if err != nil || !a.hasJudge(settings) {
		return err
	}
	changed.Judged = true
	noticed, err := a.Notice(ctx, Noticing{Within: Briefly, Progress: progress, forEntries: true})
	if err != nil {
		return err
	}
	changed.Warnings = append(changed.Warnings, noticed.Errors...)
	why, err := read(ctx, a, func(tx *store.Tx) (Why, error) {
		s, err := a.state(tx)
		if err != nil {
			return Why{}, err
		}
		return a.why(tx, s, changed.Key)
	})
	changed.Evidence, changed.Alert = nil, why.Alert
	if changed.Action != mind.Create {
		changed.OpenAlert = why.OpenAlert
	}
	for _, ev := range why.Evidence {
		if ev.Answer == "" {
			changed.Evidence = append(changed.Evidence, ev.Evidence)
		}
	}
	return err
}

func (a *App) hold(ctx context.Context, h Holding) (Changed, error) {
	if err := cmp.Or(a.caller.Needs(ChangeMind), a.mayDraft(&h.Draft)); err != nil {
		return Changed{}, err
	}
	var change mind.Change
	// Searching a large store takes a while, so it is done before taking the
	// write lock, and only brought up to date under it.
	defer a.store.GiveNotice()()
	var early *scan
	var file mind.Entry
	err := a.store.Skim(ctx, a.Now(), func(tx *store.Tx) (err error) {
		h := a.withKeys(tx, h)
		change = mind.Change{Action: mind.Hold, Kind: h.Kind, Key: h.Key, Draft: h.Draft, Reason: h.Reason, Base: h.Base, Origin: a.caller.Origin}
		if h.Share != "" {
			if change, file, err = a.sharing(tx, change, h.Share); err != nil {
				return err
			}
		}
		before, applied, err := a.prepare(tx, change, mind.Mark{At: tx.Now})
		if after := applied.Revision().Entry; err == nil && watchMoves(before, after) {
			early, err = scanItems(tx, after.Query(), nil)
		}
		return err
	})
	if err != nil {
		return Changed{}, err
	}
	return write(ctx, a, func(tx *store.Tx) (Changed, error) {
		changed, err := a.apply(tx, change, h.InView, early)
		if err == nil && h.Share != "" {
			err = sharedentry.Write(file, tx.Now)
		}
		return changed, err
	})
}

// A Response is something done to an entry that leaves its content as it is.
type Response struct {
	Action  mind.Action
	Key     string
	Reason  string
	Base    int       // the revision that the caller read, or 0
	Until   time.Time // for Snooze
	Outcome bool      // for Settle
	Answer  string    // for Answer
	InView  *InView
	// Examines says that Reason was asked for, as what would change the holder's mind, and so must not be blank.
	Examines bool
}

// RespondOwn lets an agent keep or retire an entry that an agent wrote.
func (a *App) RespondOwn(ctx context.Context, action mind.Action, key, reason string) (Changed, error) {
	return write(ctx, a, func(tx *store.Tx) (Changed, error) {
		e, err := a.find(tx, key)
		switch {
		case err != nil:
			return Changed{}, err
		case action != mind.Keep && action != mind.Retire:
			return Changed{}, fault.Invalid("the action is not keep or retire", "use one of those")
		case e.Origin.Kind != mind.Agent:
			return Changed{}, fault.Refused(fmt.Sprintf("%q is not an agent's entry", e.Key), "tell the person, who can answer for it")
		}
		return a.apply(tx, mind.Change{Action: action, Key: e.Key, Reason: reason, Origin: a.caller.Origin, Examines: reason != ""}, nil, nil)
	})
}

// Respond keeps, snoozes, dismisses, retires, settles, answers or pursues an entry.
func (a *App) Respond(ctx context.Context, r Response) (Changed, error) {
	if err := a.caller.Needs(AnswerAlerts); err != nil {
		return Changed{}, err
	}
	return write(ctx, a, func(tx *store.Tx) (Changed, error) {
		e, err := a.find(tx, r.Key)
		if err != nil {
			return Changed{}, err
		}
		return a.apply(tx, mind.Change{
			Action: r.Action, Key: e.Key, Reason: r.Reason, Base: r.Base, Origin: a.caller.Origin,
			Until: r.Until, Outcome: r.Outcome, Answer: r.Answer, Examines: r.Examines || r.Reason != "",
		}, r.InView, nil)
	})
}

// prepare finds the entry that a change is for and applies it, storing nothing.
func (a *App) prepare(tx *store.Tx, c mind.Change, at mind.Mark) (before *mind.Entry, applied mind.Applied, err error) {
	if c, before, err = c.Prepared(tx.Entry); err != nil {
		return nil, applied, err
	}
	v, err := a.agentFilter(tx)
	if err != nil {
		return nil, applied, err
	}
	if before != nil && before.Status != mind.Undone && v.hides(before.Origin) {
		if c.Action != mind.Hold || c.Draft.Value == nil {
			_, err = mind.Apply(nil, c, at) // fails as for any unknown key
			return nil, applied, err
		}
		return nil, applied, fault.Refused(fmt.Sprintf("the key %q is taken", c.Key), "use another")
	}
	if applied, err = mind.Apply(before, c, at); err == nil {
		err = keepsFileRules(before, c)
	}
	if err == nil && c.Draft.RestsOn != nil {
		err = mind.CheckFoundations(applied.Revision().Entry, v.entryIn(tx))
	}
	return before, applied, err
}

func watchMoves(before *mind.Entry, after mind.Entry) bool {
	if before == nil {
		return after.Watched()
	}
	return !reflect.DeepEqual(before.Query(), after.Query())
}

// apply stores one change with all that follows from it.
func (a *App) apply(tx *store.Tx, c mind.Change, view *InView, early *scan) (Changed, error) {
	// It is tried first with nothing open, since a refusal must come before any write.
	before, applied, err := a.prepare(tx, c, mind.Mark{At: tx.Now})
	if err == nil {
		err = a.mayApply(before, applied.Revision())
	}
	answers := before != nil && before.Status == mind.Open && c.Action != mind.Undo && c.Action != mind.Examine
	if err == nil && answers {
		c, err = a.withReasons(tx, c, *before, view)
	}
	if a.caller.Can(WatchFiles) {
		c.Files = filewatch.Digests
	}
	if err == nil {
		_, applied, err = a.prepare(tx, c, tx.Mark())
	}
	if err == nil {
		err = tx.Append(applied)
	}
	if err == nil && answers {
		err = carryOver(tx, *before, applied)
	}
	if err != nil {
		return Changed{}, err
	}
	revision := applied.Revision()
	e := revision.Entry
	if watchMoves(before, e) {
		tx.WatchChanged()
		if applied.Closed, early, err = reopenRefound(tx, applied, early); err != nil {
			return Changed{}, err
		}
		if err := cmp.Or(unpair(tx, e), rewatch(tx, e, early)); err != nil {
			return Changed{}, err
		}
	}
	// What a repository's files say comes many at a time, and is tested together afterwards.
	if a.caller.Can(WatchFiles) && (watchesFiles(&e) || watchesFiles(before)) && (c.Origin.Kind != mind.Repository || before != nil) {
		if err := recordFileTrips(tx, e, testFiles(context.Background(), e)); err != nil {
			return Changed{}, err
		}
	}
	changed, err := a.describe(tx, revision)
	if err == nil && answers {
		err = a.reportAnswer(tx, &changed, applied)
	}
	if c.Action == mind.Hold && before != nil {
		changed.Warnings = append(changed.Warnings, reopened(*before)...)
	}
	changed.Warnings = append(changed.Warnings, notShared(e, c)...)
	return changed, err
}

func (a *App) describe(tx *store.Tx, r mind.Revision) (Changed, error) {
	e := r.Entry
	changed := Changed{Entry: view(e, tx.Now), Action: r.Action, NeedsJudgement: e.NeedsJudgement()}
	changed.Adages = adage.In(r.Reason)
	if r.Action == mind.Create || r.Action == mind.Revise {
		changed.Adages = adage.In(r.Reason, e.Framing, e.Value)
		var err error
		if changed.Warnings, err = a.idleTripwires(tx, e); err != nil {
			return changed, err
		}
		found, err := tx.Evidence(e.Key)
		if err == nil {
			changed.Evidence, err = a.arranged(tx, e, without(found, e.Seen.Covers))
		}
		if err != nil {
			return changed, err
		}
	}
	if e.Changed.Seq == r.Seq {
		s, err := a.state(tx)
		if err != nil {
			return changed, err
		}
		changed.Flagged = keysOf(s.Dependents(e.Key))
	}
	return changed, nil
}

func keysOf(entries []mind.Entry) []string {
	keys := make([]string, len(entries))
	for i, e := range entries {
		keys[i] = e.Key
	}
	return keys
}

// idleTripwires names the tripwires that have nothing to watch, since a mistyped one would be silent for good.
func (a *App) idleTripwires(tx *store.Tx, e mind.Entry) (warnings []string, err error) {
	for _, rule := range e.FileTripwires() {
		// A rule that wants a text trips at once.
		if kind := rule.Of(); (!kind.Standing || kind.Forbids) && a.caller.Origin.Kind != mind.Repository && filewatch.Idle(context.Background(), filewatch.ProbeOf(e, rule)) {
			warnings = append(warnings, rule.Path()+" matches no file in "+e.Dir+", so it can only trip when one appears")
		}
	}
	var coming []item.Item
	for _, rule := range e.Tripwires() {
		if rule.Kind != tripwire.Event || a.caller.Origin.Kind != mind.Human { // titles may be closed to anyone else
			continue
		}
		if coming == nil {
			if coming, err = comingEvents(tx); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(coming, func(it item.Item) bool { return english.NamesTitle(rule.Arg, it.Title) }) {
			warnings = append(warnings, fmt.Sprintf("no coming event with %q in its title has been read yet", rule.Arg))
		}
	}
	return warnings, nil
}

// reopened says how an entry had closed, which a revision is about to take off it.
func reopened(e mind.Entry) []string {
	switch {
	case e.Status == mind.Answered:
		return []string{fmt.Sprintf("it is open again, and its history keeps the answer: %s", e.Answer)}
	case e.Status == mind.Settled && e.Outcome != nil:
		return []string{fmt.Sprintf("it is open again; it had been settled as %t, which its history and your calibration keep", *e.Outcome)}
	}
	return nil
}
