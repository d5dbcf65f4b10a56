package source

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// A davCursor says where one request lists the calendars, and what it listed.
type davCursor struct {
	Address string `json:"address"`
	Depth   string `json:"depth"`          // 0 for one calendar, 1 for those inside
	Tags    string `json:"tags,omitempty"` // a sum, or empty if a calendar has no tag
}

func (r *calendarReader) lookAtDAV(ctx context.Context, c fetchCursor) (state calendarState, err error) {
	var calendars []davResource
	if c.DAV.Address != "" {
		if calendars, err = r.calendarsAt(ctx, c.DAV); err != nil && !isWrongProtocol(err) {
			return state, err
		}
	}
	if len(calendars) == 0 {
		if c.DAV, calendars, err = r.discover(ctx); err != nil {
			return state, err
		}
	}
	state.calendars, state.cursor = len(calendars), c
	tags := tagsOf(calendars)
	if tags != "" && tags == c.DAV.Tags {
		return state, nil
	}
	// If one has changed all are read, since an event that left one may have gone to another.
	sum, size := sha256.New(), 0
	for _, calendar := range calendars {
		texts, err := r.eventsIn(ctx, calendar.at)
		if err != nil {
			return state, err
		}
		place := c.Place + "#" + bodySum([]byte(calendar.at.Path))[:8]
		for _, text := range texts {
			sum.Write(text)
			state.texts, size = append(state.texts, calendarText{place, text}), size+len(text)
		}
		if size > mostFetched {
			return state, fault.TooLarge("the calendars are together larger than the limit of 64 MiB", "add each by its own address")
		}
	}
	state.cursor.DAV.Tags, state.cursor.Sum = tags, fmt.Sprintf("%.16x", sum.Sum(nil))
	if state.changed = state.cursor.Sum != c.Sum; !state.changed {
		state.texts = nil
	}
	return state, nil
}

func tagsOf(calendars []davResource) string {
	var tags []byte
	for _, c := range calendars {
		tag := strings.TrimSpace(strings.Join(slices.Concat(c.CTag, c.SyncToken), ""))
		if tag == "" {
			return ""
		}
		tags = fmt.Appendln(tags, c.at.Path, tag)
	}
	return bodySum(tags)
}

func (r *calendarReader) calendarsAt(ctx context.Context, where davCursor) ([]davResource, error) {
	found, err := r.askDAV(ctx, "PROPFIND", where.Address, where.Depth, davProperties)
	return slices.DeleteFunc(found, func(d davResource) bool { return len(d.Calendar) == 0 }), err
}

// discover goes from a calendar, a folder of them, a principal or a server's root to the calendars.
func (r *calendarReader) discover(ctx context.Context) (where davCursor, calendars []davResource, err error) {
	home, err := webAddress(r.Location)
	if err != nil {
		return where, nil, err
	}
	where, calendars, err = r.discoverFrom(ctx, home)
	if isWrongProtocol(err) && strings.Trim(home.Path, "/") == "" {
		return r.discoverFrom(ctx, home.ResolveReference(&url.URL{Path: "/.well-known/caldav"}))
	}
	return where, calendars, err
}

func (r *calendarReader) discoverFrom(ctx context.Context, home *url.URL) (where davCursor, calendars []davResource, err error) {
	const rootPrincipalAndHome = 3
	at := home
	for range rootPrincipalAndHome {
		where = davCursor{Address: at.String(), Depth: "0"}
		found, err := r.askDAV(ctx, "PROPFIND", where.Address, where.Depth, davProperties)
		if err != nil {
			return where, nil, err
		}
		if len(found) == 0 {
			break
		}
		if len(found[0].Calendar) > 0 {
			return where, found[:1], nil
		}
		where.Depth = "1"
		if calendars, err = r.calendarsAt(ctx, where); len(calendars) > 0 || err != nil && !isWrongProtocol(err) {
			return where, calendars, err
		}
		onward := slices.Concat(found[0].Home, found[0].Principal)
		if len(onward) == 0 {
			break
		}
		next, err := found[0].at.Parse(strings.TrimSpace(onward[0]))
		if err != nil || *next == *at {
			break
		}
		if at = next; !sameService(at, home) {
			return where, nil, errElsewhere(at)
		}
	}
	return where, nil, wrongProtocol{fault.Failed(Shown(r.Location)+" has no calendar for this user", "check --user, or give the calendar's own address")}
}

