package app

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// The rights. This table alone decides who may do what: each operation asks for one,
// and the routes and commands of every surface name the same ones.
var (
	ReadMind       = Right{Reader, anyone, "read the Mind"}
	ReadModelWork  = Right{Reader, person, "read what a model or a Hand wrote"}
	ListCategories = Right{Reader, person, "list categories, which quote every source"}
	PreviewRules   = Right{Reader, person, "preview a tripwire"}

	ChangeMind = Right{Agent, anyone, "change the Mind"}

	AnswerAlerts    = Right{Member, anyone, "answer an alert"}
	AcceptProposals = Right{Member, person, "accept a proposal"}
	UndoOwn         = Right{Member, person, "undo a change"}
	IngestFiles     = Right{Member, anyone, "ingest files"} // an item's identity can name anybody's item
	ListSources     = Right{Member, anyone, "list the sources"}
	ManageSources   = Right{Member, person, "add, read or change a source"}
	AskModel        = Right{Member, person, "ask a model"}
	RunJobs         = Right{Member, anyone, "run or list jobs"}
	SeeSpending     = Right{Member, anyone, "see the model's spending"}

	UndoOthers     = Right{Admin, person, "undo someone else's change"}
	ManageJobs     = Right{Admin, person, "retry or cancel a job"}
	ReadSettings   = Right{Admin, anyone, "read the settings"}
	ChangeSettings = Right{Admin, person, "change a setting"}
	OpenSources    = Right{Admin, person, "open or close a source to agents"}
	ManageTokens   = Right{Admin, person, "manage tokens"}
	ForgetItems    = Right{Admin, person, "forget an item"}
	ResetMind      = Right{Admin, person, "reset the Mind"}
	ExportMind     = Right{Admin, person, "export the Mind"}
	ImportMind     = Right{Admin, person, "import a Mind"} // the file says who wrote each entry

	ChooseModel       = Right{Operator, anyone, "choose the model"}
	ConfigureModels   = Right{Operator, person, "change the model settings"} // they spend the operator's money, and aim the server's key
	UseServerFiles    = Right{Operator, anyone, "read or write the server's files"}
	WatchFiles        = Right{Operator, anyone, "set, test or confirm file tripwires, which read the server's files"}
	UsePrivateSources = Right{Operator, anyone, "read or change a source that they added"}
	ManageChannels    = Right{Operator, person, "use the notification channels"}
	UseRhythm         = Right{Operator, anyone, "use the rhythm"} // it belongs to the server's own user
	RunServer         = Right{Operator, anyone, "run or inspect the server"}
)

// A Right is something that a caller may be allowed to do.
type Right struct {
	Least      Role
	personOnly bool // not for an agent, even one that works with a person's token
	action     string
}

const person, anyone = true, false

// A Role is a set of rights. Each has those of the roles before it.
type Role int

// The roles. No token has the last: the operator is whoever can open the database.
const (
	Nobody Role = iota
	Reader
	Agent
	Member
	Admin
	Operator
)

// TokenRoles are those that a token can have.
var TokenRoles = []Role{Reader, Agent, Member, Admin}

func (r Role) String() string {
	return [...]string{"nobody", "reader", "agent", "member", "admin", "operator"}[r]
}

// TokenRole returns the role with a name, if a token can have it.
func TokenRole(name string) (Role, error) {
	for _, role := range TokenRoles {
		if strings.EqualFold(strings.TrimSpace(name), role.String()) {
			return role, nil
		}
	}
	return Nobody, fault.Invalid(fmt.Sprintf("%.40q is not a role", name), "use reader, agent, member or admin")
}

// A Caller is whoever is using the Mind. The zero value may do nothing.
type Caller struct {
	Role   Role
	Origin mind.Origin // of what it writes; set by the surface, never by an input
	Token  string      // the id of the token that it sent, which is no secret
	Name   string      // of that token
}

// IsOperator reports whether the caller can open the database itself, and so needs no token.
func (c Caller) IsOperator() bool { return c.Role == Operator }

// Can reports whether the caller has a right.
func (c Caller) Can(r Right) bool { return c.Needs(r) == nil }

// Needs refuses a caller who lacks a right.
func (c Caller) Needs(r Right) error {
	switch {
	case r.Least == Nobody:
		return fault.Refused("nobody has been given the right to do that", "please report this as a bug")
	case r.Least == Operator && c.Role < Operator:
		return fault.Refused("only the server's operator can "+r.action, "ask them to")
	case c.Role < r.Least:
		return fault.Refused(fmt.Sprintf("you cannot %s: that needs the role %s, and your token has the role %s", r.action, r.Least, c.Role),
			"ask an admin for another token")
	case r.personOnly && c.Origin.Kind != mind.Human:
		return fault.Refused("only a person can "+r.action, "ask them to")
	}
	return nil
}

