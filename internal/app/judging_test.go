package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
)

// All of this mail is invented.
const (
	poolBelief = "My swimming pool pass costs $40 a month"
	poolRise   = "From March the price of the monthly pool pass will rise from $40 to $55."
	poolNotice = "We hope that you are enjoying the new changing rooms. " + poolRise + " Thank you for swimming with us."
)

func holdPool(t *testing.T, a *App) Changed {
	t.Helper()
	return must(a.Hold(t.Context(), Holding{Kind: mind.Belief, Key: "pool", Draft: mind.Draft{
		Value: new(poolBelief), Alternatives: []string{"The price goes down", "The price goes up"},
	}}))(t)
}

func poolMail(id, title, text string, at time.Time) map[string]string {
	return map[string]string{"id": id, "title": title, "text": text, "author": "desk@baths.example", "time": at.Format(time.RFC3339)}
}

// noticeMail returns the ids of the mail that opened an alert.
func noticeMail(t *testing.T, a *App, mail ...map[string]string) (alerted []string) {
	t.Helper()
	ingestLines(t, a, mail...)
	for _, ev := range must(a.Notice(t.Context(), Noticing{Within: time.Hour}))(t).Alerts {
		alerted = append(alerted, ev.ExternalID)
	}
	return alerted
}

func briefText(t *testing.T, a *App) string {
	t.Helper()
	return must(a.Brief(t.Context(), time.Time{}))(t).Text(display.Style{})
}

func TestRealModelsAlertOnAPlainSentenceOnce(t *testing.T) {
	meaningtest.Need(t)
	a := openMind(t)
	held := holdPool(t, a)
	harmless := []map[string]string{
		poolMail("receipt", "Your receipt", "We have charged $40 for your monthly swimming pool pass.", testNow),
		poolMail("other", "Bread prices", "The price of a sourdough loaf will rise from $4 to $5 next month.", testNow),
	}
	if alerted := noticeMail(t, a, harmless...); alerted != nil || !strings.Contains(briefText(t, a), "nothing needs you. Read 2 items.\n") {
		t.Fatalf("harmless mail alerted %q, and the brief says %s", alerted, briefText(t, a))
	}

	noticeMail(t, a, poolMail("rise", "News from the baths", poolNotice, testNow), poolMail("copy", "Fwd: News from the baths", poolNotice, testNow))
	why := must(a.Why(t.Context(), "pool"))(t)
	if why.OpenAlert == nil || len(why.OpenAlert.Evidence) != 1 {
		t.Fatalf("two copies of one notice gave %+v", why.OpenAlert)
	}
	if ev := why.OpenAlert.Evidence[0]; ev.Quote != poolRise || !ev.Judge.Local() || ev.PointsTo != "The price goes up" || ev.Score <= 0 || ev.Score >= 1 {
		t.Errorf("the alert has %+v", ev)
	}
	if why.Revision != held.Revision || !why.Confirmed.Equal(held.Created) {
		t.Errorf("the judge changed the entry: %+v", why.Entry)
	}
	for _, want := range []string{"the local judge, which may be wrong", "News from the baths", "It points to: The price goes up."} {
		if text := briefText(t, a); !strings.Contains(text, want) {
			t.Errorf("the brief lacks %q:\n%s", want, text)
		}
	}
	if seen := everythingSeen(t, asAgent(a)); strings.Contains(seen, "$55") || strings.Contains(seen, "charged") {
		t.Errorf("an agent saw a closed source: %s", seen)
	}

	must(a.Respond(t.Context(), Response{Action: mind.Dismiss, Key: "pool"}))(t)
	if alerted := noticeMail(t, a, poolMail("reminder", "A reminder", "Remember that from March the monthly pool pass will rise from $40 to $55.", testNow)); alerted != nil {
		t.Errorf("a dismissed event alerted again: %q", alerted)
	}
	moved := openMind(t)
	must(moved.Import(t.Context(), bytes.NewReader(exported(t, a))))(t)
	if again := must(moved.Notice(t.Context(), Noticing{Within: time.Hour}))(t); len(again.Alerts) > 0 || again.Any() {
		t.Errorf("judging an imported Mind gave %+v", again)
	}
	if alerted := noticeMail(t, a, poolMail("second", "A correction", "We are sorry to say that the monthly pool pass will go up to $70.", testNow)); !slices.Equal(alerted, []string{"second"}) {
		t.Errorf("a new amount after a dismissal alerted %q: %+v", alerted, must(a.Why(t.Context(), "pool"))(t).Evidence)
	}
}

