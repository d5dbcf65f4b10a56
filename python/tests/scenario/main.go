// Command scenario is the Go library's part in test_surfaces.py.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	mindful "github.com/mindful-harness/mindful-harness"
)

func main() {
	ctx := context.Background()
	m := must(mindful.Open(ctx, "library.db"))
	defer m.Close()
	must(m.Decide(ctx, "pay", mindful.Decision{Choice: "Use Paybridge", Rejected: []string{"Coinlane", "cash"}, Next: "sign", Confidence: 0.5}, mindful.IfNumber("fee > 2.5%")))
	must(m.Assume(ctx, "The margin holds", mindful.RestsOn("pay")))
	must(m.Ingest(ctx, "mail.eml"))
	var seen [][]string
	for _, alert := range must(m.Brief(ctx)).Alerts {
		seen = append(seen, []string{alert.Key, alert.Kind, alert.Quote})
	}
	var quotes []string
	for _, result := range must(m.Recall(ctx, "rises", 10)) {
		quotes = append(quotes, result.Quote)
	}
	must(m.Keep(ctx, "pay", ""))
	seen = append(seen, quotes, []string{must(m.Retire(ctx, "margin holds", "")).Status}, must(m.Why(ctx, "pay")).Entry.Alternatives)
	must(0, json.NewEncoder(os.Stdout).Encode(seen))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
