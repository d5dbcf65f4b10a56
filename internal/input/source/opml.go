package source

import (
	"cmp"
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// FeedsIn returns a Spec for each feed of an OPML file. It reports false if location is no such file.
func FeedsIn(location string) (feeds []Spec, isOPML bool, err error) {
	if isAddress(location) {
		return nil, false, nil
	}
	file, err := settleFetched(Spec{Kind: Feed, Location: location})
	if err != nil {
		return nil, false, err
	}
	data, err := readPlainFile(file.Location)
	if err != nil {
		return nil, false, err
	}
	listed, isOPML, err := format.Subscriptions(data)
	switch {
	case len(data) == 0:
		return nil, false, fault.Invalid(location+" is empty", "save or export it again")
	case !isOPML:
		return nil, false, nil
	case err != nil:
		return nil, true, fmt.Errorf("%s: %w", location, err)
	case len(listed) == 0:
		return nil, true, fault.Invalid(location+" lists no feed", "export your subscriptions again")
	}
	seen := map[string]bool{}
	for i, l := range listed {
		u, err := webAddress(l.Address) // never a path: someone else may have written the list
		if err != nil {
			return nil, true, fmt.Errorf("%s: feed %d, %.60q: %w", location, i+1, l.Title, err)
		}
		if address := u.String(); !seen[address] {
			seen[address] = true
			feeds = append(feeds, Spec{Name: cmp.Or(l.Title, u.Hostname()), Kind: Feed, Location: address})
		}
	}
	return feeds, true, nil
}
