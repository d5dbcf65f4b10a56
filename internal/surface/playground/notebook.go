package playground

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/core/watch/tripwire"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// A notebook is a small Mind in memory. Its stored form is an export.
type notebook struct {
	counters  archive.Counters
	items     []archive.Item
	revisions []mind.Revision
	evidence  []mind.Evidence
}

func openNotebook(export string) (*notebook, error) {
	n := &notebook{}
	if export == "" {
		return n, nil
	}
	err := archive.Read(strings.NewReader(export), func(_ int, line archive.Line) error {
		switch ev := line.Evidence; {
		case line.Item != nil:
			n.items = append(n.items, *line.Item)
		case line.Revision != nil:
			n.revisions = append(n.revisions, *line.Revision)
		case line.Counters != nil:
			n.counters = *line.Counters
		case ev != nil:
			n.evidence = append(n.evidence, mind.Evidence{
				Seq: ev.Seq, Key: ev.Key, Label: ev.Label, Quote: ev.Quote, Story: ev.Story, Item: ev.Item,
				Rule: ev.Rule, Score: ev.Score, Differs: ev.Differs, FoundAt: ev.FoundAt,
			})
		}
		return nil
	})
	if err != nil {
		return &notebook{}, err
	}
	return n, nil
}

func (n *notebook) export() (string, error) {
	var lines []archive.Line
	for _, it := range n.items {
		lines = append(lines, archive.Line{Item: &it})
	}
	for _, r := range n.revisions {
		lines = append(lines, archive.Line{Revision: &r})
	}
	for _, ev := range n.evidence {
		lines = append(lines, archive.Line{Evidence: new(archive.EvidenceOf(ev))})
	}
	var out strings.Builder
	w := archive.NewWriter(&out)
	for _, line := range append(lines, archive.Line{Counters: &n.counters}) {
		if err := w.Write(line); err != nil {
			return "", fmt.Errorf("writing the export: %w", err)
		}
	}
	err := w.Close()
	return out.String(), err
}

func (n *notebook) empty() bool { return len(n.revisions)+len(n.items) == 0 }

func (n *notebook) mark(now time.Time) mind.Mark {
	n.counters.Seq++
	return mind.Mark{Seq: n.counters.Seq, At: now}
}

// entry returns nil for an unknown key.
func (n *notebook) entry(key string) *mind.Entry {
	for _, r := range slices.Backward(n.revisions) {
		if r.Entry.Key == key {
			return &r.Entry
		}
	}
	return nil
}

// entries returns each entry as it stands, the oldest first.
func (n *notebook) entries() (entries []mind.Entry) {
	for _, r := range n.revisions {
		if r.Action == mind.Create {
			entries = append(entries, *n.entry(r.Entry.Key))
		}
	}
	return entries
}

func (n *notebook) state(now time.Time) mind.State {
	return mind.NewState(now, n.entries(), n.evidence, config.Values{}.Intervals())
}

// change makes one revision in a person's name, and checks it against what has been read.
func (n *notebook) change(c mind.Change, now time.Time) (mind.Revision, error) {
	c.Origin = mind.Origin{Kind: mind.Human}
	c, before, _ := c.Prepared(func(key string) (*mind.Entry, error) { return n.entry(key), nil }) // only the look-up can fail
	if before != nil {
		s := n.state(now)
		alert, _ := s.Alert(*before)
		c.Open, c.Examines = s.Reasons(*before, s.Evidence(c.Key), c.Action), alert.Kind == mind.AlertCertainty
	}
	applied, err := mind.Apply(before, c, n.mark(now))
	if c.Base == mind.OnlyNew && fault.CodeOf(err) == fault.CodeStale {
		err = fault.Invalid(fmt.Sprintf("another entry is called %q", c.Key), "choose another name, or revise that entry")
	}
	if err != nil {
		return mind.Revision{}, err
	}
	r := applied.Revision()
	n.revisions = append(n.revisions, r)
	for _, open := range applied.Carried {
		n.evidence[slices.IndexFunc(n.evidence, func(ev mind.Evidence) bool { return ev.Seq == open.Seq })].Seq = n.mark(now).Seq
	}
	if c.Action == mind.Hold {
		n.watch(now)
	}
	return r, nil
}

const (
	source          = "note"
	maxMessageBytes = 64 << 10 // a browser keeps only a few megabytes
)

