package app

import (
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// firstBriefDays is how far back a newcomer is told of others' changes.
const firstBriefDays = 7

// name returns the token's name in lower case, or nothing for the operator.
func (a *App) name() string {
	if a.holder == nil {
		return ""
	}
	return strings.ToLower(a.holder.Name)
}

// own returns the reader's own key for a mark. It goes by name, so that a new token keeps the marks.
func (a *App) own(mark string) string {
	if a.name() == "" {
		return mark
	}
	return mark + ":" + a.name()
}

// changesByOthers returns what other people and their agents did, the latest
// first. A name that no token has had, such as a local agent's, is the operator's doing.
func (a *App) changesByOthers(tx *store.Tx, s mind.State, v veil, since time.Time) (changes []brief.Change, err error) {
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
