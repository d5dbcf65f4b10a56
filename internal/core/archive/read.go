package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// maxLineBytes leaves room for the largest item, escaped, with earlier versions.
const maxLineBytes = 512 << 20

// Begins reports whether the first bytes of a file are those of an export.
func Begins(head []byte) bool { return formatOf(head) != 0 }

func formatOf(head []byte) int {
	var h header
	_ = json.NewDecoder(bytes.NewReader(head)).Decode(&h) // anything else has no format
	return h.Format
}

// Bad is the fault for a line that cannot be taken.
func Bad(number int, cause string) error {
	return fault.Failed(fmt.Sprintf("line %d: %s", number, cause), "nothing was imported; mend that line, or export again")
}

// Read passes each checked line of an export to take, with its number. Only a
// nil result says that the export was whole.
func Read(r io.Reader, take func(number int, line Line) error) error {
	in := bufio.NewReaderSize(r, 64<<10)
	reading := reading{take: take, seqs: map[int64]bool{}, items: map[int64]bool{}, keys: map[string]bool{}}
	for number := 1; ; number++ {
		line, err := readLine(in, maxLineBytes)
		switch {
		case errors.Is(err, bufio.ErrTooLong):
			return fault.TooLarge(fmt.Sprintf("line %d is over the limit of 512 MiB", number), "nothing was imported")
		case err != nil && !errors.Is(err, io.EOF):
			return cutShort(number, err.Error())
		case len(line) == 0 && reading.ended:
			return nil
		case len(line) == 0:
			return cutShort(number-1, "it has no closing line")
		}
		if text := bytes.TrimSpace(line); len(text) > 0 {
			if err := reading.next(number, text); err != nil {
				return err
			}
		}
	}
}

// readLine returns a line with its end, which is valid until the next read.
// A long one is held in pieces until it is known to fit.
func readLine(in *bufio.Reader, most int) ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := in.ReadSlice('\n')
		switch size += len(piece); {
		case size > most:
			return nil, bufio.ErrTooLong
		case errors.Is(err, bufio.ErrBufferFull):
			pieces = append(pieces, bytes.Clone(piece))
		case pieces == nil:
			return piece, err
		default:
			return bytes.Join(append(pieces, piece), nil), err
		}
	}
}

func cutShort(number int, why string) error {
	return fault.Failed(fmt.Sprintf("the export is truncated or damaged at line %d (%s)", number, why), "nothing was imported; copy or export it again")
}

// A reading is what the lines so far have established.
type reading struct {
	take         func(int, Line) error
	begun, ended bool
	referring    bool // the items and revisions are over
	lines        int
	seqs, items  map[int64]bool
	keys         map[string]bool
}

