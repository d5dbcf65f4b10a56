package web

import (
	"bytes"
	"errors"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/testkit/oauthtest"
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

func TestASourceIsEditedAndStaysPaused(t *testing.T) {
	s, folder := newFormSite(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "a.txt"), []byte("The fee rises."), 0o600); err != nil {
		t.Fatal(err)
	}
	add := url.Values{"kind": {"folder"}, "location": {folder}, "name": {"notes"}}
	s.ask("/sources", add, http.StatusSeeOther)
	s.ask("/sources/read", url.Values{"name": {"notes"}}, http.StatusSeeOther)
	s.ask("/sources", nil, http.StatusOK, ">1 item<", "next read")
	s.ask("/sources/pause", url.Values{"name": {"notes"}}, http.StatusSeeOther)
	s.ask("/sources", add, http.StatusSeeOther, "still paused")

	edit := formAsSent(s.ask("/sources/edit?name=notes", nil, http.StatusOK))
	edit.Set("new_name", "plans")
	s.ask("/sources/edit", edit, http.StatusSeeOther, "Saved plans")
	s.ask("/search?q=fee&source=plans", nil, http.StatusOK, "The fee rises.")
	s.ask("/sources/resume", url.Values{"name": {"plans"}}, http.StatusSeeOther)
	s.ask("/sources/read", url.Values{"name": {"plans"}}, http.StatusSeeOther, "nothing new")
}

func TestReadNowTriesAgain(t *testing.T) {
	for _, refusal := range []int{http.StatusGone, http.StatusTooManyRequests} {
		var status atomic.Int64
		status.Store(int64(refusal))
		feed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(int(status.Load()))
			_, _ = io.WriteString(w, `{"version": "https://jsonfeed.org/version/1", "items": [{"id": "1", "content_text": "The fee rises."}]}`)
		}))
		t.Cleanup(feed.Close)
		s, name := newFormSite(t), url.Values{"name": {"news"}}
		s.ask("/sources", url.Values{"kind": {"feed"}, "location": {feed.URL}, "name": {"news"}}, http.StatusSeeOther)
		s.ask("/sources/read", name, http.StatusSeeOther, "could not be read")
		if page := s.ask("/sources", nil, http.StatusOK); strings.Contains(page, "`") || strings.Contains(page, " --") {
			t.Errorf("the page advises a command:\n%s", page)
		}
		status.Store(http.StatusOK)
		s.ask("/sources/read", name, http.StatusSeeOther, "1 new item")
	}
}

func TestAnAccountSignsInFromThePage(t *testing.T) {
	keyring.MockInit()
	s, provider := newFormSite(t), oauthtest.Start(t, "access")
	s.ask("/sources/account", url.Values{"address": {"ana@example.org"}, "server": {"imaps://127.0.0.1:1"}, "client_id": {"mine"}, "issuer": {provider.URL}}, http.StatusSeeOther)
	link := regexp.MustCompile(`href="([^"]+)"[^>]*>Sign in as ana`).FindStringSubmatch(s.ask("/sources", nil, http.StatusOK, "Sign in as ana"))
	consent, err := http.Get(html.UnescapeString(link[1]))
	if err != nil {
		t.Fatal(err)
	}
	_ = consent.Body.Close()
	for strings.Contains(s.ask("/sources", nil, http.StatusOK), "Sign in as ana") {
		time.Sleep(10 * time.Millisecond)
	}
	s.ask("/sources", nil, http.StatusOK, "Mailbox · ", "Not read yet")
}
