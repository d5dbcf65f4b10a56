package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// The first brief of each day is remembered, with the one before it. A brief
// covers the time since that earlier one, so it reads the same all day.
const (
	latestBrief   = "brief.latest"
	previousBrief = "brief.previous"

	passagesConsidered = 24
)

// Brief says what has changed since a moment. The zero time means since the
// reader's last brief on an earlier day.
func (a *App) Brief(ctx context.Context, since time.Time) (brief.Brief, error) {
	var latest time.Time
	firstToday := false
	b, err := indexSearch(ctx, a, func(tx *store.Tx, s mind.State) (brief.Brief, error) {
		if since.IsZero() {
			settings, err := tx.Settings()
			if err != nil {
				return brief.Brief{}, err
			}
			latest, _ = time.Parse(time.RFC3339Nano, settings[a.own(latestBrief)]) // zero before the first
			firstToday = latest.Before(when.Midnight(s.Now))
			if since = latest; !firstToday {
				since, _ = time.Parse(time.RFC3339Nano, settings[a.own(previousBrief)])
			}
			if since.After(s.Now) {
				since = s.Now.AddDate(0, 0, -1)
			}
		}
		return a.compose(tx, s, since)
	})
	if err == nil && firstToday && a.caller.Origin.Kind == mind.Human && a.asOf.IsZero() {
		// A full disk must not cost the reader their brief: the next one just covers more.
		_ = a.store.Write(ctx, a.now(), func(tx *store.Tx) error {
			if err := tx.SetSetting(a.own(previousBrief), latest.Format(time.RFC3339Nano)); err != nil {
				return err
			}
			return tx.SetSetting(a.own(latestBrief), b.Date.Format(time.RFC3339Nano))
		})
	}
	return b, err
}

func (a *App) compose(tx *store.Tx, s mind.State, since time.Time) (b brief.Brief, err error) {
	in := brief.Input{State: s, Since: since}
	if in.Unjudged, err = a.leftToJudge(tx, s); err != nil {
		return b, err
	}
	if in.Passages, err = a.worthReading(tx, s, since, in.Unjudged.WordsOnly); err != nil {
		return b, err
	}
	if in.Related, err = a.passagesAwaiting(tx, s, time.Time{}, 0, passagesConsidered); err != nil {
		return b, err
	}
	today := when.Midnight(s.Now)
	if in.Events, err = tx.EventsAround(today, today.AddDate(0, 0, 1), s.Now); err != nil {
		return b, err
	}
	v, err := a.agentFilter(tx)
	if err != nil {
		return b, err
	}
	in.Events = v.items(in.Events)
	if in.Changes, err = a.changesByOthers(tx, s, v, since); err != nil {
		return b, err
	}
	if in.Dull, err = dullInterests(tx); err != nil {
		return b, err
	}
	if in.Awaiting, err = a.countAwaiting(tx, s); err != nil {
		return b, err
	}
	if in.Read, err = tx.CountItemsRead(since, s.Now); err != nil {
		return b, err
	}
	if b = brief.Compose(in); b.Aged != nil {
		b.Aged.Evidence, err = a.bestAgainst(tx, s, b.Aged.Key)
	}
	return b, err
}

// leftToJudge has no past, so in a view of that it only says whether there is a judge.
func (a *App) leftToJudge(tx *store.Tx, s mind.State) (mind.Unjudged, error) {
	settings, err := tx.Settings()
	if err != nil {
		return mind.Unjudged{}, err
	}
	left, err := unjudged(tx, s, a.hasJudge(settings))
	if !a.asOf.IsZero() {
		left = mind.Unjudged{WordsOnly: left.WordsOnly}
	}
	return a.toldOf(left), err
}

// toldOf leaves out, for an agent, the count that depends on what the items say.
func (a *App) toldOf(left mind.Unjudged) mind.Unjudged {
	if a.caller.Origin.Kind == mind.Agent {
		left.Passages = 0
	}
	return left
}