func (r *reading) next(number int, text []byte) error {
	switch {
	case !r.begun:
		r.begun = true
		return checkHeader(text)
	case r.ended:
		return Bad(number, "there is more after the closing line")
	case !utf8.Valid(text):
		return Bad(number, "it is not UTF-8")
	}
	var line struct {
		Line
		End *closing `json:"end"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields() // dropping one would lose it
	switch err := decoder.Decode(&line); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return cutShort(number, "the line stops short")
	case err != nil:
		return Bad(number, strings.TrimPrefix(err.Error(), "json: "))
	case decoder.InputOffset() < int64(len(text)):
		return Bad(number, "there is more after its object")
	case line.End != nil && line.Line == Line{}:
		if r.ended = true; line.End.Lines != r.lines {
			return fault.Failed(fmt.Sprintf("line %d: the export should have %d lines before its closing one, and has %d", number, line.End.Lines, r.lines),
				"nothing was imported; if you added or removed lines, correct that number")
		}
		return nil
	}
	if problem := r.check(line.Line); problem != "" {
		return Bad(number, problem)
	}
	r.lines++
	return r.take(number, line.Line)
}

func checkHeader(text []byte) error {
	switch format := formatOf(text); {
	case format < 1:
		return fault.Failed("this is not an export of a Mind", "`ingest` reads mail, documents and other JSON Lines")
	case format > Format:
		return fault.Failed(fmt.Sprintf("this export was written by a newer mindful-harness (format %d; this one reads up to %d)", format, Format),
			"upgrade mindful-harness")
	}
	return nil
}

const (
	maxSeq  = 1 << 50
	maxItem = 1 << 31
)

// check says what is wrong with a line, given those before it, or returns "".
func (r *reading) check(line Line) string {
	switch {
	case line.Setting != nil && line == Line{Setting: line.Setting}:
		return cmp.Or(needs(line.Setting.Name != "", "a name"), storable(line.Setting.Name, line.Setting.Value))
	case line.Item != nil && line == Line{Item: line.Item}:
		return r.checkItem(*line.Item)
	case line.Revision != nil && line == Line{Revision: line.Revision}:
		return r.checkRevision(*line.Revision)
	case line.Evidence != nil && line == Line{Evidence: line.Evidence}:
		return r.checkEvidence(*line.Evidence)
	case line.Act != nil && line == Line{Act: line.Act}:
		act := line.Act
		return cmp.Or(r.claim(act.Seq), needs(act.Signature != "", "a signature"), actor(act.Actor), storable(act.Signature, act.Context))
	case line.Record != nil && line == Line{Record: line.Record}:
		rec := line.Record
		r.referring = true
		return cmp.Or(r.claim(rec.Seq), needs(rec.RecordSet != "" && rec.Body != nil, "a shelf and a body"), storable(rec.RecordSet, rec.ID, rec.State, rec.Key))
	case line.Counters != nil && line == Line{Counters: line.Counters}:
		return needs(line.Counters.Seq < maxSeq && line.Counters.LastItem < maxItem, "smaller counters")
	}
	return "it needs exactly one of setting, item, revision, evidence, act, record and counters"
}

const tooLate = "items and revisions must come before evidence and records"

func (r *reading) checkItem(it Item) string {
	switch {
	case r.referring:
		return tooLate
	case r.items[it.ID]:
		return fmt.Sprintf("item %d appears twice", it.ID)
	}
	r.items[it.ID] = true
	last := 0
	for _, v := range append(slices.Clone(it.Earlier), Version{Item: it.Item}) {
		problem := cmp.Or(needs(v.Version > last, "versions that rise from 1"), needs(v.Identity != "" && v.Digest != "", "an identity and a digest"),
			storable(v.Identity, v.Digest, v.ExternalID, v.Source, v.Location, v.Title, v.Author, v.Thread, v.Text))
		if last = v.Version; problem != "" {
			return problem
		}
	}
	return cmp.Or(needs(it.ID > 0 && it.ID < maxItem, "an id from 1 to 2^31"), needs(!it.ReadAt.IsZero(), "a time in read_at"))
}

func (r *reading) checkRevision(rev mind.Revision) string {
	if r.referring {
		return tooLate
	}
	e := rev.Entry
	if err := e.KeyFault(); err != nil && !r.keys[e.Key] && rev.Origin.Kind != mind.Import {
		return err.Error()
	}
	r.keys[e.Key] = true
	return cmp.Or(r.claim(rev.Seq), needs(!rev.At.IsZero(), "a time in at"), actor(rev.Origin.Kind), actor(e.Origin.Kind),
		among("kind", e.Kind, mind.Kinds...), storable(e.Key, e.Project),
		among("status", e.Status, mind.Open, mind.Retired, mind.Settled, mind.Answered, mind.Pursued, mind.ActedOn, mind.Undone),
		needs(e.Status != mind.Settled || e.Outcome != nil, "an outcome, since it is settled"))
}

func (r *reading) checkEvidence(ev Evidence) string {
	r.referring = true
	return cmp.Or(r.claim(ev.Seq), among("label", ev.Label, mind.Tripped, mind.Challenged, mind.Supported, mind.Related, mind.Unrelated),
		needs(r.keys[ev.Key], fmt.Sprintf("the entry %q, which no earlier line has", ev.Key)),
		needs(ev.Item == 0 || r.items[ev.Item], fmt.Sprintf("item %d, which no earlier line has", ev.Item)),
		storable(ev.Quote, ev.Story, ev.Rule, ev.Differs, ev.Reason, ev.PointsTo, string(ev.Judge.Kind), ev.Judge.Name))
}

// claim takes a place in history, which no two lines share.
func (r *reading) claim(seq int64) string {
	if r.seqs[seq] {
		return fmt.Sprintf("seq %d appears twice", seq)
	}
	r.seqs[seq] = true
	return needs(seq > 0 && seq < maxSeq, "a seq from 1 to 2^50")
}

func needs(has bool, what string) string {
	if has {
		return ""
	}
	return "it needs " + what
}

func among[T ~string](field string, value T, known ...T) string {
	if slices.Contains(known, value) {
		return ""
	}
	return fmt.Sprintf("its %s is %q, which is none of %v", field, value, known)
}

func actor(a mind.Actor) string {
	return among("origin", a, mind.Human, mind.Agent, mind.Model, mind.Import, mind.Repository)
}

func storable(texts ...string) string {
	if slices.ContainsFunc(texts, func(s string) bool { return strings.ContainsRune(s, 0) }) {
		return "its text has a NUL character"
	}
	return ""
}
