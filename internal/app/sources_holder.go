package app

import (
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/store"
)

// mayUse keeps the operator's sources from holders, since those may read files, send passwords and reach private addresses.
func (a *App) mayUse(s storedSource) error {
	if s.PublicOnly {
		return nil
	}
	return a.needs(Operator, fmt.Sprintf("read or change the source %q, which they added", s.Name))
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
		if s.Location = "(the operator's)"; s.Cause != "" {
			s.Cause = "the server's operator can see why"
		}
	}
	return s
}