func errElsewhere(at *url.URL) error {
	return fault.Failed("the calendars are on another server, "+at.Scheme+"://"+at.Host, "if you trust that address, add it as the source")
}

// eventsIn gives all of a calendar's events or none, since one left out would count as deleted.
func (r *calendarReader) eventsIn(ctx context.Context, calendar *url.URL) (texts [][]byte, err error) {
	if home, err := webAddress(r.Location); err != nil || !sameService(calendar, home) {
		return nil, errElsewhere(calendar)
	}
	found, err := r.askDAV(ctx, "REPORT", calendar.String(), "1", davEvents)
	for _, d := range found {
		text := []byte(strings.TrimSpace(strings.Join(d.Data, "")))
		isItself := strings.TrimSuffix(d.at.Path, "/") == strings.TrimSuffix(calendar.Path, "/")
		switch {
		case format.IsCalendar(text):
			texts = append(texts, text)
		case strings.Contains(d.Status, " 404"), isItself && d.Status == "":
		default:
			return nil, fault.Failed(Shown(calendar.String())+" held back some of its events", "check that this user may read them, or use the calendar's iCal address")
		}
	}
	return texts, err
}

// These two requests are all of CalDAV that reading needs. A client library would
// decode the events itself, and refuse many that real calendars hold.
const (
	davProperties = `<propfind xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav" xmlns:s="http://calendarserver.org/ns/">` +
		`<prop><resourcetype/><current-user-principal/><c:calendar-home-set/><s:getctag/><sync-token/></prop></propfind>`
	davEvents = `<c:calendar-query xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><prop><getetag/><c:calendar-data/></prop>` +
		`<c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT"/></c:comp-filter></c:filter></c:calendar-query>`
)

// A davResource is one response of a multistatus. A property that it lacks is absent or empty.
type davResource struct {
	Href      string     `xml:"href"`
	Status    string     `xml:"status"`
	Calendar  []struct{} `xml:"propstat>prop>resourcetype>calendar"`
	Principal []string   `xml:"propstat>prop>current-user-principal>href"`
	Home      []string   `xml:"propstat>prop>calendar-home-set>href"`
	CTag      []string   `xml:"propstat>prop>getctag"`
	SyncToken []string   `xml:"propstat>prop>sync-token"`
	Data      []string   `xml:"propstat>prop>calendar-data"`

	at *url.URL
}

// askDAV returns the resources in the order of their addresses.
func (f *fetcher) askDAV(ctx context.Context, method, address, depth, body string) ([]davResource, error) {
	header := http.Header{"Depth": {depth}, "Content-Type": {"application/xml; charset=utf-8"}}
	got, err := f.do(ctx, fetchRequest{method, address, xml.Header + body, header})
	if err != nil {
		return nil, err
	}
	var answer struct {
		XMLName   xml.Name      `xml:"DAV: multistatus"`
		Resources []davResource `xml:"response"`
	}
	// Servers pass on the control characters of an event, which XML forbids.
	legal := slices.DeleteFunc(got.body, func(b byte) bool { return b < ' ' && b != '\t' && b != '\n' && b != '\r' })
	decoder := xml.NewDecoder(bytes.NewReader(legal))
	decoder.CharsetReader = charset.NewReaderLabel
	notDAV := wrongProtocol{fault.Failed(Shown(address)+" did not answer as a CalDAV server does", "use the calendar's iCal or CalDAV address")}
	if decoder.Decode(&answer) != nil {
		return nil, notDAV
	}
	for i, d := range answer.Resources {
		if answer.Resources[i].at, err = got.from.Parse(strings.TrimSpace(d.Href)); err != nil {
			return nil, notDAV
		}
	}
	slices.SortFunc(answer.Resources, func(a, b davResource) int { return strings.Compare(a.Href, b.Href) })
	return answer.Resources, nil
}
