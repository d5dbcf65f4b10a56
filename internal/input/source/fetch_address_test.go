package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestAddressesAreSettledOrRefused(t *testing.T) {
	for typed, want := range map[string]string{
		" WEBCAL://Cal.Example/a.ics#x":  "https://cal.example/a.ics",
		"feed:http://a.example/rss":      "http://a.example/rss",
		"ftp://a.example/rss":            "only http",
		"https://ana:sesame@a.example/":  "--password-env",
		"https://ana:ses ame@a.example/": "no password in it",
		"a.example/rss":                  "https://",
		t.TempDir():                      "not a file",
	} {
		s, err := Settle(Spec{Kind: Calendar, Location: typed})
		if err == nil && s.Location != want || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "ana:")) {
			t.Errorf("%q: %q, %v; want %q", typed, s.Location, err, want)
		}
	}
	if _, err := Settle(loggingIn(t, Spec{Kind: Feed, Location: "http://a.example/"}, "sesame")); !strings.Contains(fmt.Sprint(err), "plain http") {
		t.Errorf("a password over http: %v", err)
	}
}

func TestShownLeavesOutWhatMayBeSecret(t *testing.T) {
	for location, want := range map[string]string{
		"https://a.example/blog/2027/rss2.xml":                                    "https://a.example/blog/2027/rss2.xml",
		"https://a.example/calendar/ical/ana%40a.example/private-0f3a9/basic.ics": "https://a.example/calendar/ical/…/…/…",
		"https://a.example/public-calendars/QkzWpLmNrTxYbVcd?export":              "https://a.example/public-calendars/…?…",
		"https://a.example/u/9f8e7d6c/feed":                                       "https://a.example/u/…/feed",
		"imaps://ana:sesame@a.example:993":                                        "imaps://a.example:993",
		"https://ana:ses ame@a.example":                                           "https://…",
		"/home/ana/private?.ics":                                                  "/home/ana/private?.ics",
	} {
		if got := Shown(location); got != want {
			t.Errorf("%s is shown as %s, want %s", location, got, want)
		}
	}
}
