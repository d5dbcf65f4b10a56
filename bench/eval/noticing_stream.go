package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A stream is one mailbox, with entries that its mail does or does not undercut.
type stream struct {
	name    string
	entries []labelledEntry
	mbox    []byte
	periods []period
}

type labelledEntry struct {
	Key, Kind, Value string
	Alternatives     []string
	ReviseIf         string `json:"revise_if"`
	AsOf             string `json:"as_of"`
	Events           []event
	Arguable         []string // messages that count neither for nor against
}

// An event undercuts an entry, and may be told in several messages.
type event struct {
	Strength, How string
	Messages      []struct {
		ID       string `json:"message_id"`
		Sentence string
	}
}

// A citation is an entry and a message that was quoted for it.
type citation struct{ key, message string }

func cite(key, messageID string) citation { return citation{key, strings.Trim(messageID, "<>")} }

func (e labelledEntry) citations(events ...event) (all []citation) {
	for _, v := range events {
		for _, m := range v.Messages {
			all = append(all, cite(e.Key, m.ID))
		}
	}
	return all
}

// A period is a Monday or the day of an entry, with the mail written since the one before.
type period struct {
	day  time.Time
	mail []byte
}

func loadStream(folder string) (s stream, err error) {
	s.name = filepath.Base(folder)
	lines, err := os.ReadFile(filepath.Join(folder, "entries.jsonl"))
	if err != nil {
		return s, err
	}
	var days []time.Time
	for line := range bytes.Lines(lines) {
		var e labelledEntry
		if err := json.Unmarshal(line, &e); err != nil {
			return s, err
		}
		day, err := time.Parse(time.DateOnly, e.AsOf)
		if err != nil {
			return s, err
		}
		s.entries, days = append(s.entries, e), append(days, day)
	}
	if len(s.entries) == 0 {
		return s, errors.New("it has no entries")
	}
	if s.mbox, err = readMailbox(folder); err != nil {
		return s, err
	}
	s.periods, err = periodsOf(s.mbox, days)
	return s, err
}

func readMailbox(folder string) ([]byte, error) {
	packed, err := os.ReadFile(filepath.Join(folder, "mail.mbox.gz"))
	if errors.Is(err, fs.ErrNotExist) {
		return os.ReadFile(filepath.Join(folder, "mail.mbox"))
	}
	if err != nil {
		return nil, err
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

var (
	messageStart = regexp.MustCompile(`(?m)^From \S.*\d\d:\d\d:\d\d \d{4}\r?\n[A-Za-z-]+:`)
	dateHeader   = regexp.MustCompile(`(?mi)^Date:(.*(?:\n[ \t].*)*)`)
)

func periodsOf(mbox []byte, entryDays []time.Time) (periods []period, err error) {
	byDay := map[time.Time][]byte{}
	for _, day := range entryDays {
		byDay[day] = nil
	}
	starts := append(messageStart.FindAllIndex(mbox, -1), []int{len(mbox)})
	for i, start := range starts[:len(starts)-1] {
		message := mbox[start[0]:starts[i+1][0]]
		sent, err := daySent(message)
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		readOn := sent.AddDate(0, 0, 7-(int(sent.Weekday())+6)%7) // the next Monday
		for _, day := range entryDays {
			if day.After(sent) && day.Before(readOn) {
				readOn = day
			}
		}
		byDay[readOn] = append(byDay[readOn], message...)
	}
	for _, day := range slices.SortedFunc(maps.Keys(byDay), time.Time.Compare) {
		periods = append(periods, period{day, byDay[day]})
	}
	return periods, nil
}

func daySent(message []byte) (time.Time, error) {
	header := dateHeader.FindSubmatch(message)
	if header == nil {
		return time.Time{}, errors.New("it has no date")
	}
	sent, err := mail.ParseDate(oneLine(string(header[1])))
	return sent.UTC().Truncate(24 * time.Hour), err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