// read stores a pasted message, and returns the evidence that it brought.
func (n *notebook) read(text string, now time.Time) (found []mind.Evidence, err error) {
	text = strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n")
	switch {
	case len(text) > maxMessageBytes:
		return nil, fault.TooLarge("the message is over this page's limit of 64 KiB", "paste the part that matters")
	case text == "":
		return nil, fault.Invalid("the message is blank", "paste some words to read")
	case strings.ContainsRune(text, 0):
		return nil, fault.Invalid("the message is not plain text", "paste its words alone")
	}
	sum := noteDigest(text)
	if slices.ContainsFunc(n.items, func(it archive.Item) bool { return it.Identity == sum }) {
		return nil, fault.Invalid("this message has been read before", "reading it again adds nothing")
	}
	n.counters.LastItem++
	it := item.Item{ID: n.counters.LastItem, Version: 1, Identity: sum, Digest: sum, Source: source, Text: text, Time: now.Truncate(time.Second)}
	n.items = append(n.items, archive.Item{Item: secret.MaskItem(it), ReadAt: now})
	return n.watch(now), nil
}

// noteDigest is the identity that format.Note gives the same text. That package
// would bring a PDF engine into the page, so a test holds the two together.
func noteDigest(text string) string {
	var fields []byte
	for _, f := range []string{"note", source, text} {
		fields = append(binary.BigEndian.AppendUint64(fields, uint64(len(f))), f...)
	}
	sum := sha256.Sum256(fields)
	return hex.EncodeToString(sum[:16])
}

// watch brings the evidence in line with the entries and items, and returns what is new.
// A trip that was answered is history, and stays.
func (n *notebook) watch(now time.Time) (added []mind.Evidence) {
	readings := make([]*watch.Reading, len(n.items))
	for i, it := range n.items {
		readings[i] = watch.Read(it.Item)
	}
	for _, e := range n.entries() {
		if !e.Watched() {
			continue
		}
		found := n.match(e, readings)
		stale := mind.Outdated(e, n.evidence, found)
		n.evidence = slices.DeleteFunc(n.evidence, func(ev mind.Evidence) bool { return ev.Key == e.Key && tells(stale, ev) })
		for _, ev := range found {
			if !tells(n.evidence, ev) {
				ev.Seq, ev.FoundAt = n.mark(now).Seq, now
				n.evidence, added = append(n.evidence, ev), append(added, ev)
			}
		}
	}
	return added
}

func (n *notebook) match(e mind.Entry, readings []*watch.Reading) (found []mind.Evidence) {
	index := watch.NewIndex([]watch.Query{e.Query()})
	for i, reading := range readings {
		found = append(found, mind.AsEvidence(index.Match(reading), n.items[i].Item)...)
	}
	return mind.WorthKeeping(found)
}

// tells reports whether list has the same story for the same entry.
func tells(list []mind.Evidence, ev mind.Evidence) bool {
	return slices.ContainsFunc(list, func(other mind.Evidence) bool {
		return other.Key == ev.Key && other.Label == ev.Label && (other.Story == ev.Story || other.Item == ev.Item && ev.Repeats(other))
	})
}

// The example is invented. One message has been read, and the next waits in the box.
const (
	exampleReason = "An invented example"
	exampleRead   = "Thank you for another year with Paybridge. From 1 February your fee rises to 2.9%. You do not need to do anything."
	exampleNext   = "Good to see you last week. One thing before we talk renewal: our board has announced a spending freeze until the summer."
)

func (n *notebook) example(now time.Time) error {
	for _, c := range []mind.Change{
		{Kind: mind.Decision, Key: "paybridge", Draft: mind.Draft{
			Value: new("Take payments through Paybridge"), Alternatives: []string{"Coinlane", "Build it ourselves"},
			Confidence: new(0.7), Rules: tripwire.Rules{IfNumber: []string{"fee > 2.5%"}}, Next: new("Move the annual plans across"),
		}},
		{Kind: mind.Belief, Key: "renewal", Draft: mind.Draft{
			Value: new("Our largest customer will renew in spring"), Alternatives: []string{"They renew for fewer seats", "They leave"},
			Confidence: new(0.8), Rules: tripwire.Rules{IfMentions: []string{"spending freeze"}},
		}},
		{Kind: mind.Knowledge, Key: "referrals", Draft: mind.Draft{
			Value: new("Most new customers come by word of mouth"), Confidence: new(0.75),
			Alternatives: []string{"They find us by search, then ask a friend", "Only the referred ones answer the survey"},
		}},
		{Kind: mind.Question, Draft: mind.Draft{Value: new("Why do trials stall in the second week?")}},
		{Kind: mind.Interest, Draft: mind.Draft{Value: new("Three schools signed up, and we never sold to schools")}},
		{Kind: mind.Curiosity, Draft: mind.Draft{Value: new("How do teachers share an account?")}},
		{Kind: mind.Opportunity, Draft: mind.Draft{Value: new("A stand at the education fair"), Enables: new("Meeting fifty schools in two days")}},
		{Kind: mind.Idea, Draft: mind.Draft{Value: new("A trial that lasts one school term"), Connects: []string{"Stalled trials", "Schools signing up"}}},
	} {
		c.Action, c.Reason = mind.Hold, exampleReason
		if _, err := n.change(c, now); err != nil {
			return err
		}
	}
	_, err := n.read(exampleRead, now)
	return err
}
