//go:build slow && unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/testkit/browsertest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

// modelHub serves the real models on loopback. It holds the weights back until release is called.
func modelHub(t *testing.T) (address string, release func()) {
	folder, released := meaningtest.Folder(t), make(chan struct{})
	routes := http.NewServeMux()
	routes.HandleFunc("/{owner}/{name}/resolve/{revision}/{file...}", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.PathValue("file"), ".safetensors") {
			select {
			case <-released:
			case <-r.Context().Done():
			}
		}
		http.ServeFile(w, r, filepath.Join(folder, r.PathValue("name")+"@"+r.PathValue("revision")[:7], r.PathValue("file")))
	})
	hub := httptest.NewServer(routes)
	t.Cleanup(func() { hub.CloseClientConnections(); hub.Close() })
	return hub.URL, func() { close(released) }
}

// The mail is invented. No rule is typed, and no command but serve is run.
func TestRealModelsTakeABrowserFromNothingToATrueAlert(t *testing.T) {
	const news = "The quarry will close for good at the end of March."
	hub, release := modelHub(t)
	u := newUser(t).with("HF_ENDPOINT=" + hub)
	var messages []corpus.Message
	for i, text := range []string{"Lunch is at noon on Friday.", news, "The new gloves have come."} {
		messages = append(messages, corpus.Message{ID: fmt.Sprint(i), Author: "bo@quarry.example", Subject: fmt.Sprint("News ", i), Text: text, Time: time.Now().Add(-time.Hour)})
	}
	tab, s := u.browsing()
	tab.Click("Download them")
	tab.Sees("Downloading:")
	tab.Click("Something you rely on")
	tab.Type("The quarry stays open")
	release()
	tab.Until(`document.querySelector("#step-judge .tag")?.textContent == "Ready"`)
	tab.Click("Watch it")
	tab.Sees("Watching “The quarry stays open”")
	tab.Pick(u.write("mail.mbox", mbox(messages...)))
	tab.Click("Read them")
	tab.Sees("3 new items")
	tab.Click("See the brief")
	tab.Sees("1 thing needs you")
	tab.Sees(news)
	tab.Sees("local")
	tab.Click("Retire")
	tab.Until(`!document.querySelector(".alert")`)

	tab.Click("Search")
	tab.Click("Words to look for")
	tab.Type("quarry close\r")
	tab.Sees("What was read")
	tab.Click("News 1")
	tab.Sees(news)
	left := tab.Another()
	left.Open(tab.Eval("location.href"))
	left.Sees(news)
	tab.Click("Forget this item")
	tab.Click("Yes, forget it")
	tab.Sees("Forgot 1 item")
	left.Until(`!document.documentElement.outerHTML.includes("close for good")`)
	for _, path := range []string{"/search?q=quarry", "/entry?key=quarry-stays-open"} {
		if tab.Open(s.URL + path); strings.Contains(tab.Text(), news) || !strings.Contains(tab.Text(), "The quarry stays open") {
			t.Errorf("%s says:\n%s", path, tab.Text())
		}
	}
}

func TestASharedLinkAnEndedLoginAndAnOldTab(t *testing.T) {
	s := newSite(t, pgtest.File)
	ours := s.ours()
	defer s.serve()()
	logIn := func(tab *browsertest.Tab, path, token string) {
		t.Helper()
		tab.Open(s.server.URL + path)
		tab.Click("Paste your token")
		tab.Type(token + "\r")
		tab.Sees("Logged in as")
	}
	ana, err := ours.CreateToken(t.Context(), "ana", app.Member)
	must(t, err)
	tab := browsertest.New(t)
	logIn(tab, "/entry?key=sure", ana.Secret)
	tab.Sees("We will win")
	tab.Click("What would change your mind?")
	tab.Type("a lost pilot")

	ours.revoke(t, ana)
	tab.Click("Keep")
	tab.Sees("Your login has ended")
	logIn(tab.Another(), "/", ours.tokens[app.Admin])
	tab.Click("Keep")
	tab.Sees("Someone else has logged in")
	if why, err := ours.Why(t.Context(), "sure"); err != nil || !why.Overconfident || tab.Value("What would change your mind?") != "a lost pilot" {
		t.Errorf("the old tab acted, or lost what was typed (%v)", err)
	}
}

func TestTheBriefAndCalibrationNameEachPerson(t *testing.T) {
	s := newSite(t, pgtest.File)
	ours := s.ours()
	defer s.serve()()
	s.api(t, ours.tokens[app.Member], "POST /responses", `{"key":"sure","action":"settle","outcome":false}`).is(t, 200, "")
	for path, says := range map[string][2]string{"/": {"member believes", "You believe"}, "/vitals": {"member said 97%", "You said 97%"}} {
		if h := s.page(t, ours.tokens[app.Reader], "GET "+path, "").is(t, 200, says[0]); strings.Contains(h.text, says[1]) {
			t.Errorf("%s tells a reader %q", path, says[1])
		}
		s.page(t, ours.tokens[app.Member], "GET "+path, "").is(t, 200, says[1])
	}
}
