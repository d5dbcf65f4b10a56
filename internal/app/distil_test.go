package app

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/distill"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/testkit/llmtest"
)

func TestDistillingFillsSevenCategoriesOnce(t *testing.T) {
	a := openMind(t)
	var proposals []said
	for _, kind := range without(mind.Kinds, func(k mind.Kind) bool { return k == mind.Decision }) {
		proposals = append(proposals, proposing(string(kind), "Pay Bridge", "The Paybridge fee could rise, as "+kind.One(), feeRise))
	}
	m := readerOf(said{"proposals": proposals})
	d := distilMail(t, a, m, "m1", "Hello. "+feeRise)
	if err := distilAgain(t, a, m, "m1"); err != nil || len(m.Requests()) != 2 || d.Why != "asked" || d.Framework != "cost" {
		t.Errorf("%v, %d calls, %+v", err, len(m.Requests()), d)
	}
	again := must(Open(t.Context(), Options{State: a.store.Path(), Actor: mind.Human, Now: a.now}))(t)
	defer again.Close()
	kinds := map[mind.Kind]bool{}
	for _, e := range must(read(t.Context(), again, (*store.Tx).Entries))(t) {
		if kinds[e.Kind] = true; e.Origin != (mind.Origin{Kind: mind.Model, Name: "scripted", Item: 1, Quote: feeRise, Source: "email"}) || e.Revision != 1 {
			t.Errorf("%+v", e)
		}
	}
	if pending := must(again.Pending(t.Context(), 10))(t); len(kinds) != 7 || len(pending.Passages) > 0 {
		t.Errorf("kinds %v; awaiting judgement: %+v", kinds, pending)
	}
	if copied := distilMail(t, a, m, "m2", "Again. "+feeRise); strings.Count(effectsOf(copied), didMerge) != 7 {
		t.Errorf("a copy gives %s", effectsOf(copied))
	}
}

func TestAModelRevisesOnlyWhatAModelMade(t *testing.T) {
	a := openMind(t)
	believe(t, a, "mine", "The Paybridge fee is flat", mind.Draft{Stakes: []string{"money"}})
	d := distilMail(t, a, readerOf(said{"proposals": []said{proposing("belief", "theirs", "Paybridge could stay cheap", "It is cheap.")}}), "m1", "It is cheap.")
	lower := said{"confidence": 0.2}
	both := slices.Concat(judging("mine", "challenges", feeRise, lower)["verdicts"].([]said), judging("theirs", "challenges", feeRise, lower)["verdicts"].([]said))
	high := distilMail(t, a, readerOf(said{"verdicts": both}), "m2", feeRise)
	confidence := func(key string) float64 { return *must(a.Why(t.Context(), key))(t).Confidence }
	if effectsOf(high) != "mine proposed, theirs revised" || confidence("mine") != 0.5 || confidence("theirs") != 0.2 {
		t.Fatalf("%+v", high)
	}
	if d.Path != FastPath || high.Path != WholeStack || !strings.Contains(high.PathWhy, "mine") {
		t.Errorf("the paths are %q and %q (%s)", d.Path, high.Path, high.PathWhy)
	}
	if must(a.Accept(t.Context(), "mine", "", nil))(t); confidence("mine") != 0.2 {
		t.Error("the proposal was not accepted")
	}
}

func TestAnAnswerToAPersonIsEvidence(t *testing.T) {
	a := openMind(t)
	must(a.Hold(t.Context(), Holding{Kind: mind.Question, Key: "q", Draft: mind.Draft{Value: new("What will it cost?")}}))(t)
	theirs := distilMail(t, a, readerOf(said{"proposals": []said{proposing("question", "", "When?", "Soon.")}}), "m1", "Soon.").Applied[0].Key
	d := distilMail(t, a, readerOf(said{"answers": []said{
		{"key": "q", "text": "2.9%", "quote": feeRise}, {"key": theirs, "text": "Perhaps Zanzibar time", "quote": feeRise},
	}}), "m2", feeRise)
	if why := must(a.Why(t.Context(), "q"))(t); effectsOf(d) != "q supported, "+theirs+" answered" || why.Revision != 1 || !strings.Contains(why.Evidence[0].Reason, "2.9%") {
		t.Errorf("%+v", d)
	}
	must(a.Forget(t.Context(), Forgetting{Items: []string{"m2"}}))(t)
	if found := traces(t, a, "zanzibar"); found != nil {
		t.Errorf("%q remain", found)
	}
}

