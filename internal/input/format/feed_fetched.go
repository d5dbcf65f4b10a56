package format

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Unpack reads a whole body, up to the size limit, without its gzip and byte order mark.
func Unpack(name string, body io.Reader) (data []byte, err error) {
	r, err := unwrap(body)
	if err == nil {
		data, err = readAll(r)
	}
	if err != nil {
		return nil, at(name, err)
	}
	return data, nil
}

// A Feed is one fetch of a feed, already parsed.
type Feed struct {
	Part
	Masthead
	Entries int
}

// ReadFeed reads unpacked data as a feed and as nothing else. With the Masthead of
// an earlier fetch, entries keep their identities when the feed moves or is renamed.
func ReadFeed(name string, data []byte, o Options, earlier Masthead) (Feed, error) {
	var r Result
	part := Part{Where: name, Size: len(data), location: clean(name), parse: func() Result {
		switch {
		case len(bytes.TrimSpace(data)) == 0:
			r.Err = fault.Failed("is empty", "check the address, or try again later")
		case looksLikeOPML(data):
			r = parseOPML(data, origin{named: true})
		case looksLikeCalendar(data):
			r.Err = fault.Failed("is a calendar, not a feed", "add it with `source add calendar`")
		default:
			r = readFeed(data, o, &earlier)
		}
		return Result{Err: r.Err}
	}}
	if err := part.Parse().Err; err != nil {
		return Feed{}, err
	}
	part.parse = func() Result { return Result{Items: slices.Clone(r.Items), Warnings: slices.Clone(r.Warnings)} }
	return Feed{part, earlier, len(r.Items)}, nil
}

// IsCalendar reports whether unpacked data is iCalendar.
func IsCalendar(data []byte) bool { return looksLikeCalendar(data) }

// AdvertisedFeed reports whether unpacked data is a web page, and gives the first feed that it names, as written.
func AdvertisedFeed(data []byte) (address string, isPage bool) {
	if !looksLikePage(data) {
		return "", false
	}
	types := []string{"application/rss+xml", "application/atom+xml", "application/feed+json"}
	for tokens := html.NewTokenizer(bytes.NewReader(data)); tokens.Next() != html.ErrorToken; {
		if t := tokens.Token(); t.Data == "link" {
			attributes := map[string]string{}
			for _, a := range t.Attr {
				attributes[a.Key] = strings.TrimSpace(a.Val)
			}
			if attributes["href"] != "" && slices.Contains(types, strings.ToLower(attributes["type"])) {
				return attributes["href"], true
			}
		}
	}
	return "", true
}

// EndsCalendar reports whether the last calendar that data opens is also closed.
func EndsCalendar(data []byte) bool {
	data = bytes.ToUpper(data)
	return bytes.LastIndex(data, []byte("END:VCALENDAR")) > bytes.LastIndex(data, []byte("BEGIN:VCALENDAR"))
}
