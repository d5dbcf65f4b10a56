package format

import (
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

func TestJSONLineIdentity(t *testing.T) {
	a, b := `{"ID":12345678901234567890.0,"Text":"a"}`, `{"id":"12345678901234567890","text":"b"}`
	both := read(t, "a.jsonl", byteOrderMark+a+"\r\n\r\n"+b).items
	if len(both) != 2 || both[0].Identity == both[1].Identity || both[0].ExternalID != "12345678901234567890" {
		t.Fatalf("got %+v", both)
	}
	edited := one(t, "unnamed", b)
	if edited.Identity != both[0].Identity || edited.Digest != both[1].Digest {
		t.Error("a line should keep its digest anywhere, and alone be a version of its id")
	}
}

func TestTimeSpellings(t *testing.T) {
	zone := time.FixedZone("", 3600)
	for want, spellings := range map[string][]string{
		"2024-02-13T09:30:00+01:00": {"2024-02-13 09:30", "13/02/2024 09:30", "2/13/2024 9:30 AM", "13.02.2024 09:30", "1707813000", "1707813000.25", "1707813000000", "Feb 13, 2024 9:30 AM", "2024-02-13 09:30:00 CET"},
		"2024-02-13T09:30:00-05:00": {"2024-02-13T09:30:00-0500", "Tue, 13 Feb 2024 09:30:00 EST"},
		"2024-02-13T00:00:00+01:00": {"20240213", "13 February 2024", "2024/02/13"},
	} {
		for _, s := range spellings {
			if got, err := parseTime(s, zone); err != nil || got.Format(time.RFC3339) != want {
				t.Errorf("%s: got %v, %v", s, got, err)
			}
		}
	}
	for _, s := range []string{"soon", "45335", "1/2/24", "31/02/2024", "Tue, 13 Feb 2024 09:30:00 IST"} {
		if got, err := parseTime(s, zone); err == nil {
			t.Errorf("%s: guessed %v", s, got)
		}
	}
}

func note(text, source string) (item.Item, error) {
	read, err := Note(strings.NewReader(text), Options{Source: source})
	if err != nil {
		return item.Item{}, err
	}
	return read.Items[0], nil
}

func TestNote(t *testing.T) {
	a, _ := note("Fees rise.\r\n", "call")
	b, _ := note("Fees rise.", "call")
	c, _ := note("Fees rise.", "chat")
	if a.Text != "Fees rise." || a.Digest != b.Digest || a.Digest == c.Digest {
		t.Errorf("got %+v, %+v, %+v", a, b, c)
	}
	if mail, _ := note(letter, ""); mail.Author != "Ann <ann@a.example>" {
		t.Errorf("got %+v", mail)
	}
	if typed, err := note(head+"Fees rise.", ""); err != nil || typed.Text != head+"Fees rise." {
		t.Errorf("got %+v, %v", typed, err)
	}
	if _, err := note(" \n", ""); err == nil {
		t.Error("a blank note was taken")
	}
}

func BenchmarkJSONLine(b *testing.B) {
	line := []byte(`{"id":1,"time":"2024-02-13T09:30:00","text":"` + strings.Repeat("The fee stays. ", 30) + `"}`)
	for b.Loop() {
		parseRecord(line, false, Options{})
	}
}
