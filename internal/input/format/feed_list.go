package format

import (
	"cmp"
	"encoding/xml"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A Subscription is one feed of an OPML file.
type Subscription struct{ Title, Address string }

func looksLikeOPML(head []byte) bool {
	root, _ := xmlRoot(head)
	return root == "opml"
}

// Subscriptions lists the feeds of unpacked OPML, in whatever folders they are.
func Subscriptions(data []byte) (feeds []Subscription, isOPML bool, err error) {
	if !looksLikeOPML(data) {
		return nil, false, nil
	}
	data, _ = feedSource(data) // a wrong letter in a title does no harm
	err = walkXML(data, func(token xml.Token, _ int) {
		if e, ok := token.(xml.StartElement); ok {
			if address := strings.TrimSpace(xmlAttribute(e, "xmlUrl")); address != "" {
				feeds = append(feeds, Subscription{cmp.Or(feedTitle(xmlAttribute(e, "title")), feedTitle(xmlAttribute(e, "text"))), address})
			}
		}
	})
	return feeds, true, err
}

// parseOPML explains why a list of subscriptions gives no items.
func parseOPML(data []byte, from origin) Result {
	feeds, _, err := Subscriptions(data)
	if err != nil {
		return Result{Err: err}
	}
	err = fault.Failed("is an OPML file, which lists "+display.Count(len(feeds), "feed")+" and has no entries", "give the file to `source add feed`")
	if from.named {
		return Result{Err: err}
	}
	return Result{Warnings: []error{err}}
}
