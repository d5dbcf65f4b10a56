package remote

import (
	"os"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Where is the sender's time zone.
type Where struct {
	Zone   string `json:"zone,omitempty" jsonschema:"Such as Europe/Lisbon"`
	Offset int    `json:"offset,omitempty" jsonschema:"Seconds east of UTC, for when the zone is not known"`
}

// ZoneOf returns the zone of now.
func ZoneOf(now time.Time) (w Where) {
	if _, w.Offset = now.Zone(); now.Location() != time.Local {
		return w
	}
	name, named := os.LookupEnv("TZ")
	if !named {
		name, _ = os.Readlink("/etc/localtime") // without it, the offset has to do
	}
	if _, after, ok := strings.Cut(name, "zoneinfo/"); ok {
		name = after
	}
	w.Zone = strings.TrimPrefix(name, ":")
	return w
}

var zones = sync.OnceValue(func() *lru.Cache[Where, *time.Location] {
	known, _ := lru.New[Where, *time.Location](256) // fails only for a size below 1
	return known
})

// Location returns the sender's zone. The same zone gives the same pointer, and
// the server's own gives home's, since a Mind's snapshot is kept for one.
func (w Where) Location(home time.Time) *time.Location {
	const longestName, furthest = 64, 18 * 60 * 60
	if len(w.Zone) > longestName || w.Zone == "Local" {
		w.Zone = ""
	}
	if w == ZoneOf(home) {
		return home.Location()
	}
	zone, known := zones().Get(w)
	if !known {
		var err error
		if zone, err = time.LoadLocation(w.Zone); err != nil || w.Zone == "" {
			zone = time.FixedZone("", min(max(w.Offset, -furthest), furthest)/60*60)
		}
		zones().Add(w, zone)
	}
	return zone
}