// made goes by name, so that a new token carries on from an old one.
func (c Caller) made(o mind.Origin) bool { return strings.EqualFold(o.Name, c.Name) }

// Names gives the holder of an entry as the caller would speak of them, at the start of a sentence.
func (c Caller) Names(o mind.Origin) string {
	personal := o.Kind == mind.Human || o.Kind == mind.Import
	byOperator := personal && (o.Name == "" || strings.HasPrefix(o.Name, confirmedIn))
	switch {
	case personal && c.Origin.Kind == mind.Human && (c.IsOperator() && byOperator || !c.IsOperator() && c.made(o)):
		return "You"
	case byOperator:
		return "The operator"
	case personal:
		return display.Short(o.Name, 60)
	}
	return display.Capitalised(display.Short(o.Who(), 60))
}

const confirmedIn = "confirmed in"

// Caller returns who is using the Mind through this App.
func (a *App) Caller() Caller { return a.caller }

// writingAs returns the App of the same caller, with another origin. Its role stays, so no view gains a right.
func (a *App) writingAs(origin mind.Origin) *App {
	view := *a
	view.caller.Origin = origin
	return &view
}

// ForAgent returns an agent's view of the same Mind, which cannot read closed sources. Only the App that it came from is closed.
func (a *App) ForAgent() *App { return a.writingAs(mind.Origin{Kind: mind.Agent, Name: a.caller.Name}) }

// forModel is for a job. Whoever runs one, it sees the whole Mind and has only a model's rights.
func (a *App) forModel() *App { return a.writingAs(mind.Origin{Kind: mind.Model}) }

// Named returns a view whose changes carry the name of an agent or member. A token keeps its own name.
func (a *App) Named(name string) *App {
	if !a.caller.IsOperator() {
		return a
	}
	return a.writingAs(mind.Origin{Kind: a.caller.Origin.Kind, Name: name})
}

// Confirmed returns a view that acts for the person, who has just agreed to one change through an
// agent's client. It can read closed sources. Only a member's or an admin's token has a person behind it to agree.
func (a *App) Confirmed() *App {
	switch {
	case a.caller.Role < AcceptProposals.Least:
		return a
	case a.caller.IsOperator():
		return a.writingAs(mind.Origin{Kind: mind.Human, Name: strings.TrimSpace(confirmedIn + " " + a.caller.Origin.Name)})
	}
	return a.writingAs(mind.Origin{Kind: mind.Human, Name: a.caller.Name})
}

// mayAsk guards a call to a model. An empty one is the configured one.
func (a *App) mayAsk(model string) error { return cmp.Or(a.caller.Needs(AskModel), a.mayChoose(model)) }

func (a *App) mayChoose(model string) error {
	if model == "" {
		return nil
	}
	return a.caller.Needs(ChooseModel)
}

func (a *App) mayIngest() error {
	if a.distiller == nil {
		return a.caller.Needs(ChangeMind)
	}
	return cmp.Or(a.caller.Needs(ChangeMind), a.mayChoose(*a.distiller))
}

func (a *App) maySet(key string) error {
	if config.GovernsModels(key) {
		return a.caller.Needs(ConfigureModels)
	}
	return a.caller.Needs(ChangeSettings)
}

// A file tripwire tells what a file holds, and any process of the operator's
// may test it later, so no holder may store one, even as a proposal or as history.

func watchesFiles(e *mind.Entry) bool { return e != nil && e.ReadsFiles() }

// mayDraft refuses a holder's draft that names a file or a folder.
func (a *App) mayDraft(d *mind.Draft) error {
	if d == nil || !d.ReadsFiles() && (d.Dir == nil || *d.Dir == "") {
		return nil
	}
	return a.caller.Needs(WatchFiles)
}

// mayApply leaves an entry with file tripwires to the operator, since to confirm
// one is to read its files. A snooze or a Hand's examination confirms nothing.
func (a *App) mayApply(before *mind.Entry, r mind.Revision) error {
	switch {
	case r.Action == mind.Snooze || r.Action == mind.Examine:
		return nil
	case watchesFiles(before) && before.Status != mind.Undone:
		return a.caller.Needs(WatchFiles)
	case watchesFiles(&r.Entry):
		return a.caller.Needs(WatchFiles)
	}
	return nil
}

// mayImport refuses a holder's imported entry that names a file or a folder.
func (a *App) mayImport(e mind.Entry) error {
	if !watchesFiles(&e) && e.Dir == "" {
		return nil
	}
	return a.caller.Needs(WatchFiles)
}

// reachable returns the folder that a caller works in. A holder works in none of the server's.
func (a *App) reachable(folder string) string {
	if !a.caller.IsOperator() {
		return ""
	}
	return folder
}