func TestACopyAddsNoSupport(t *testing.T) {
	a := openMind(t)
	believe(t, a, "fee", "The Paybridge fee will rise", mind.Draft{})
	const other = "Paybridge is dearer next year."
	distilMail(t, a, readerOf(judging("fee", "supports", feeRise, nil)), "m1", feeRise+" "+other)
	if d := distilMail(t, a, readerOf(judging("fee", "supports", other, nil)), "m2", "FYI. "+feeRise+" "+other); effectsOf(d) != "fee merged" {
		t.Errorf("%+v", d)
	}
}

func TestWhatChangesDuringTheCall(t *testing.T) {
	for name, meanwhile := range map[string]func(*App){
		"revised":   func(a *App) { believe(t, a, "fee", "The Paybridge fee is low", mind.Draft{}) },
		"forgotten": func(a *App) { must(a.Forget(t.Context(), Forgetting{Items: []string{"m1"}}))(t) },
		"replaced": func(a *App) {
			ingestLines(t, a, map[string]string{"id": "m1", "source": "email", "text": "Sorry. " + feeRise})
		},
	} {
		a := openMind(t)
		believe(t, a, "fee", "The Paybridge fee is flat", mind.Draft{})
		ingestLines(t, a, map[string]string{"id": "m1", "source": "email", "text": feeRise})
		if err := distilAgain(t, a, readerSaying(func(string) said {
			meanwhile(a)
			return judging("fee", "challenges", feeRise, said{"value": "It could be 2.9%"})
		}), "m1"); err != nil {
			t.Fatal(name, err)
		}
		alerts, records := must(a.Alerts(t.Context()))(t), must(a.Distillations(t.Context(), 5))(t)
		if name == "revised" && (len(alerts) != 1 || alerts[0].Evidence[0].Proposal != nil) || name != "revised" && len(alerts)+len(records) > 0 {
			t.Errorf("%s: %+v, %+v", name, alerts, records)
		}
	}
}

func TestTheLastFactMeetsTheOneBeliefAndNoPartIsPaidTwice(t *testing.T) {
	a := openMind(t)
	must(write(t.Context(), a, func(tx *store.Tx) (done Changed, err error) {
		for i := 0; i < 1000 && err == nil; i++ {
			key, value := fmt.Sprint("b", i), fmt.Sprintf("Warehouse w%d has enough stock", i)
			if i == 500 {
				key, value = "fee", "The Paybridge fee stays at 1.9%"
			}
			done, err = a.apply(tx, mind.Change{
				Action: mind.Hold, Kind: mind.Belief, Key: key, Origin: a.origin, Draft: mind.Draft{Value: &value, Alternatives: []string{"more", "less"}},
			}, nil, nil)
		}
		return done, err
	}))(t)
	const fiftyPages = 150_000
	ingestLines(t, a, map[string]string{"id": "long", "text": strings.Repeat("Each warehouse keeps its stock list. ", fiftyPages/37) + feeRise})
	good := readerSaying(func(prompt string) said {
		if strings.Contains(prompt, feeRise) && strings.Contains(prompt, "stays at 1.9%") {
			return judging("fee", "challenges", feeRise, nil)
		}
		return nil
	})
	failing := llmtest.Func(func(r llm.Request) (any, error) {
		if strings.Contains(r.Prompt, feeRise) {
			return nil, llm.Fail(llm.Overloaded, "")
		}
		reply, err := good.Complete(t.Context(), r)
		return reply.JSON, err
	})
	if err := distilAgain(t, a, failing, "long"); llm.KindOf(err) != llm.Overloaded {
		t.Fatal(err)
	}
	err := distilAgain(t, a, good, "long")
	if d := must(a.Distillation(t.Context(), "long"))(t); err != nil || effectsOf(d) != "fee challenged" || d.Parts != 20 || len(good.Requests()) != 2*d.Parts {
		t.Errorf("%v, %d calls, %+v", err, len(good.Requests()), d)
	}
	if n := strings.Count(good.Requests()[0].Prompt, `"key":`); n > mostFound+mostClosest {
		t.Errorf("%d entries were sent", n)
	}
}

func TestAnItemPastTheLimitSaysSo(t *testing.T) {
	m := readerOf(nil)
	d := distilMail(t, openMind(t), m, "huge", strings.Repeat("Some words. ", distill.PartSize*distill.MaxParts/12))
	if !strings.Contains(d.Unread, "limit of 50 parts") || len(m.Requests()) > 0 {
		t.Errorf("%+v", d)
	}
}
