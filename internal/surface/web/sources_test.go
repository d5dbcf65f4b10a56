package web

import (
	"bytes"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/mindful-harness/mindful-harness/internal/input/source"
)

func TestSourceFromAddingToRemoving(t *testing.T) {
	s, folder := newFormSite(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "a.txt"), []byte("The fee rises."), 0o600); err != nil {
		t.Fatal(err)
	}
	s.ask("/sources", url.Values{"kind": {"folder"}, "location": {folder + "-not"}}, http.StatusUnprocessableEntity, `id="about-location" class="form-problem"`)
	s.ask("/sources", url.Values{"kind": {"folder"}, "location": {folder}, "name": {formMarkup}}, http.StatusSeeOther)
	step := func(action, notice, shown string) {
		t.Helper()
		s.ask("/sources/"+action, url.Values{"name": {formMarkup}}, http.StatusSeeOther, notice)
		s.ask("/sources", nil, http.StatusOK, shown)
	}
	step("test", "works", "Not read yet")
	step("read", "1 new item", "Healthy")
	step("pause", "Paused", "Resume")
	step("resume", "Resumed", "Healthy")
	if err := os.RemoveAll(folder); err != nil {
		t.Fatal(err)
	}
	step("read", "could not be read", "Broken")
	step("remove", "Removed", "Nothing is being read")
	s.ask("/search", nil, http.StatusOK, "The fee rises.")
}

func TestSourcePasswordGoesOnlyToTheKeyring(t *testing.T) {
	s := newFormSite(t)
	form := url.Values{"kind": {"imap"}, "location": {"imaps://imap.example.org"}, "name": {"work"}, "user": {"ana"}, "password": {"hunter2"}}
	keyring.MockInitWithError(errors.New("locked"))
	if page := s.ask("/sources", form, http.StatusUnprocessableEntity, "missing or locked"); strings.Contains(page, "hunter2") {
		t.Error("the password was sent back")
	}
	keyring.MockInit()
	s.ask("/sources", form, http.StatusSeeOther, "Added work")
	form.Set("password", "hunter3")
	s.ask("/sources", form, http.StatusSeeOther, "work")
	kept := func() (passwords []string) {
		status, _ := s.app.Status(t.Context())
		written, _ := os.ReadFile(status.State + "-wal") // which has both versions of the source
		if bytes.Contains(written, []byte("hunter")) {
			t.Error("a password is in the Mind")
		}
		for _, account := range regexp.MustCompile(`source-[a-z0-9]{10}`).FindAll(written, -1) {
			if password, err := keyring.Get("mindful-harness", string(account)); err == nil {
				passwords = append(passwords, password)
			}
		}
		return slices.Compact(passwords)
	}
	if got := kept(); !slices.Equal(got, []string{"hunter3"}) {
		t.Errorf("the keyring has %q", got)
	}
	if s.ask("/sources/remove", url.Values{"name": {"work"}}, http.StatusSeeOther, "Removed"); kept() != nil {
		t.Error("the keyring still has the password")
	}
	form.Del("password")
	form.Set("password_command", "true")
	s.ask("/sources", form, http.StatusUnprocessableEntity, "Type the password")
}

func TestAddingASourceAgainKeepsWhatTheFormCannotSay(t *testing.T) {
	s, folder := newFormSite(t), t.TempDir()
	for _, name := range []string{"plan.txt", "diary.txt"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("This is the "+name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	spec := source.Spec{Kind: source.Folder, Location: folder, Name: "notes", Ignore: []string{"diary.txt"}}
	if _, err := s.app.AddSource(t.Context(), spec, time.Hour); err != nil {
		t.Fatal(err)
	}
	s.ask("/sources", url.Values{"kind": {"folder"}, "location": {folder}}, http.StatusSeeOther, "Added notes")
	s.ask("/sources/read", url.Values{"name": {"notes"}}, http.StatusSeeOther, "1 new item")
	if sources, err := s.app.Sources(t.Context()); err != nil || len(sources) != 1 || sources[0].Every != "1h0m0s" {
		t.Errorf("the sources are %+v (%v)", sources, err)
	}
}
