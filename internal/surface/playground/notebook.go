package playground

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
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
	c.Key, c.Draft, c.Reason, c.Answer = secret.Mask(c.Key), secret.MaskAll(c.Draft), secret.Mask(c.Reason), secret.Mask(c.Answer)
	c.Origin = mind.Origin{Kind: mind.Human}
	if c.Action == mind.Hold && c.Key == "" {
		c.Key, _ = mind.KeyFor(c, func(key string) (*mind.Entry, error) { return n.entry(key), nil }) // only the look-up can fail
	}
	before := n.entry(c.Key)
	if before != nil {
		s := n.state(now)
		alert, _ := s.Alert(*before)
		c.Open, c.Examines = s.Reasons(*before, s.Evidence(c.Key), c.Action), alert.Kind == mind.AlertCertainty
	}
	applied, err := mind.Apply(before, c, n.mark(now))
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
