package store

import (
	"strconv"
	"strings"
)

// fields picks values out of JSON as we write it, which is ten times as fast as
// decoding it all. No JSON string can hold a label, because of its bare quotation marks.
type fields struct {
	json   string
	broken bool
}

func (f *fields) after(label string) string {
	// Quotation marks are everywhere, so the search is for the rarer byte after one.
	for rest := f.json; ; {
		before, after, found := strings.Cut(rest, label[1:])
		if !found || strings.HasSuffix(before, `,"`) || before == `"` {
			return after
		}
		rest = after
	}
}

func (f *fields) text(label string) (value string) {
	if rest := f.after(label); rest != "" {
		value, _ = f.quoted(rest)
	}
	return value
}

func (f *fields) texts(label string) (values []string) {
	for rest := f.after(label); strings.HasPrefix(rest, `["`) || strings.HasPrefix(rest, `,"`); {
		var value string
		value, rest = f.quoted(rest[1:])
		values = append(values, value)
	}
	return values
}

// quoted reads the string that s starts with. Go's syntax takes in all that encoding/json writes.
func (f *fields) quoted(s string) (value, rest string) {
	literal, err := strconv.QuotedPrefix(s)
	if err == nil {
		value, err = strconv.Unquote(literal)
	}
	f.broken = f.broken || err != nil
	return value, s[len(literal):]
}
