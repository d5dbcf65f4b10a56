package format

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"hash/maphash"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

const writeLine = `write one object a line, like {"text": "..."}`

var (
	errNoText = fault.Failed(`has no "text"`, writeLine)
	errArray  = fault.Failed("is one JSON array, not JSON Lines", "convert it with jq -c '.[]'")
)

// A record is one JSON line. Keys match in any letter case.
type record struct {
	ID, Source, Time, Title, Author, Thread, Text scalar

	// Other programs' names for the same.
	Date, Timestamp, From, Sender, Subject, Body alias
	CreatedAt                                    alias `json:"created_at"`
}

// An alias is a scalar that counts as absent if it is a list or an object.
type alias struct{ scalar }

func (a *alias) UnmarshalJSON(data []byte) error {
	if data[0] == '{' || data[0] == '[' {
		return nil
	}
	return a.scalar.UnmarshalJSON(data)
}

// A scalar is a JSON string, or a number or boolean as it was written.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		if bytes.IndexByte(data, '\\') < 0 {
			*s = scalar(data[1 : len(data)-1])
			return nil
		}
		return json.Unmarshal(data, (*string)(s))
	case '{', '[':
		return fault.Failed("has a list or an object where a string belongs", "give text, id, source, time, title, author and thread as strings")
	case 'n':
		return nil
	}
	*s = scalar(bytes.TrimSuffix(data, []byte(".0"))) // data frames write the id 12 as 12.0
	return nil
}

func (s scalar) line() string { return oneLine(string(s)) }

func looksLikeJSONLines(head []byte) bool {
	line, _ := cutLine(bytes.TrimSpace(head))
	return bytes.HasPrefix(line, []byte("{")) && bytes.Contains(bytes.ToLower(line), []byte(`"text"`))
}

func cutJSONLines(in *input, emit func(Part) bool) {
	head, _ := in.Peek(headBytes)
	if isBinary(head) && !looksLikeJSONLines(head) {
		emit(failed(in.name, errBinary))
		return
	}
	if first, rest := cutLine(bytes.TrimSpace(head)); bytes.HasPrefix(first, []byte("[")) && (len(rest) == 0 || !bytes.HasSuffix(first, []byte("]"))) {
		emit(failed(in.name, errArray))
		return
	}
	ids := idLog{maphash.MakeSeed(), map[uint64]uint64{}}
	for n, o := 1, in.options; ; n++ {
		line, err := in.appendLine(nil)
		where := in.name + ": line " + strconv.Itoa(n)
		var p Part
		switch trimmed := bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark))); {
		case err != nil && !errors.Is(err, io.EOF):
			p = failed(where, cutShort(err))
		case len(bytes.TrimRight(line, "\r\n")) > maxBytes:
			p = failed(where, errTooLarge)
		case len(trimmed) > 0:
			shared := ids.taken(trimmed, o)
			p = Part{Where: where, Size: len(line), parse: func() Result { return parseRecord(trimmed, shared, o) }}
		}
		if p.parse != nil && !emit(p) || err != nil {
			return
		}
	}
}

// An idLog remembers a hash of the first line to use each id in a file.
type idLog struct {
	seed  maphash.Seed
	first map[uint64]uint64
}

// taken reports whether an earlier, different line has this line's id.
func (l idLog) taken(line []byte, o Options) bool {
	var r struct{ ID, Source scalar }
	if json.Unmarshal(line, &r) != nil || r.ID == "" {
		return false
	}
	key := maphash.Comparable(l.seed, [2]string{recordSource(r.Source, o), r.ID.line()})
	sum := maphash.Bytes(l.seed, line)
	first, seen := l.first[key]
	if !seen {
		l.first[key] = sum
	}
	return seen && first != sum
}

func recordSource(own scalar, o Options) string {
	source := o.sourceOr(cmp.Or(own.line(), "jsonl"))
	if o.Rename != nil {
		return o.Rename(source)
	}
	return source
}

func parseRecord(line []byte, sharedID bool, o Options) (result Result) {
	if !utf8.Valid(line) {
		text, warning := decodeText(line, "")
		line, result.Warnings = []byte(text), []error{warning}
	}
	var r record
	if line[0] != '{' {
		return Result{Err: fault.Failed("is not a JSON object", writeLine)}
	}
	if err := json.Unmarshal(line, &r); err != nil {
		if _, ours := errors.AsType[*fault.Error](err); !ours {
			err = fault.Failed("is not valid JSON ("+err.Error()+")", writeLine)
		}
		return Result{Err: err}
	}
	r.Title, r.Author, r.Text = cmp.Or(r.Title, r.Subject.scalar), cmp.Or(r.Author, r.From.scalar, r.Sender.scalar), cmp.Or(r.Text, r.Body.scalar)
	it := item.Item{
		ExternalID: r.ID.line(), Source: recordSource(r.Source, o), Title: r.Title.line(),
		Author: r.Author.line(), Thread: r.Thread.line(), Text: unixLines(clean(string(r.Text))),
	}
	if strings.TrimSpace(it.Text) == "" {
		return Result{Err: errNoText}
	}
	var inUTC time.Time // the digest must not depend on the reader's zone
	if when := cmp.Or(r.Time, r.Date.scalar, r.Timestamp.scalar, r.CreatedAt.scalar).line(); when != "" {
		var err error
		if it.Time, err = parseTime(when, o.zone()); err != nil && r.Time != "" {
			return Result{Err: err}
		} else if err != nil { // the field may mean something else
			result.Warnings = append(result.Warnings, err)
		}
		inUTC, _ = parseTime(when, time.UTC)
	}
	it.Digest = digest("jsonl", it.Source, it.ExternalID, it.Title, it.Author, it.Thread,
		inUTC.UTC().Format(time.RFC3339Nano), strings.TrimSpace(it.Text))
	it.Identity = it.Digest
	if it.ExternalID != "" && !sharedID {
		it.Identity = digest("jsonl", it.Source, it.ExternalID)
	}
	result.Items = []item.Item{it}
	return result
}

// KnownByID reports whether an item is a JSON line whose identity is only its source and id, which another file may use too.
func KnownByID(it item.Item) bool {
	return it.ExternalID != "" && it.Identity != it.Digest && it.Identity == digest("jsonl", it.Source, it.ExternalID)
}
