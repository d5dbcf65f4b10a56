package app

import (
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/mind"
	"github.com/mindful-harness/mindful-harness/internal/source"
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

// outages returns the broken sources.
func outages(tx *store.Tx, byHolder bool) (found []mind.Outage, err error) {
	broken, err := sourceShelf.In(tx, sourceBroken)
	if len(broken) == 0 {
		return nil, err
	}
	all, err := sourceShelf.All(tx)
	isMail := func(s storedSource) bool {
		return s.Kind == source.IMAP || s.Kind == source.Maildir || s.Kind == source.Mbox
	}
	noMail := len(without(all, isMail)) == len(all)
	for _, s := range broken {
		found = append(found, mind.Outage{Source: s.Name, Cause: s.seen(byHolder).Cause, Since: s.BrokenSince, LastRead: s.LastRead, BringsWord: noMail || isMail(s)})
	}
	return found, err
}
