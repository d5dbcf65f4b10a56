package app

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// GivenState returns a --state value or, if that is empty, the environment's.
func GivenState(flag string) string { return cmp.Or(flag, os.Getenv("MINDFUL_HARNESS_STATE")) }

// StatePath returns the database that a --state value, which may be empty, stands for.
func StatePath(given string) (string, error) {
	named, err := namedState(given)
	return databaseFor(named), err
}

func defaultState() string { return filepath.Join("~", ".mindful-harness", "mind.db") }

func namedState(given string) (string, error) {
	if ServerIn(given) != "" {
		return "", errOnServer()
	}
	named, err := expandHome(cmp.Or(GivenState(given), defaultState()))
	if err == nil && mistyped(named) {
		return "", fault.Invalid("the state looks like an address or a token, but is not one that can be used", // and may hold a password
			"write it like postgres://user@host/database or https://minds.example.org, with no quotes or spaces, or name a file")
	}
	return named, err
}

// mistyped reports whether a state was not meant for the name of a new file.
func mistyped(state string) bool {
	if store.IsPostgres(state) || !strings.ContainsAny(state, ":=_") {
		return false
	}
	if _, err := os.Lstat(state); err == nil {
		return false
	}
	// A scheme has two letters or more, since one is a drive.
	return regexp.MustCompile(`\w\w://|^(?i:postgres(ql)?:)|\b(password|dbname)=|^[\w.-]{2,}:\d+$|^` + TokenPrefix + `[A-Z2-7]+$`).MatchString(state)
}

func expandHome(path string) (string, error) {
	rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/")
	if !ok {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fault.Failed("there is no home folder to keep the Mind in", "name a file with --state")
	}
	return filepath.Join(home, rest), nil
}

func databaseFor(named string) string {
	if ext := filepath.Ext(named); !store.IsPostgres(named) && strings.EqualFold(ext, ".json") {
		return strings.TrimSuffix(named, ext) + ".db"
	}
	return named
}
