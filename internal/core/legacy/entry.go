package legacy

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/mail"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// keyField keeps, in a stored record, the key that it had in the file.
const keyField = "legacy_key"

// Entries returns the file's entries, under the keys that they would like.
// Their marks have a time but no place in history yet.
func (f File) Entries(now time.Time) (entries []mind.Entry) {
	saved, keyed, listed := Time(f.SavedAt, now), f.keyed(), f.listed()
	for _, kind := range mind.Kinds {
		if kind == mind.Assumption {
			continue
		}
		if kind.Conditional() {
			for _, m := range *keyed[kind] {
				r := Record{}
				maps.Copy(r, m.Value)
				r[keyField] = encode(m.Name)
				entries = append(entries, r.entry(kind, m.Name, saved))
			}
			continue
		}
		for _, r := range *listed[kind] {
			entries = append(entries, r.entry(kind, "", saved))
		}
	}
	return entries
}

func (r Record) entry(kind mind.Kind, key string, saved time.Time) mind.Entry {
	e := mind.Entry{Key: key, Kind: kind, Revision: 1, Status: mind.Open, Origin: mind.Origin{Kind: mind.Import}, Legacy: encode(r)}
	at := func(field string, otherwise time.Time) time.Time {
		return Time(r[field], otherwise).Truncate(time.Microsecond)
	}
	e.Value, e.Born.At = r.text("text"), at("born_at", saved)
	switch kind {
	case mind.Belief, mind.Knowledge:
		e.Value, e.Alternatives, e.ReviseIf = words(r["value"]), r.texts("alternatives"), r.texts("reversion_trigger")
		e.Born.At = at("last_reviewed", saved)
	case mind.Decision:
		e.Value, e.Alternatives, e.ReviseIf = words(r["chosen"]), r.texts("rejected"), r.texts("reversion_triggers")
		e.Born.At = at("timestamp", saved)
	case mind.Question:
		e.RoutedTo, e.Answer = cmp.Or(strings.ToLower(r.text("routed_to")), mind.ToFirehose), r.text("resolution")
	case mind.Interest:
		e.Intensity, _ = r.fraction("intensity", 1)
		e.NoticedAt = at("last_reinforced", e.Born.At)
	case mind.Opportunity:
		e.Enables = r.text("enables")
	case mind.Idea:
		e.Connects = r.texts("connects")
	}
	if field, status := closing(kind); r.flag(field) {
		e.Status = status
	}
	e.ReviewedAt = e.Born.At
	var repairs []string
	if kind.Confident() {
		var sound bool
		e.Framing = r.text("framing")
		if e.Confidence, sound = r.fraction("confidence", 0.5); !sound {
			repairs = append(repairs, fmt.Sprintf("its confidence was %s, so %g stands in", cmp.Or(r.text("confidence"), "missing"), e.Confidence))
		}
	}
	if err := e.Fault(); err != nil {
		repairs = append(repairs, causeOf(err))
	}
	e.Repair = strings.Join(repairs, "; ")
	if e.KeyFault() != nil {
		const longest = 45 // characters, which leaves room for a suffix in any script
		e.Key = cmp.Or(display.Short(key, longest), mind.GeneratedKey(kind, e.Value, 0))
	}
	return e
}

// closing names the field that closes entries of a kind, and the status that it stands for.
func closing(kind mind.Kind) (field string, status mind.Status) {
	switch kind {
	case mind.Question:
		return "resolved", mind.Answered
	case mind.Curiosity:
		return "pursued", mind.Pursued
	case mind.Opportunity:
		return "acted_on", mind.ActedOn
	}
	return "", mind.Open
}

func causeOf(err error) string {
	if broken, ok := errors.AsType[*fault.Error](err); ok {
		return broken.Cause
	}
	return err.Error()
}

// Key returns the key to try for an imported entry. attempt counts up from zero past keys that are taken.
func Key(e mind.Entry, attempt int) string {
	switch {
	case !e.Kind.Conditional():
		return mind.GeneratedKey(e.Kind, e.Value, attempt)
	case attempt == 0:
		return e.Key
	}
	return fmt.Sprintf("%s-%d", e.Key, attempt+1)
}

// Fingerprint is the same for two entries that a file would hold alike.
func Fingerprint(e mind.Entry) string {
	key, r := recordOf(e)
	return fmt.Sprintf("%s %q %s", e.Kind, key, r.Digest())
}

// A Record is one object in a file. Any field may be missing or of any type.
type Record map[string]json.RawMessage

// Python writes NaN and Infinity bare, which is not JSON. While we hold them
// they are strings that start with a NUL.
const nonFinite = `"\u0000`

var stringOrNonFinite = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)
})

