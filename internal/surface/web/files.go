package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// What one request may hold in memory.
const (
	operatorsUpload = 256 << 20
	membersUpload   = 32 << 20
	proposalsLimit  = 8 << 20
	longestUpload   = 30 * time.Minute
)

// takeFiles reads dropped files, or proposes entries from them.
func (s *server) takeFiles(w http.ResponseWriter, r *http.Request) {
	a, limit := mine(r.Context()), int64(membersUpload)
	if a.Caller().IsOperator() {
		limit = operatorsUpload
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(longestUpload)) // without these, the usual timeouts hold
	_ = control.SetWriteDeadline(time.Now().Add(longestUpload))
	if !s.parseUpTo(limit, w, r) {
		return
	}
	files, err := uploaded(r)
	if err == nil && r.PostForm.Get("do") == "harvest" {
		s.propose(w, r, app.Harvesting{Files: files})
		return
	}
	var in app.Ingested
	if err == nil {
		in, err = a.IngestUploads(r.Context(), files)
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}
	s.redirect(w, r, r.PostForm.Get("back"), "Read "+display.Count(len(files), "file")+": "+ingestNotice(in))
}

func uploaded(r *http.Request) (files []app.File, err error) {
	if r.MultipartForm == nil || len(r.MultipartForm.File["files"]) == 0 {
		return nil, fault.Invalid("no file was chosen", "drop one on the page, or pick it")
	}
	for _, header := range r.MultipartForm.File["files"] {
		file, err := header.Open()
		if err != nil {
			return nil, err
		}
		content := make([]byte, header.Size)
		_, err = io.ReadFull(file, content)
		if err = cmp.Or(err, file.Close()); err != nil {
			return nil, err
		}
		files = append(files, app.File{Name: display.Short(header.Filename, 250), Content: content})
	}
	return files, nil
}

func (s *server) harvestFound(w http.ResponseWriter, r *http.Request) {
	if s.parseForm(w, r) {
		s.propose(w, r, app.Harvesting{Paths: []string{r.PostForm.Get("path")}})
	}
}

// An offer is a proposal with its own JSON, which the form sends back, so that the server keeps nothing in between.
type offer struct {
	app.Proposal
	JSON string
}

func (s *server) propose(w http.ResponseWriter, r *http.Request, in app.Harvesting) {
	found, err := mine(r.Context()).Harvest(r.Context(), in)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	var offers []offer
	for _, p := range found.Proposals {
		encoded, _ := json.Marshal(p) // texts and numbers always encode
		offers = append(offers, offer{p, string(encoded)})
	}
	s.render(w, r, http.StatusOK, "proposals.html", "Proposals", map[string]any{"Found": found, "Offers": offers})
}

func (s *server) takeProposals(w http.ResponseWriter, r *http.Request) {
	if !s.parseUpTo(proposalsLimit, w, r) {
		return
	}
	answered := map[string][]app.Proposal{}
	for i, encoded := range r.PostForm["proposal"] {
		var p app.Proposal
		if json.Unmarshal([]byte(encoded), &p) != nil {
			s.fail(w, r, errUnreadableForm)
			return
		}
		answer := r.PostForm.Get(fmt.Sprint("answer-", i))
		answered[answer] = append(answered[answer], p)
	}
	taken, err := mine(r.Context()).Take(r.Context(), answered["take"]...)
	if err == nil {
		err = mine(r.Context()).TurnDown(r.Context(), answered["never"]...)
	}
	if err != nil {
		s.fail(w, r, fmt.Errorf("after taking %s: %w", display.Count(len(taken), "proposal"), err))
		return
	}
	s.redirect(w, r, "/", "Took "+display.Count(len(taken), "proposal")+".")
}
