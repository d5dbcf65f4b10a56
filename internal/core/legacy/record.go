package legacy

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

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
