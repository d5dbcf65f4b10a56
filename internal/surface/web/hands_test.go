package web

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/hands"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/handstest"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

func TestATrailSaysWhatHappenedInWords(t *testing.T) {
	s := newFormSite(t)
	s.believe("fees", mind.Draft{Value: new("Fees stay low"), Confidence: new(0.8)})
	failing := s.app.WithModel(llmtest.Func(func(llm.Request) (any, error) { return nil, errors.New("the model is away") }))
	if _, err := failing.Challenge(t.Context(), "fees", ""); err == nil {
		t.Fatal("a run finished with no model")
	}
	result := handstest.Sound()
	result.Proposals = []hands.Proposal{{Entry: "fees", Value: "Fees rise", Alternatives: []string{"They fall", "They stay"}, Confidence: 0.6, Reason: "The notice"}}
	working := s.app.WithModel(llmtest.Func(handstest.Play(result, hands.Lookup{Tool: "item", What: "99"})))
	run, err := working.Challenge(t.Context(), "fees", "")
	if err != nil {
		t.Fatalf("the second challenge reports %v", err)
	}
	if page := s.ask("/hands/"+run.ID, nil, http.StatusOK, "Could not find item 99", "confidence 60%", "Waiting for an answer"); strings.ContainsAny(page, "[{") {
		t.Errorf("the trail shows JSON:\n%s", page)
	}
	accept := formAsSent(regexp.MustCompile(`(?s)<form class="proposal".*?</form>`).FindString(s.ask("/", nil, http.StatusOK)))
	s.ask("/accept", accept, http.StatusSeeOther)
	s.ask("/hands/"+run.ID, nil, http.StatusOK, "Accepted")
}
