package store

import (
	"errors"
	"regexp"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Discreet returns the same Mind, but its errors do not say where it is kept.
func (s *Store) Discreet() *Store {
	view := *s
	view.discreet = true
	return &view
}

// Unplaced returns a message without the store's place, and without what follows
// that, which is the system's own words. It reports whether there was any.
func (s *Store) Unplaced(message string) (string, bool) {
	before, after, found := strings.Cut(message, s.path)
	if !found {
		return message, false
	}
	rest := regexp.MustCompile(`^[-.\w]*([^:;]*)`).FindStringSubmatch(after)[1] // past a side file's ending
	return before + "the server's database" + rest, true
}

// told returns an error as this view's user may see it.
func (s *Store) told(err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok && s.discreet {
		if cause, changed := s.Unplaced(known.Cause); changed {
			return fault.Failed(cause, fault.TellOperator)
		}
	}
	return err
}
