package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

const (
	mostMindsInMemory = 1000
	longestMindName   = 63
)

// ChosenMind returns the Mind that a --mind value, which may be empty, stands for.
func ChosenMind(flag string) (string, error) {
	name, err := GivenMind(flag)
	return cmp.Or(name, store.DefaultMind), err
}

// GivenMind is ChosenMind, but empty if neither the flag nor the environment names one.
func GivenMind(flag string) (string, error) {
	given := cmp.Or(strings.TrimSpace(flag), strings.TrimSpace(os.Getenv("MINDFUL_HARNESS_MIND")))
	if secret.Mask(given) != given {
		return "", fault.Invalid("the Mind's name looks like a secret", "a token goes in MINDFUL_HARNESS_TOKEN, and an address in --state")
	}
	name := strings.ToLower(given)
	if len(name) > longestMindName || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return "", fault.Invalid(fmt.Sprintf("%.80q cannot be a Mind's name", name), "use up to 63 letters, digits, dots, dashes and underscores")
	}
	return name, nil
}

// minds are those of one database that this process has lately used.
type minds = lru.Cache[string, openMindParts]

type openMindParts struct {
	store  *store.Store
	memory *memory
}

func mindsAround(a *App) *minds {
	recent, _ := lru.New[string, openMindParts](mostMindsInMemory) // fails only for a size below 1
	recent.Add(a.MindName(), openMindParts{a.store, a.memory})
	return recent
}

// MindName returns which Mind this is.
func (a *App) MindName() string { return a.store.Name() }

// Postgres reports whether the Mind is in PostgreSQL, and so has no file.
func (a *App) Postgres() bool { return a.store.Postgres() }

// Minds returns the names of all the Minds in the database.
func (a *App) Minds(ctx context.Context) ([]string, error) {
	if err := a.caller.Needs(RunServer); err != nil {
		return nil, err
	}
	return a.store.Minds(ctx)
}

// Beside returns the same view of another Mind in the database, creating it on
// first use. Only the App that it came from is closed.
func (a *App) Beside(ctx context.Context, name string) (*App, error) {
	if err := a.caller.Needs(RunServer); err != nil {
		return nil, err
	}
	parts, ok := a.minds.Get(name)
	if !ok {
		s, err := a.store.Beside(ctx, name)
		if err != nil {
			return nil, err
		}
		parts = openMindParts{s, &memory{}}
		a.minds.Add(name, parts)
	}
	other := *a
	other.store, other.memory, other.adopted = parts.store, parts.memory, nil
	return &other, nil
}
