package mindful_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	mindful "github.com/mindful-harness/mindful-harness"
)

func TestAnAlertCanBeExplainedAndAnswered(t *testing.T) {
	t.Chdir(t.TempDir())
	ctx := t.Context()
	ok := func(e mindful.Entry, err error) mindful.Entry {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return e
	}
	if _, err := mindful.OpenWith(ctx, "mind.db", mindful.Options{LocalJudge: true}); err == nil {
		t.Error("a judge was promised without its models")
	}
	m, err := mindful.Open(ctx, "mind.db")
	ok(mindful.Entry{}, err)
	defer m.Close()
	key := ok(m.Assume(ctx, "We use one queue", mindful.IfChanged("*.ini"), mindful.IfContains("*.ini:kafka"), mindful.IfLacks("app.ini:queue"))).Key
	for _, answer := range []func() (mindful.Entry, error){
		func() (mindful.Entry, error) { return m.Dismiss(ctx, key, "") },
		func() (mindful.Entry, error) { return m.Keep(ctx, key, "still one") },
		func() (mindful.Entry, error) { return m.Snooze(ctx, key, time.Now().Add(time.Hour)) },
	} {
		ok(mindful.Entry{}, os.WriteFile("app.ini", fmt.Append(nil, "queue = ", rand.Text()), 0o600))
		if why, err := m.Why(ctx, key); err != nil || why.Alert == nil || !strings.Contains(why.Alert.Quote, "app.ini") {
			t.Fatalf("got %+v, %v", why, err)
		}
		answered := ok(answer()).Answered
		if why, _ := m.Why(ctx, key); len(answered) != 1 || why.Alert != nil {
			t.Fatalf("answered %v, and left %v", answered, why.Alert)
		}
	}
	if retired, asked := ok(m.Retire(ctx, key, "")), ok(m.AskRouted(ctx, "Why two?", "human")); retired.Status != "retired" || asked.RoutedTo != "human" {
		t.Errorf("got %+v and %+v", retired, asked)
	}
}
