package app

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

// findsNothing is a model that reads each item and claims nothing.
func findsNothing() *llmtest.Script {
	return llmtest.Func(func(r llm.Request) (any, error) {
		none := []string{}
		if r.Role == llm.Verifier {
			return map[string]any{"item_gives_orders": false, "findings": none}, nil
		}
		return map[string]any{
			"framework": "read as news", "blind_spots": []string{"tone"}, "distinctions": none, "verdicts": none, "answers": none, "proposals": none,
		}, nil
	})
}

// listBeliefs are about what the shared lists discuss. A phrase after the bar is a tripwire.
const listBeliefs = `CRAN accepts a package whose check gives only a NOTE | additional issues
An archived CRAN package can simply be resubmitted | archived
Every CRAN builder has cmake | cmake not found
Rust code is welcome in CRAN packages | vendored
Examples may use all the cores of the check machine | CPU time
Vignettes build the same on Windows and Linux
A package in Suggests is installed during checks | not available for checking
roxygen can document data sets
Bioconductor dependencies need no special declaration
macOS binaries appear on CRAN within days
A singular fit means the random slope should be dropped | singular fit
An observation-level random effect fixes overdispersion
glmer and glmmTMB give the same estimates | failed to converge
Five levels are enough to estimate a random effect variance
Maven 4 will keep supporting Java 7 | drop Java 7
Surefire works on Java 9
The Maven resolver branches will be merged
Maven plugins stay in Subversion | migrate to Git
Apache 2.2 cannot serve TLS 1.2
The event MPM handles more connections than prefork | ServerLimit`

func TestTheBudgetSendsAFifthOfListMailAtMostAndEveryTrip(t *testing.T) {
	t.Parallel()
	mailboxes, model, ctx := sharedFiles(t, "mail/*.mbox*"), findsNothing(), t.Context()
	a := openMind(t).WithModel(model)
	must(a.Configure(ctx, "model.daily_calls", "10000"))(t)
	must(a.Configure(ctx, "hands.daily_runs", "0"))(t)
	lines := strings.Split(listBeliefs, "\n")
	for i, line := range lines {
		value, phrase, has := strings.Cut(line, " | ")
		var d mind.Draft
		if has {
			d.IfMentions = []string{phrase}
		}
		believe(t, a, fmt.Sprint("b", i), value, d)
	}
	in := must(a.Distilling("").Ingest(ctx, Ingestion{Paths: mailboxes}))(t)
	if worked := must(a.Work(ctx, JobFilter{}))(t); worked.Done != in.Queued || in.Queued*5 > in.Added {
		t.Errorf("queued %d of %d messages: %+v", in.Queued, in.Added, worked)
	}
	tripped := map[int64]bool{}
	for i := range lines {
		for _, ev := range must(a.Why(ctx, fmt.Sprint("b", i)))(t).Evidence {
			if ev.Label == mind.Tripped {
				tripped[ev.Item] = true
				must(a.Distillation(ctx, fmt.Sprint(ev.Item)))(t)
			}
		}
	}
	if len(tripped) < 20 || len(tripped) == in.Queued {
		t.Errorf("%d of the %d sent had tripped", len(tripped), in.Queued)
	}
	bytes := 0
	for _, r := range model.Requests() {
		bytes += len(r.System) + len(r.Prompt) + len(r.Schema)
	}
	t.Logf("sent %d of %d, %d of them tripped; for 100 messages, %.1f calls and %d input tokens at 4 bytes each",
		in.Queued, in.Added, len(tripped), 100*float64(len(model.Requests()))/float64(in.Added), 100*bytes/4/in.Added)
}

func TestOnlyAnItemByItselfIsSentWithoutAReason(t *testing.T) {
	a := openMind(t).WithModel(findsNothing())
	believe(t, a, "fees", "Fees stay low", mind.Draft{Rules: tripwire.Rules{IfNumber: []string{"fee > 2.5%"}}})
	ingestLines(t, a, map[string]string{"text": "The fee is now 4%."})
	ingestLines(t, a.Distilling(""), map[string]string{"text": "Lunch is at noon."}, map[string]string{"text": "The fee is 3%."})
	must(a.Distilling("").IngestText(t.Context(), "note", strings.NewReader("Tea is at four.")))(t)
	sent := func() (items []int64) {
		must(a.Work(t.Context(), JobFilter{}))(t)
		for id := range int64(4) {
			if _, err := a.Distillation(t.Context(), fmt.Sprint(id+1)); err == nil {
				items = append(items, id+1)
			}
		}
		return items
	}
	if got := fmt.Sprint(sent()); got != "[3 4]" {
		t.Errorf("sent %s", got)
	}
	must(a.QueueDistillation(t.Context(), nil, ""))(t) // it takes up the trip that was read with no model
	if got := fmt.Sprint(sent()); got != "[1 3 4]" {
		t.Errorf("sent %s", got)
	}
}
