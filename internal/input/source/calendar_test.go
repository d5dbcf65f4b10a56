package source

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/radicaletest"
)

func TestAnICSAddressIsWholeOnlyWhenReadInFull(t *testing.T) {
	const address = "https://a.example/private-sesame/basic.ics"
	web := &fakeWeb{pages: map[string]string{address: quarryCalendar}}
	f := newFetchTrial(t, Spec{Kind: Calendar, Location: address}, web)
	if f.gives(1); !f.whole || strings.Contains(f.items[0].Location, "sesame") {
		t.Errorf("whole %v, at %s", f.whole, f.items[0].Location)
	}
	if f.gives(0); f.whole || len(web.asked) != 2 {
		t.Errorf("unchanged: whole %v, after %d requests", f.whole, len(web.asked))
	}
	for body, want := range map[string]string{"<html>Log in</html>": "web page", "": "not a calendar", quarryCalendar[:40]: "cut short"} {
		web.pages[address] = body
		_, _ = f.fails(want), f.fails(want)
	}
	web.pages[address] = "BEGIN:VCALENDAR\nEND:VCALENDAR\n"
	if f.gives(0); !f.whole {
		t.Error("an emptied calendar is not whole")
	}
}

type countedTransport struct{ requests int }

func (c *countedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	c.requests++
	return http.DefaultTransport.RoundTrip(r)
}

func TestCalDAVIsFoundFromAnyOfItsAddresses(t *testing.T) {
	dav := radicaletest.Start(t)
	work, _ := dav.MakeCalendar("work"), dav.MakeCalendar("home")
	dav.Put("home/b.ics", "UID:b\nSUMMARY:Dentist\nDTSTART:20270306T100000Z")
	for address, events := range map[string]int{dav.URL: 2, dav.URL + "/ana": 2, dav.URL + "/.well-known/caldav": 2, work: 1} {
		t.Run(strings.TrimPrefix(address, dav.URL), func(t *testing.T) {
			dav.Put("work/a.ics", "UID:a\nSUMMARY:Blast\nDTSTART:20270305T100000Z")
			counted := &countedTransport{}
			f := newFetchTrial(t, loggingIn(t, Spec{Kind: Calendar, Location: address}, radicaletest.Password), counted)
			f.gives(events)
			place := f.items[0].Location
			counted.requests = 0
			if f.gives(0); counted.requests != 1 || f.whole {
				t.Errorf("unchanged: %d requests, whole %v", counted.requests, f.whole)
			}
			dav.Put("work/a.ics", "UID:a\nSUMMARY:Blast\nDTSTART:20270305T110000Z")
			if f.gives(events); !f.whole || f.items[0].Location != place {
				t.Errorf("changed: whole %v, at %s and not %s", f.whole, f.items[0].Location, place)
			}
		})
	}
}

// This server has a web page at its root, keeps no tags, and passes on what Outlook wrote.
func TestCalDAVOnABarerServer(t *testing.T) {
	const event = "<propstat><prop><c:calendar-data>BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSUMMARY:Bl\vast\nDTSTART;TZID=W. Europe Standard Time:20270305T100000\n" +
		"RRULE:FREQ=DAILY\nEXDATE:20270306T090000Z,20270307T090000Z\nEND:VEVENT\nEND:VCALENDAR</c:calendar-data></prop></propstat>"
	multistatus := func(href, inside string) string {
		return fmt.Sprintf(`<multistatus xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><response><href>%s</href>%s</response></multistatus>`, href, inside)
	}
	web := &fakeWeb{pages: map[string]string{
		"https://a.example":                    "<html>Welcome</html>",
		"https://a.example/.well-known/caldav": "301 /dav",
		"https://a.example/dav":                multistatus("/dav", "<propstat><prop><c:calendar-home-set><href>/all</href></c:calendar-home-set></prop></propstat>"),
		"https://a.example/all":                multistatus("/work", "<propstat><prop><resourcetype><c:calendar/></resourcetype></prop></propstat>"),
		"https://a.example/work":               multistatus("/work/a", event),
	}}
	source := Spec{Kind: Calendar, Location: "https://a.example"}
	f := newFetchTrial(t, source, web)
	if f.gives(1); f.items[0].Time.UTC().Hour() != 9 {
		t.Errorf("it starts at %v", f.items[0].Time)
	}
	f.gives(0)
	web.pages["https://a.example/work"] = multistatus("/work", "<status>HTTP/1.1 507 Insufficient Storage</status>")
	_ = f.fails("held back")
	web.pages["https://a.example/dav"] = strings.Replace(web.pages["https://a.example/dav"], "/all", "https://b.example/all", 1)
	_ = newFetchTrial(t, source, web).fails("another server, https://b.example")
}
