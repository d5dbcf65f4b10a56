package app

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// Sources can read files and run commands, so they stay out of exports.
const (
	sourceRecords store.RecordSet[storedSource]    = store.Local + "source"
	cursorRecords store.RecordSet[json.RawMessage] = store.Local + "cursor"
)

// The states of a source.
const (
	sourceOK         = "ok"
	sourceIncomplete = "incomplete"
	sourceNew        = "new"
	sourceBroken     = "broken"
	sourcePaused     = "paused"
)

type storedSource struct {
	source.Spec
	Every   time.Duration `json:"every"`
	AddedBy string        `json:"added_by,omitempty"` // a token's name, or empty for the operator
	Health
}

// Health is how reading a source has gone.
type Health struct {
	Paused      bool      `json:"paused"`
	Gone        bool      `json:"gone"`
	LastRead    time.Time `json:"last_read,omitzero"`
	Failures    int       `json:"failures"` // in a row
	Cause       string    `json:"cause,omitempty"`
	BrokenSince time.Time `json:"broken_since,omitzero"`
	Due         time.Time `json:"due,omitzero"`
	NotBefore   time.Time `json:"not_before,omitzero"` // as the server asked

	Skipped []Skipped `json:"skipped,omitempty"`
	Backlog int       `json:"backlog,omitempty"` // older messages that wait for another day
}

// NextRead returns when the source is due, unless it is not to be read at all. Every scheduler goes by it.
func (h Health) NextRead() (due time.Time, scheduled bool) {
	if h.NotBefore.After(h.Due) {
		h.Due = h.NotBefore
	}
	return h.Due, !h.Paused && !h.Gone
}

func (s storedSource) state() string {
	switch {
	case s.Paused:
		return sourcePaused
	case s.Failures > 0:
		return sourceBroken
	case s.LastRead.IsZero():
		return sourceNew
	case s.Gaps() != "":
		return sourceIncomplete
	}
	return sourceOK
}

func (s storedSource) put(tx *store.Tx) error {
	return sourceRecords.Put(tx, store.Tag{ID: strings.ToLower(s.Name), State: s.state()}, s)
}

// A Source is a source as it is shown, without any secret part of its address.
type Source struct {
	Name     string      `json:"name"`
	Kind     source.Kind `json:"kind"`
	Location string      `json:"location"`
	State    string      `json:"state"` // new, ok, incomplete, broken or paused
	Every    string      `json:"every"`
	User     string      `json:"-"`
	AddedBy  string      `json:"added_by,omitempty"`
	Since    time.Time   `json:"since,omitzero"` // what is older is left out
	// PublicOnly marks one that a holder added. Holders can use no other.
	PublicOnly bool `json:"public_only,omitempty"`
	Health
}

func (s storedSource) view() Source {
	return Source{
		Name: s.Name, Kind: s.Kind, Location: source.Shown(s.Location), State: s.state(), Every: s.Every.String(),
		User: s.User, AddedBy: s.AddedBy, PublicOnly: s.PublicOnly, Health: s.Health, Since: cmp.Or(s.Since, s.ReceivedSince),
	}
}

// Sources returns every source, oldest first.
func (a *App) Sources(ctx context.Context) ([]Source, error) {
	if err := a.caller.Needs(ListSources); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) ([]Source, error) {
		stored, err := sourceRecords.All(tx)
		views := make([]Source, len(stored))
		for i, s := range stored {
			if views[i] = s.seen(!a.caller.IsOperator()).view(); a.caller.Origin.Kind == mind.Agent {
				views[i].Cause, views[i].Skipped = "", nil // it may repeat what a server said
			}
		}
		return views, err
	})
}

func findSource(tx *store.Tx, name string) (storedSource, error) {
	s, err := sourceRecords.Get(tx, strings.ToLower(name))
	if s == nil {
		return storedSource{}, cmp.Or(err, fault.NotFound(fmt.Sprintf("there is no source %q", name), "`source list` shows them"))
	}
	return *s, nil
}

