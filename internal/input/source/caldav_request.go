package source

import (
	"bytes"
	"context"
	"encoding/xml"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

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
	notDAV := wrongDoor{fault.Failed(Shown(address)+" did not answer as a CalDAV server does", "use the calendar's iCal or CalDAV address")}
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