// worthReading returns the new passages that a judge doubts. The watch's close
// matches follow where no judge reads: for questions, and for all entries if there is none.
func (a *App) worthReading(tx *store.Tx, s mind.State, since time.Time, wordsOnly bool) ([]mind.Evidence, error) {
	judged, err := a.openVerdicts(tx, s, since, mind.WorthReading, passagesConsidered)
	if err != nil {
		return nil, err
	}
	limit := passagesConsidered
	if !wordsOnly {
		limit *= mind.ShortlistSize // most are passed over
	}
	matched, err := a.passagesAwaiting(tx, s, since, watch.Notable, limit)
	return append(judged, without(matched, func(ev mind.Evidence) bool {
		e, _ := s.Entry(ev.Key)
		return e.Judgeable() && !wordsOnly
	})...), err
}

// bestAgainst returns the unanswered passage that tells most against an entry, or nil if none does.
func (a *App) bestAgainst(tx *store.Tx, s mind.State, key string) (*mind.Evidence, error) {
	why, err := a.why(tx, s, key)
	if err != nil {
		return nil, err
	}
	settings, err := tx.Settings()
	wordsOnly := !a.hasJudge(settings)
	open := without(why.Evidence, func(ev Evidence) bool { return ev.Answer != "" || !isPassage(ev.Evidence) })
	for _, tells := range []func(Evidence) bool{
		func(ev Evidence) bool { return ev.Judge.Kind != "" && ev.Score >= mind.WorthReading*2/3 },
		func(ev Evidence) bool { return wordsOnly && ev.Differs != "" },
		func(ev Evidence) bool { return wordsOnly && ev.Score >= watch.Notable },
	} {
		if i := slices.IndexFunc(open, tells); i >= 0 {
			return &open[i].Evidence, err
		}
	}
	return nil, err
}

func (a *App) passagesAwaiting(tx *store.Tx, s mind.State, since time.Time, least float64, limit int) ([]mind.Evidence, error) {
	if !a.asOf.IsZero() {
		return without(awaitingIn(s), func(ev mind.Evidence) bool { return ev.Score < least || ev.FoundAt.Before(since) }), nil
	}
	v, err := a.agentFilter(tx)
	if err != nil {
		return nil, err
	}
	if !v.showsAll() {
		sources, err := v.sources(tx)
		if err != nil {
			return nil, err
		}
		passages, err := tx.AwaitingFrom(sources, since, least)
		return firstOf(v.passages(s, passages), limit), err
	}
	present, err := a.present(tx)
	if err != nil {
		return nil, err
	}
	return present.best(tx, since, least, limit)
}

// firstBriefDays is how far back a newcomer is told of others' changes.
const firstBriefDays = 7

// name returns the token's name in lower case, or nothing for the operator.
func (a *App) name() string { return strings.ToLower(a.caller.Name) }

// own returns the reader's own key for a mark. It goes by name, so that a new token keeps the marks.
func (a *App) own(mark string) string {
	if a.name() == "" {
		return mark
	}
	return mark + ":" + a.name()
}

// changesByOthers returns what other people and their agents did, the latest
// first. A name that no token has had, such as a local agent's, is the operator's doing.
func (a *App) changesByOthers(tx *store.Tx, s mind.State, v agentFilter, since time.Time) (changes []brief.Change, err error) {
	tokens, err := tx.Tokens()
	if len(tokens) == 0 {
		return nil, err
	}
	if since.IsZero() {
		since = s.Now.AddDate(0, 0, -firstBriefDays)
	}
	revisions, err := tx.RevisionsBetween(since, s.Now)
	for _, r := range slices.Backward(revisions) {
		by := r.Origin.Name
		if !slices.ContainsFunc(tokens, func(t Token) bool { return strings.EqualFold(t.Name, by) }) {
			by = ""
		}
		_, visible := s.Entry(r.Entry.Key)
		byHand := r.Origin.Kind == mind.Human || r.Origin.Kind == mind.Agent
		if visible && byHand && !v.hides(r.Entry.Origin) && strings.ToLower(by) != a.name() {
			changes = append(changes, brief.Change{Key: r.Entry.Key, Action: r.Action, By: by, Time: r.At, Value: r.Entry.Value})
		}
	}
	return changes, err
}
