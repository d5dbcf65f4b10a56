package playground

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
)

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

func (n *notebook) match(e mind.Entry, readings []*watch.Reading) []mind.Evidence {
	var trips, passages []mind.Evidence
	index := watch.NewIndex([]watch.Query{e.Query()})
	for i, reading := range readings {
		for _, ev := range mind.AsEvidence(index.Match(reading), n.items[i].Item) {
			if ev.Label == mind.Tripped {
				trips = append(trips, ev)
			} else {
				passages = append(passages, ev)
			}
		}
	}
	return append(mind.EachEventOnce(trips), mind.Shortlist(passages)...)
}

// tells reports whether list has the same story for the same entry.
func tells(list []mind.Evidence, ev mind.Evidence) bool {
	return slices.ContainsFunc(list, func(other mind.Evidence) bool {
		return other.Key == ev.Key && other.Label == ev.Label && (other.Story == ev.Story || other.Item == ev.Item && ev.Repeats(other))
	})
}
