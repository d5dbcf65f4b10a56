package mindful_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	mindful "github.com/mindful-harness/mindful-harness"
	"github.com/mindful-harness/mindful-harness/belief"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// scratchMind opens a Mind that holds one decision, in a folder that done removes.
func scratchMind() (m *mindful.Mind, done func()) {
	dir := must(os.MkdirTemp("", "mind"))
	m = must(mindful.Open(ctx, filepath.Join(dir, "mind.db")))
	must(m.Decide(ctx, "payments", mindful.Decision{
		Choice: "Use Paybridge", Rejected: []string{"Coinlane", "build in-house"}, Next: "sign the order form", Confidence: 0.7,
	}, mindful.IfNumber("fee > 2.5%")))
	return m, func() { _, _ = m.Close(), os.RemoveAll(dir) }
}

func Example() {
	dir := must(os.MkdirTemp("", "mind"))
	defer os.RemoveAll(dir)
	m := must(mindful.Open(ctx, filepath.Join(dir, "mind.db")))
	defer m.Close()

	runway := must(belief.New(belief.Draft{
		Value: "14 months of runway", Alternatives: []string{"11 months", "18 months"},
		Confidence: 0.7, ReviseIf: []string{"burn over 90k"},
	}))
	must(m.Believe(ctx, "runway", runway))
	read := must(m.IngestText(ctx, "chat", "Books are closed. Monthly burn rose from 82k to 96k."))
	fmt.Println(read.Tripped[0].Key+":", read.Tripped[0].Quote)
	// Output: runway: Monthly burn rose from 82k to 96k.
}

func ExampleMind_Believe() {
	m, done := scratchMind()
	defer done()

	renewal := must(belief.New(belief.Draft{Value: "Larkspur renews", Alternatives: []string{"fewer seats", "it leaves"}, Confidence: 0.8}))
	entry := must(m.Believe(ctx, "renewal", renewal, mindful.IfMentions("cancel"), mindful.From("larkspur.example"), mindful.RestsOn("payments")))
	fmt.Println(entry.Value, entry.Confidence)

	_, err := m.Believe(ctx, "renewal", belief.Conditional{})
	fmt.Println(err)
	// Output:
	// Larkspur renews 0.8
	// a belief needs some text; say what it is
}

func ExampleMind_Decide() {
	m, done := scratchMind()
	defer done()

	price := mindful.Decision{Choice: "49 euros", Rejected: []string{"29 euros", "79 euros"}, Confidence: 0.6}
	_, err := m.Decide(ctx, "price", price, mindful.IfMentions("free plan"))
	fmt.Println(err)

	price.Next = "print the price list"
	fmt.Println(must(m.Decide(ctx, "price", price, mindful.IfMentions("free plan"))).Value)
	// Output:
	// a decision needs the step after this one; add what is missing
	// 49 euros
}

func ExampleMind_Ask() {
	m, done := scratchMind()
	defer done()

	fmt.Println(must(m.Ask(ctx, "Why are Tuesdays so quiet?")).Kind)
	// Output: question
}

func ExampleMind_Notice() {
	m, done := scratchMind()
	defer done()

	first := must(m.Notice(ctx, "Tickets fell while sign-ups rose"))
	again := must(m.Notice(ctx, "tickets fell while sign-ups rose"))
	fmt.Println(first.Kind, first.Key == again.Key)
	// Output: interest true
}

func ExampleMind_Ingest() {
	m, done := scratchMind()
	defer done()

	read, err := m.Ingest(ctx, "examples/founders-inbox/mail", "missing.mbox")
	fmt.Println(read.Tripped[0].Quote)
	fmt.Println(err)
	// Output:
	// From 1 Feb your fee rises to 2.9%.
	// missing.mbox: no such file or folder; check the path
}

func ExampleMind_Recall() {
	m, done := scratchMind()
	defer done()

	must(m.IngestText(ctx, "call", "We spoke to the mill. Deliveries move to Wednesdays."))
	for _, r := range must(m.Recall(ctx, "which day is the delivery?", 1)) {
		fmt.Println(r.Kind, r.Quote)
	}
	// Output: item Deliveries move to Wednesdays.
}

func ExampleMind_Brief() {
	m, done := scratchMind()
	defer done()

	must(m.IngestText(ctx, "chat", "From February the fee is 2.9%."))
	for _, alert := range must(m.Brief(ctx)).Alerts {
		fmt.Println(alert.Key, alert.Kind, alert.Quote)
	}
	// Output: payments tripped From February the fee is 2.9%.
}

func ExampleMind_Vitals() {
	m, done := scratchMind()
	defer done()

	fmt.Println(must(m.Vitals(ctx))["decisions_held"])
	// Output: 1
}

func ExampleMind_Alarms() {
	m, done := scratchMind()
	defer done()

	sure := must(belief.New(belief.Draft{Value: "Nobody needs offline mode", Alternatives: []string{"some do", "most do"}, Confidence: 0.95}))
	must(m.Believe(ctx, "offline", sure))
	for _, entry := range must(m.Alarms(ctx)) {
		fmt.Println(entry.Key, entry.Held)
	}
	// Output: offline true
}