// PauseSource stops reading a source, or takes it up again at once.
func (a *App) PauseSource(ctx context.Context, name string, paused bool) (Source, error) {
	return a.changeSource(ctx, name, func(tx *store.Tx, s *storedSource) error {
		s.Paused, s.Gone, s.Due = paused, false, time.Time{}
		return s.put(tx)
	})
}

// RemoveSource stops reading a source for good. Its items stay. A warning says that its password could not be deleted.
func (a *App) RemoveSource(ctx context.Context, name string) (removed Source, warning string, err error) {
	var password credential.Ref
	removed, err = a.changeSource(ctx, name, func(tx *store.Tx, s *storedSource) error {
		password = s.Password
		return cmp.Or(cursorRecords.Delete(tx, strings.ToLower(name)), sourceRecords.Delete(tx, strings.ToLower(name)))
	})
	if err == nil {
		if left := password.Discard(); left != nil {
			warning = "its password could not be deleted: " + left.Error()
		}
	}
	return removed, warning, err
}

func (a *App) changeSource(ctx context.Context, name string, change func(*store.Tx, *storedSource) error) (Source, error) {
	if err := a.caller.Needs(ManageSources); err != nil {
		return Source{}, err
	}
	return write(ctx, a, func(tx *store.Tx) (Source, error) {
		s, err := a.usableSource(tx, name)
		if err == nil {
			err = change(tx, &s)
		}
		return s.view(), err
	})
}

// AddSource adds a source, or each feed of an OPML file, without reading any.
// Adding a location again updates its source. every is 0 for the kind's usual interval.
func (a *App) AddSource(ctx context.Context, typed source.Spec, every time.Duration) ([]Source, error) {
	return a.addSource(ctx, typed, every, false)
}

// AddSourceKeepingOptions is AddSource for a form that asks only for a location,
// a name and a login. A source that it updates keeps the rest.
func (a *App) AddSourceKeepingOptions(ctx context.Context, typed source.Spec) ([]Source, error) {
	return a.addSource(ctx, typed, 0, true)
}

func (a *App) addSource(ctx context.Context, typed source.Spec, every time.Duration, keepOptions bool) ([]Source, error) {
	if err := a.caller.Needs(ManageSources); err != nil {
		return nil, err
	}
	typed.PublicOnly = !a.caller.IsOperator()
	if err := typed.CheckReach(); err != nil {
		return nil, err
	}
	specs, isList := []source.Spec{typed}, false
	if typed.Kind == source.Feed {
		feeds, isOPML, err := source.FeedsIn(typed.Location)
		if err != nil {
			return nil, err
		}
		if isList = isOPML; isList {
			specs = feeds
		}
	}
	var replaced credential.Ref
	added, err := write(ctx, a, func(tx *store.Tx) (added []Source, err error) {
		stored, err := sourceRecords.All(tx)
		if err != nil {
			return nil, err
		}
		for _, spec := range specs {
			spec.Since = typed.Since
			s, err := place(spec, every, stored, spec.Name != "" && !isList)
			s.AddedBy = a.caller.Name
			if err == nil {
				replaced, err = a.putAfresh(tx, &s, keepOptions)
			}
			if err != nil {
				return nil, err
			}
			stored, added = append(stored, s), append(added, s.view())
		}
		return added, nil
	})
	if err == nil {
		_ = replaced.Discard() // a keyring that is locked cannot have been given the new one either
	}
	return added, err
}

