package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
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