func TestRealModelsShowOlderMailAndForgetIt(t *testing.T) {
	meaningtest.Need(t)
	a := openMind(t)
	noticeMail(t, a, poolMail("rise", "News from the baths", poolNotice, testNow.AddDate(0, 0, -9)),
		poolMail("lanes", "Your pool pass", "Holders of a monthly swimming pool pass may now book the marmot lane.", testNow.AddDate(0, 0, -8)))
	if held := holdPool(t, a); len(held.Evidence) != 2 || held.Evidence[0].Quote != poolRise || held.Evidence[0].Judge.Kind == "" {
		t.Fatalf("a new entry was shown %+v", held.Evidence)
	}
	must(a.Forget(t.Context(), Forgetting{Items: []string{"rise", "lanes"}}))(t)
	if why := must(a.Why(t.Context(), "pool"))(t); len(why.Evidence) > 0 || why.OpenAlert != nil {
		t.Errorf("after forgetting: %+v", why.Evidence)
	}
	if all := stored(t, a); bytes.Contains(all, []byte("marmot")) || bytes.Contains(all, []byte("to $55")) {
		t.Error("a verdict keeps forgotten text")
	}
	if must(read(t.Context(), a, (*store.Tx).HasVectors))(t) {
		t.Error("vectors outlast their items")
	}
}

func TestRealModelsCarryOnWhereTheyStopped(t *testing.T) {
	meaningtest.Need(t)
	a := openMind(t)
	holdPool(t, a)
	mail := []map[string]string{poolMail("rise", "News from the baths", poolNotice, testNow)}
	for i := range 3 * itemsAtOnce {
		mail = append(mail, poolMail(fmt.Sprint(i), "Birds", fmt.Sprintf("We counted %d herons by the weir.", i), testNow.Add(time.Hour)))
	}
	ingestLines(t, a, mail...)
	if text := briefText(t, a); !strings.Contains(text, "nothing needs you so far") || !strings.Contains(text, "Not yet judged: 97 items") {
		t.Errorf("before judging, the brief says %s", text)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	_, err := a.Notice(ctx, Noticing{Within: time.Hour, Progress: func(Noticed) { interrupt() }})
	b := must(a.Brief(t.Context(), time.Time{}))(t)
	if !errors.Is(err, context.Canceled) || len(b.Needs) != 1 || b.Items != 2*itemsAtOnce+1 {
		t.Fatalf("one step, which should take the likeliest item first, gave %v and %+v", err, b)
	}
	if rest := must(a.Notice(t.Context(), Noticing{Within: time.Hour}))(t); rest.Any() || len(rest.Alerts) > 0 {
		t.Errorf("carrying on gave %+v", rest)
	}
}

func TestWithoutModelsTheBriefSaysSoAndKeepsAContraryPassage(t *testing.T) {
	for _, heldFirst := range []bool{true, false} {
		a := openMind(t)
		mail := []map[string]string{poolMail("contrary", "", "We are sorry that your pool pass will be $55 from now on.", testNow)}
		for i := range 2 * mind.ShortlistSize {
			mail = append(mail, poolMail(fmt.Sprint(i), "", fmt.Sprintf("Your swimming pool pass costs $40 a month, says receipt r%d.", i), testNow))
		}
		if heldFirst {
			holdPool(t, a)
		}
		if alerted := noticeMail(t, a, mail...); alerted != nil {
			t.Errorf("words alone alerted %q", alerted)
		}
		if !heldFirst {
			holdPool(t, a)
		}
		if !slices.ContainsFunc(must(a.Why(t.Context(), "pool"))(t).Evidence, func(ev Evidence) bool { return ev.ExternalID == "contrary" }) {
			t.Errorf("held first: %t; agreeing passages crowded out the contrary one", heldFirst)
		}
		a.now = func() time.Time { return testNow.AddDate(0, 0, 15) }
		b := must(a.Brief(t.Context(), testNow.AddDate(0, 0, 13)))(t)
		if text := b.Text(display.Style{}); !strings.Contains(text, "Matched words only") || !strings.Contains(text, "Still so?") || !strings.Contains(text, "$55") {
			t.Errorf("the brief says %s", text)
		}
	}
}

func TestAnUnansweredLineIsNotRepeatedForWeeks(t *testing.T) {
	a := openMind(t)
	holdPool(t, a)
	believe(t, a, "ferry", "The ferry runs all winter", mind.Draft{})
	must(a.Hold(t.Context(), Holding{Kind: mind.Question, Draft: mind.Draft{Value: new("Shall we move?"), RoutedTo: new(mind.ToHuman)}}))(t)
	var aged, asked []string
	for day := range 45 {
		a.now = func() time.Time { return testNow.AddDate(0, 0, day).Add(time.Hour) }
		b := must(a.Brief(t.Context(), time.Time{}))(t)
		if b.Aged != nil {
			aged = append(aged, fmt.Sprint(day, " ", b.Aged.Key))
		}
		if len(b.Questions) > 0 {
			asked = append(asked, fmt.Sprint(day))
		}
	}
	if len(aged) != 4 || !strings.HasPrefix(aged[0], "14 ") || !strings.HasPrefix(aged[3], "42 ") || aged[0][3:] == aged[3][3:] {
		t.Errorf("asked whether it is still so on days %q", aged)
	}
	if want := []string{"0", "1", "2", "28"}; !slices.Equal(asked, want) {
		t.Errorf("asked the question on days %q, want %q", asked, want)
	}
}
