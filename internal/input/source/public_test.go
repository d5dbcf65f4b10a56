package source

import (
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestAPublicOnlySourceNeverAsksLoopback(t *testing.T) {
	site := loopbackSite(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was asked", r.URL) })
	for _, address := range []string{site, strings.Replace(site, "127.0.0.1", "localhost", 1)} {
		for kind, open := range map[Kind]func(Spec, Surroundings) Reader{Feed: openFeed, Calendar: openCalendar} {
			spec, around := Spec{Kind: kind, Location: address, PublicOnly: true}, Surroundings{Now: time.Now}
			_, settling := Settle(spec)
			_, opening := Open(spec, around)
			_, reading := open(spec, around).Test(t.Context())
			for _, err := range []error{settling, opening, reading} {
				if !errors.Is(err, errNotPublic) {
					t.Errorf("%s at %s: %v", kind, address, err)
				}
			}
		}
		// A name that only turns out to be private is stopped as it is dialled.
		f := newFetcher(Spec{PublicOnly: true}, Surroundings{})
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		if err != nil {
			t.Fatal(err)
		}
		transport, err := f.transport(request, f.guard())
		if err != nil {
			t.Fatal(err)
		}
		response, err := transport.RoundTrip(request)
		if err == nil {
			_ = response.Body.Close()
		}
		if _, dialling := errors.AsType[*net.OpError](err); !dialling || !errors.Is(err, errNotPublic) {
			t.Errorf("dialling %s: %v", address, err)
		}
	}
}

func TestAPublicOnlySourceIsNotRedirectedInward(t *testing.T) {
	const home = "https://a.example/feed"
	web := &fakeWeb{pages: map[string]string{home: "302 http://localhost/feed", "http://localhost/feed": quarryFeed}}
	_, err := openFeed(Spec{Kind: Feed, Location: home, PublicOnly: true}, Surroundings{Now: time.Now, Transport: web}).Test(t.Context())
	if !errors.Is(err, errNotPublic) || len(web.asked) != 1 {
		t.Errorf("%v, after %d requests", err, len(web.asked))
	}
}
