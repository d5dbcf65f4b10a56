package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// A Role is what a caller may do. Each has the rights of those before it.
type Role int

// The roles. No token has the last: the operator is whoever can open the database.
const (
	Reader Role = iota
	Agent
	Member
	Admin
	Operator
)

var roleNames = []string{"reader", "agent", "member", "admin", "operator"}

func (r Role) String() string { return roleNames[r] }

// Reaches refuses a role below the least that something needs.
func (r Role) Reaches(least Role, subject string) error {
	if r >= least {
		return nil
	}
	return fault.Refused(fmt.Sprintf("%s needs the role %s, and the token has the role %s", subject, least, r), "ask an admin for another token")
}

// TokenRole returns the role with a name, if a token can have it.
func TokenRole(name string) (Role, error) {
	if i := slices.Index(roleNames[:Operator], strings.ToLower(strings.TrimSpace(name))); i >= 0 {
		return Role(i), nil
	}
	return Reader, fault.Invalid(fmt.Sprintf("%.40q is not a role", name), "use reader, agent, member or admin")
}

// A Holder is whoever has sent a token.
type Holder struct {
	Token string // its id, which is no secret
	Name  string
	Role  Role
}

// made goes by name, so that a new token carries on from an old one.
func (h *Holder) made(o mind.Origin) bool { return strings.EqualFold(o.Name, h.Name) }

// Holder returns whom this view is for, or nil for the operator.
func (a *App) Holder() *Holder { return a.holder }

// Role returns what this view may do.
func (a *App) Role() Role {
	if a.holder == nil {
		return Operator
	}
	return a.holder.Role
}

// needs refuses a caller below a role.
func (a *App) needs(role Role, what string) error {
	if role == Operator && a.holder != nil {
		return fault.Refused("only the server's operator can "+what, "ask them to")
	}
	return a.Role().Reaches(role, "to "+what)
}

// needsPerson also refuses an agent that works with a person's token.
func (a *App) needsPerson(role Role, what string) error {
	return cmp.Or(a.needs(role, what), a.personOnly(what))
}

func (a *App) mayWrite() error { return a.needs(Agent, "change the Mind") }

// mayAsk guards a call to a model. An empty one is the configured one.
func (a *App) mayAsk(model, what string) error {
	return cmp.Or(a.needsPerson(Member, what), a.mayChoose(model))
}

func (a *App) mayChoose(model string) error {
	if model == "" {
		return nil
	}
	return a.needs(Operator, "choose the model")
}

func (a *App) mayIngest() error {
	if a.distiller == nil {
		return a.mayWrite()
	}
	return cmp.Or(a.mayWrite(), a.mayChoose(*a.distiller))
}

func (a *App) maySet(key string) error {
	if config.GovernsModels(key) { // these spend the operator's money, and aim the server's key
		return a.needsPerson(Operator, "change "+key)
	}
	return a.needsPerson(Admin, "change a setting")
}

// A holder is told how model work failed, but not the details, which name the
// operator's hosts and files. What is stored keeps them for the operator.

// causeTold returns the text of a failure as this caller may see it.
func (a *App) causeTold(cause string) string {
	if a.holder == nil {
		return cause
	}
	told, changed := llm.Gist(cause)
	if !changed {
		told, changed = a.store.Unplaced(cause)
	}
	if changed {
		told += "; " + fault.TellOperator
	}
	return told
}

// failureTold is causeTold for an error, which keeps its kind.
func (a *App) failureTold(err error) error {
	failed, ok := errors.AsType[*llm.Error](err)
	if !ok || a.holder == nil {
		return err
	}
	told := llm.Fail(failed.Kind, "")
	told.Remedy = fault.TellOperator
	return told
}

// A file tripwire tells what a file holds, and any process of the operator's
// may test it later, so no holder may store one, even as a proposal or as history.

func watchesFiles(e *mind.Entry) bool { return e != nil && e.ReadsFiles() }

func (a *App) mayWatchFiles() error {
	return a.needs(Operator, "set file tripwires, which read the server's files")
}

// mayDraft refuses a holder's draft that names a file or a folder.
func (a *App) mayDraft(d *mind.Draft) error {
	if d == nil || !d.ReadsFiles() && (d.Dir == nil || *d.Dir == "") {
		return nil
	}
	return a.mayWatchFiles()
}

// mayApply leaves an entry with file tripwires to the operator, since to confirm
// one is to read its files. A snooze or a Hand's examination confirms nothing.
func (a *App) mayApply(before *mind.Entry, r mind.Revision) error {
	switch {
	case r.Action == mind.Snooze || r.Action == mind.Examine:
		return nil
	case watchesFiles(before) && before.Status != mind.Undone:
		return a.needs(Operator, "change an entry that watches the server's files")
	case watchesFiles(&r.Entry):
		return a.mayWatchFiles()
	}
	return nil
}

// mayImport refuses a holder's imported entry that names a file or a folder.
func (a *App) mayImport(e mind.Entry) error {
	if !watchesFiles(&e) && e.Dir == "" {
		return nil
	}
	return a.needs(Operator, "import entries with file tripwires, which read the server's files")
}

// reachable returns the folder that a caller works in. A holder works in none of the server's.
func (a *App) reachable(folder string) string {
	if a.holder != nil {
		return ""
	}
	return folder
}

// clear empties the Mind. A holder's reset spares what is the operator's: model settings,
// the calls that count towards the caps, channels, and their sources with their places.
func (a *App) clear(tx *store.Tx) error {
	if a.holder == nil {
		return clearMind(tx)
	}
	settings, settingsErr := tx.Settings()
	channels, channelsErr := channelShelf.All(tx)
	sources, sourcesErr := sourceShelf.All(tx)
	if err := cmp.Or(settingsErr, channelsErr, sourcesErr); err != nil {
		return err
	}
	var restore []func(*store.Tx) error
	for key, value := range settings {
		if config.GovernsModels(key) {
			restore = append(restore, func(tx *store.Tx) error { return tx.SetSetting(key, value) })
		}
	}
	for _, c := range channels {
		restore = append(restore, c.put)
	}
	for _, s := range without(sources, func(s storedSource) bool { return s.PublicOnly }) {
		id := strings.ToLower(s.Name)
		cursor, err := cursorShelf.Get(tx, id)
		if err != nil {
			return err
		}
		if restore = append(restore, s.put); cursor != nil {
			restore = append(restore, func(tx *store.Tx) error { return cursorShelf.Put(tx, store.Tag{ID: id}, *cursor) })
		}
	}
	err := clearMind(tx, "calls", "call_tallies")
	for _, put := range restore {
		if err == nil {
			err = put(tx)
		}
	}
	return err
}
