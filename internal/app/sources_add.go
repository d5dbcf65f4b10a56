package app

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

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
	if err := a.needsPerson(Member, "add a source"); err != nil {
		return nil, err
	}
	typed.PublicOnly = a.holder != nil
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
	return write(ctx, a, func(tx *store.Tx) (added []Source, err error) {
		stored, err := sourceShelf.All(tx)
		if err != nil {
			return nil, err
		}
		for _, spec := range specs {
			spec.Since = typed.Since
			s, err := place(spec, every, stored, spec.Name != "" && !isList)
			if a.holder != nil {
				s.AddedBy = a.holder.Name
			}
			if err == nil {
				err = a.putAfresh(tx, &s, keepOptions)
			}
			if err != nil {
				return nil, err
			}
			stored, added = append(stored, s), append(added, s.view())
		}
		return added, nil
	})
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

// putAfresh keeps the cursor of a source that is only given a new password or interval.
func (a *App) putAfresh(tx *store.Tx, s *storedSource, keepOptions bool) error {
	id := strings.ToLower(s.Name)
	old, err := sourceShelf.Get(tx, id)
	if old != nil {
		if err := a.mayUse(*old); err != nil {
			return err
		}
		if keepOptions {
			s.Every, s.Since, s.Mailboxes, s.Ignore = old.Every, old.Since, old.Mailboxes, old.Ignore
			s.OAuth, s.CAFile, s.WithJunk = old.OAuth, old.CAFile, old.WithJunk
		}
		s.LastRead, old.Password = old.LastRead, s.Password
		if !reflect.DeepEqual(old.Spec, s.Spec) {
			err = cursorShelf.Delete(tx, id)
		}
	}
	if err != nil {
		return err
	}
	return s.put(tx)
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
	case s.Kind == source.Calendar:
		return cmp.Or(given, 15*time.Minute), nil
	}
	return cmp.Or(given, 5*time.Minute), nil
}
