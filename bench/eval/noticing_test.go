package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

func letter(id, date, text string) string {
	return fmt.Sprintf("From office@harbour.example Mon Jan  5 00:00:00 2026\nFrom: office@harbour.example\nMessage-ID: <%s>\nDate: %s\nSubject: News\n\n%s\n\n", id, date, text)
}

func TestMailIsReadOnTheNextMondayOrEntryDay(t *testing.T) {
	mbox := letter("a", "Mon, 5 Jan 2026 09:00:00 +0000", "From here on, a body.") +
		letter("b", "Wed, 7 Jan 2026 09:00:00 +0000", "") + letter("c", "Sun, 11 Jan 2026\n 20:00:00 -0800 (PST)", "")
	periods, err := periodsOf([]byte(mbox), []time.Time{time.Date(2026, 1, 7, 0, 0, 0, 0, time.UTC)})
	var got []string
	for _, p := range periods {
		got = append(got, fmt.Sprint(p.day.Day(), ":", strings.Count(string(p.mail), "Message-ID")))
	}
	if fmt.Sprint(got) != "[7:1 12:1 19:1]" {
		t.Errorf("%v, %v", got, err)
	}
}

func TestNoticingFiguresOfAStreamSmallEnoughToWorkOut(t *testing.T) {
	const rise = "From March the harbour mooring fee rises to 95 a month."
	t.Setenv("MINDFUL_HARNESS_MEANING", "off")
	data, prompts := t.TempDir(), t.TempDir()
	folder := filepath.Join(data, "noticing", "harbour")
	binary, err := measure.Build(t.Context(), t.TempDir())
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	check(os.MkdirAll(folder, 0o700))
	check(os.WriteFile(filepath.Join(folder, "mail.mbox"), []byte(
		letter("paid@x", "Tue, 6 Jan 2026 09:00:00 +0000", "Your harbour mooring fee for this month has been received.")+
			letter("rise@x", "Tue, 13 Jan 2026 09:00:00 +0000", rise)), 0o600))
	check(os.WriteFile(filepath.Join(folder, "entries.jsonl"), []byte(`{"key": "mooring", "kind": "belief", "as_of": "2026-01-02", `+
		`"value": "The harbour mooring fee is 80 a month", "alternatives": ["up", "down"], `+
		`"events": [{"strength": "clear", "how": "direct", "messages": [{"message_id": "<rise@x>", "sentence": "`+rise+`"}]}]}`), 0o600))
	expect := func(n noticing, want figures) {
		t.Helper()
		var out strings.Builder
		n.out, n.binary, n.streams, n.prompts = &out, binary, "*", prompts
		check(n.run(t.Context(), data))
		var got figures
		_, total, _ := strings.Cut(out.String(), "{")
		check(json.Unmarshal([]byte("{"+total), &got))
		for name, figure := range want {
			if got[name] != figure {
				t.Errorf("judged by %s, %s is not %d in %s", n.judge, name, figure, &out)
			}
		}
	}
	expect(noticing{judge: byNobody}, figures{"events": 1, "alerted": 0, "found": 1, "briefs": 2, "messages": 2})
	expect(noticing{judge: byLabels}, figures{"alerted": 1, "false_alerts": 0, "calls": 3})
	expect(noticing{judge: byLabels, oneBatch: true}, figures{"alerted": 1, "calls": 2})

	doubtsTheReceipt := func(_ askedEntry, p askedPassage) string {
		if p.Text == rise {
			return ""
		}
		return p.Text
	}
	for _, role := range []llm.Role{llm.Judge, llm.Verifier} {
		expect(noticing{judge: byFiles, oneBatch: true}, figures{"false_alerts": 0, "unanswered": 1})
		written, err := filepath.Glob(filepath.Join(prompts, "harbour", string(role)+"-*.txt"))
		if len(written) != 1 {
			t.Fatal(written, err)
		}
		prompt, err := os.ReadFile(written[0])
		check(err)
		reply, err := replyTo(llm.Request{Role: role, Prompt: string(prompt)}, doubtsTheReceipt)
		check(err)
		check(os.WriteFile(strings.TrimSuffix(written[0], ".txt")+".json", []byte(textOf(reply)), 0o600))
	}
	expect(noticing{judge: byFiles, oneBatch: true}, figures{"alerted": 0, "false_alerts": 1, "unanswered": 0})
}