// place settles a Spec and finds it a name among the stored sources.
func place(spec source.Spec, every time.Duration, stored []storedSource, chosenName bool) (s storedSource, err error) {
	if s.Spec, err = source.Settle(spec); err != nil {
		return s, err
	}
	if s.Every, err = intervalFor(s.Spec, every); err != nil {
		return s, err
	}
	s.Name = display.Line(cmp.Or(strings.TrimSpace(s.Name), string(s.Kind)))
	taken := map[string]bool{item.AgentSource: true, EverySource: true}
	for _, other := range stored {
		same := other.Kind == s.Kind && other.Location == s.Location && other.User == s.User
		if same && (!chosenName || strings.EqualFold(other.Name, s.Name)) {
			s.Name = other.Name
			return s, nil
		}
		taken[strings.ToLower(other.Name)] = true
	}
	if s.Name = strings.ReplaceAll(display.Short(s.Name, 60), ":", " "); chosenName && taken[strings.ToLower(s.Name)] {
		return s, fault.Invalid(fmt.Sprintf("the name %q is taken", s.Name), "choose another, or remove that source")
	}
	for n, base := 2, s.Name; taken[strings.ToLower(s.Name)]; n++ {
		s.Name = fmt.Sprint(base, "-", n)
	}
	return s, nil
}

// putAfresh keeps the cursor, unless the source is now to read what that has passed over. It returns a password that is no longer used.
func (a *App) putAfresh(tx *store.Tx, s *storedSource, keepOptions bool) (replaced credential.Ref, err error) {
	id := strings.ToLower(s.Name)
	old, err := sourceRecords.Get(tx, id)
	if err != nil {
		return replaced, err
	}
	if old == nil {
		s.Spec = s.Recent(tx.Now)
		return replaced, s.put(tx)
	}
	if err := a.mayUse(*old); err != nil {
		return replaced, err
	}
	if keepOptions {
		s.Every, s.Since, s.Mailboxes, s.Ignore, s.AllMail, s.Select = old.Every, old.Since, old.Mailboxes, old.Ignore, old.AllMail, cmp.Or(s.Select, old.Select)
		s.OAuth, s.CAFile, s.WithJunk = s.OAuth || old.OAuth && old.Client.ID == "", old.CAFile, old.WithJunk
	}
	if s.Since.IsZero() && !s.AllMail {
		s.ReceivedSince = old.ReceivedSince
	}
	if s.LastRead, s.Paused = old.LastRead, old.Paused; old.Password != s.Password {
		replaced = old.Password
	}
	if s.Resumes(old.Spec) {
		s.Skipped, s.Backlog = old.Skipped, old.Backlog
	} else {
		err = cursorRecords.Delete(tx, id)
	}
	return replaced, cmp.Or(err, s.put(tx))
}

func intervalFor(s source.Spec, given time.Duration) (time.Duration, error) {
	least := 100 * time.Millisecond
	if u, err := url.Parse(s.Location); err == nil && u.Host != "" && !netaddr.Loopback(u.Hostname()) {
		least = time.Minute
	}
	switch {
	case given != 0 && given < least:
		return 0, fault.Invalid(fmt.Sprintf("%v is too often to read that source", given), fmt.Sprintf("give %v or more", least))
	case s.Kind == source.Feed:
		return cmp.Or(given, time.Hour), nil
	case s.Kind == source.Page:
		return cmp.Or(given, 6*time.Hour), nil
	case s.Kind == source.Calendar:
		return cmp.Or(given, 15*time.Minute), nil
	}
	return cmp.Or(given, 5*time.Minute), nil
}

// mayUse keeps the operator's sources from holders, since those may read files, send passwords and reach private addresses.
func (a *App) mayUse(s storedSource) error {
	if s.PublicOnly {
		return nil
	}
	return a.caller.Needs(UsePrivateSources)
}

func (a *App) usableSource(tx *store.Tx, name string) (storedSource, error) {
	s, err := findSource(tx, name)
	if err == nil {
		err = a.mayUse(s)
	}
	if err != nil {
		return storedSource{}, err
	}
	return s, nil
}

// seen returns the source without what would tell a holder of the server's files and network.
func (s storedSource) seen(byHolder bool) storedSource {
	if byHolder && !s.PublicOnly {
		if s.Location, s.User = "(the operator's)", ""; s.Cause != "" {
			s.Cause = "the server's operator can see why"
		}
		s.Skipped = slices.Clone(s.Skipped)
		for i := range s.Skipped {
			s.Skipped[i].File, s.Skipped[i].Cause = "a file", "the server's operator can see which"
		}
	}
	return s
}

