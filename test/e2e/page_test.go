//go:build slow && unix

package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func TestOnlyThePriceThatChangedIsEvidence(t *testing.T) {
	u, site := newUser(t), newFeedSite(t)
	charges := func(fee string) {
		site.answer.Store(func(w http.ResponseWriter) {
			fmt.Fprintf(w, `<html><title>Pricing</title><body><nav>Home</nav><main><h1>Pricing</h1><p>Last updated %d March 2027</p>
				<div>Offer %[1]d: Coinlane's fee is 4.%[1]d%% today!</div><p>Our fee is %s for each payment.</p><p>The fee for a refund abroad is 5%%.</p></main>`,
				site.requests.Load(), fee)
		})
	}
	charges("1.9%")
	u.run(append(believe("fee"), "--if-number", "fee > 2.5%")...)
	u.run("source", "add", "page", site.url)
	for range 3 {
		u.syncsTo(1)
	}
	alerts := func() []mind.Alert { return printed[struct{ Alerts []mind.Alert }](u.run("alerts")).Alerts }
	if got := alerts(); len(got) > 0 {
		t.Fatalf("with no change: %+v", got)
	}
	charges("2.9%")
	u.syncsTo(2)
	u.syncsTo(2)
	if got := alerts(); len(got) != 1 || len(got[0].Evidence) != 1 ||
		got[0].Evidence[0].Quote != "Pricing: Our fee is 2.9% for each payment." || got[0].Evidence[0].Before != "Pricing: Our fee is 1.9% for each payment." {
		t.Errorf("got %+v", got)
	}
	u.run("brief", "--json=false").shows("1.9%")
}