func replaceTokens(data []byte, replace func(token string) string) []byte {
	if !bytes.Contains(data, []byte("NaN")) && !bytes.Contains(data, []byte("Infinity")) {
		return data
	}
	return stringOrNonFinite().ReplaceAllFunc(data, func(token []byte) []byte { return []byte(replace(string(token))) })
}

func quoteNonFinite(data []byte) []byte {
	return replaceTokens(data, func(token string) string {
		if token[0] == '"' {
			return token
		}
		return nonFinite + token + `"`
	})
}

// spellNonFinite writes NaN and Infinity between quotes, which may be empty.
func spellNonFinite(data []byte, quote string) []byte {
	return replaceTokens(data, func(token string) string {
		for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
			if token == nonFinite+word+`"` {
				return quote + word + quote
			}
		}
		return token
	})
}

// encode is for strings, finite numbers and what was JSON before, so it cannot fail.
func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

// decode gives nil for a missing field.
func decode(raw json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// Digest is the same for records that differ only in how their JSON is laid out.
func (r Record) Digest() string {
	sum := sha256.Sum256(encode(decode(encode(r))))
	return hex.EncodeToString(sum[:16])
}

// Storable drops what a database could not give back.
func Storable(s string) string { return strings.ReplaceAll(s, "\x00", "") }

// words returns a string as it is, and any other value as JSON.
func words(raw json.RawMessage) string {
	value := decode(raw)
	if s, ok := value.(string); ok || raw == nil {
		return Storable(s)
	}
	return string(spellNonFinite(encode(value), ""))
}

// text is for a field where null means that there is none.
func (r Record) text(field string) string {
	if decode(r[field]) == nil {
		return ""
	}
	return words(r[field])
}

// texts reads a list, or one value as a list of one.
func (r Record) texts(field string) (texts []string) {
	var list []json.RawMessage
	if json.Unmarshal(r[field], &list) != nil && r.text(field) != "" {
		return []string{r.text(field)}
	}
	for _, raw := range list {
		texts = append(texts, words(raw))
	}
	return texts
}

func (r Record) flag(field string) bool {
	set, _ := strconv.ParseBool(r.text(field))
	return set
}

// fraction returns the nearest number from 0 to 1, and whether that is what was written.
func (r Record) fraction(field string, otherwise float64) (value float64, sound bool) {
	n, err := strconv.ParseFloat(r.text(field), 64)
	if err != nil || math.IsNaN(n) {
		return otherwise, false
	}
	return min(max(n, 0), 1), n >= 0 && n <= 1
}

// Time reads Unix seconds, in the zone of otherwise, which stands in for anything else.
func Time(raw json.RawMessage, otherwise time.Time) time.Time {
	const year9999 = 253370764800
	n, err := strconv.ParseFloat(words(raw), 64)
	if err != nil || math.IsNaN(n) || n < 0 || n > year9999 {
		return otherwise
	}
	whole, part := math.Modf(n)
	return time.Unix(int64(whole), int64(math.Round(part*1e9))).In(otherwise.Location())
}

// Seconds writes a time as the Python tool does.
func Seconds(t time.Time) json.RawMessage {
	return encode(float64(t.Unix()) + float64(t.Nanosecond())/1e9)
}

// IDs names each record of a log by its content, and by how often that has come before.
func IDs(log []Record) []string {
	ids, seen := make([]string, len(log)), map[string]int{}
	for i, r := range log {
		digest := r.Digest()
		ids[i] = fmt.Sprintf("%s-%d", digest, seen[digest])
		seen[digest]++
	}
	return ids
}

// Item reads a record of the ingestion log. Its text stays whole, so that it can be written back.
func (r Record) Item(id string, saved time.Time) item.Item {
	it := item.Item{
		Identity: id, Digest: id, Source: cmp.Or(r.text("source"), "note"), Text: r.text("content"), Time: Time(r["timestamp"], saved),
	}
	var meta Record
	if json.Unmarshal(r["meta"], &meta) != nil || len(meta) > 0 {
		it.Meta = r["meta"]
	}
	it.ExternalID = strings.Trim(cmp.Or(meta.text("message_id"), meta.text("uid"), meta.text("guid"), meta.text("id")), "<>")
	if m, err := mail.ReadMessage(strings.NewReader(it.Text)); err == nil {
		it.Author = m.Header.Get("From")
	}
	return it
}

// ItemRecord returns an item as the ingestion log holds it.
func ItemRecord(it item.Item) Record {
	r := Record{"source": encode(it.Source), "timestamp": Seconds(it.Time), "meta": it.Meta}
	if it.Meta == nil {
		r["meta"] = encode(Record{})
	}
	if it.Title != "" && !strings.HasPrefix(it.Text, it.Title) {
		it.Text = it.Title + "\n\n" + it.Text
	}
	for _, attached := range it.Attachments {
		it.Text += "\n\n" + attached.Name + "\n" + attached.Text
	}
	r["content"] = encode(it.Text)
	return r
}
