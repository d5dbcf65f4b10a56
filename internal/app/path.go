package app

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const usualStore = "mind.db"

// GivenState returns a --state value or, if that is empty, the environment's. A folder stands for the store in it.
func GivenState(flag string) string {
	given := cmp.Or(flag, os.Getenv("MINDFUL_HARNESS_STATE"))
	path, err := expandHome(given)
	if err != nil || strings.Contains(given, ":/") && filepath.VolumeName(given) == "" || !private.NamesFolder(path) {
		return given
	}
	if info, err := os.Lstat(filepath.Clean(path)); err == nil && info.Mode().IsRegular() {
		return filepath.Clean(path) // a store, named with a slash too many
	}
	return filepath.Join(path, usualStore)
}

// StatePath returns the database that a --state value, which may be empty, stands for.
func StatePath(given string) (string, error) {
	named, err := namedState(given)
	return databaseFor(named), err
}

func defaultState() string { return filepath.Join("~", ".mindful-harness", usualStore) }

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

// expandHome keeps a final slash, which says that a folder is meant.
func expandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fault.Failed("there is no home folder to keep the Mind in", "name a file with --state")
	}
	return filepath.Clean(home) + filepath.FromSlash(path[1:]), nil
}

func databaseFor(named string) string {
	if ext := filepath.Ext(named); !store.IsPostgres(named) && strings.EqualFold(ext, ".json") {
		return strings.TrimSuffix(named, ext) + ".db"
	}
	return named
}