// A SourceEdit has the fields of a source to change. An empty one keeps what is there.
type SourceEdit struct {
	Name, Location, User string
	Password             credential.Ref
	Every                time.Duration
}

// EditSource changes a source, which keeps its items, its place and whether it is paused.
func (a *App) EditSource(ctx context.Context, name string, edit SourceEdit) (Source, error) {
	var replaced credential.Ref
	edited, err := a.changeSource(ctx, name, func(tx *store.Tx, s *storedSource) (err error) {
		spec := s.Spec
		if edit.Location != "" && edit.Location != source.Shown(spec.Location) {
			spec.Location = edit.Location
		}
		if spec.User = cmp.Or(edit.User, spec.User); edit.Password != (credential.Ref{}) {
			spec.Password, spec.OAuth, spec.Client = edit.Password, false, credential.Client{}
		}
		if spec.Password == s.Password && s.Password != (credential.Ref{}) && spec.Location != s.Location {
			return fault.Invalid("the password was given for the old location", "type it again for the new one")
		}
		if err := spec.CheckReach(); err != nil {
			return err
		}
		if spec.Location != s.Location || spec.User != s.User || spec.Password != s.Password { // or a folder that is away could not be renamed
			if s.Spec, err = source.Settle(spec); err != nil {
				return err
			}
		}
		if s.Every, err = intervalFor(s.Spec, cmp.Or(edit.Every, s.Every)); err != nil {
			return err
		}
		s.Health = Health{}
		if replaced, err = a.putAfresh(tx, s, false); err != nil || edit.Name == "" || edit.Name == s.Name {
			return err
		}
		return renameSource(tx, s, edit.Name)
	})
	if err == nil {
		_ = replaced.Discard() // a keyring that is locked cannot have been given the new one either
	}
	return edited, err
}

// renameSource refuses a name that is in use in any way, so that no text is opened to agents by it.
func renameSource(tx *store.Tx, s *storedSource, name string) error {
	name = strings.ReplaceAll(display.Short(name, 60), ":", " ")
	agents, agentsErr := filterForAgents(tx)
	taken, takenErr := tx.Sources()
	other, otherErr := sourceRecords.Get(tx, strings.ToLower(name))
	cursor, cursorErr := cursorRecords.Get(tx, strings.ToLower(s.Name))
	if err := cmp.Or(agentsErr, takenErr, otherErr, cursorErr); err != nil {
		return err
	}
	isNew := func(other string) bool { return strings.EqualFold(other, name) }
	if !isNew(s.Name) && (name == "" || other != nil || slices.ContainsFunc(slices.Concat(taken, agents.open, []string{item.AgentSource, EverySource}), isNew)) {
		return fault.Invalid(fmt.Sprintf("the name %q is taken", name), "choose another")
	}
	err := cmp.Or(cursorRecords.Delete(tx, strings.ToLower(s.Name)), sourceRecords.Delete(tx, strings.ToLower(s.Name)))
	if cursor != nil && err == nil {
		err = cursorRecords.Put(tx, store.Tag{ID: strings.ToLower(name)}, *cursor)
	}
	if i := slices.IndexFunc(agents.open, func(open string) bool { return strings.EqualFold(open, s.Name) }); i >= 0 && err == nil {
		agents.open[i] = name
		encoded, _ := json.Marshal(agents.open) // strings always encode
		err = tx.SetSetting(openSources, string(encoded))
	}
	if err == nil {
		err = tx.RenameSource(s.Name, name, func(it item.Item) store.Terms {
			reading := watch.Read(it)
			defer reading.Release()
			return store.JoinTerms(reading.Terms()...)
		})
	}
	s.Name = name
	return cmp.Or(err, s.put(tx))
}
