package playground

import (
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// The example is invented. One message has been read, and the next waits in the box.
const (
	exampleReason = "An invented example"
	exampleRead   = "Thank you for another year with Paybridge. From 1 February your fee rises to 2.9%. You do not need to do anything."
	exampleNext   = "Good to see you last week. One thing before we talk renewal: our board has announced a spending freeze until the summer."
)

func (n *notebook) example(now time.Time) error {
	for _, c := range []mind.Change{
		{Kind: mind.Decision, Key: "paybridge", Draft: mind.Draft{
			Value: new("Take payments through Paybridge"), Alternatives: []string{"Coinlane", "Build it ourselves"},
			Confidence: new(0.7), IfNumber: []string{"fee > 2.5%"}, Next: new("Move the annual plans across"),
		}},
		{Kind: mind.Belief, Key: "renewal", Draft: mind.Draft{
			Value: new("Our largest customer will renew in spring"), Alternatives: []string{"They renew for fewer seats", "They leave"},
			Confidence: new(0.8), IfMentions: []string{"spending freeze"},
		}},
		{Kind: mind.Knowledge, Key: "referrals", Draft: mind.Draft{
			Value: new("Most new customers come by word of mouth"), Confidence: new(0.75),
			Alternatives: []string{"They find us by search, then ask a friend", "Only the referred ones answer the survey"},
		}},
		{Kind: mind.Question, Draft: mind.Draft{Value: new("Why do trials stall in the second week?")}},
		{Kind: mind.Interest, Draft: mind.Draft{Value: new("Three schools signed up, and we never sold to schools")}},
		{Kind: mind.Curiosity, Draft: mind.Draft{Value: new("How do teachers share an account?")}},
		{Kind: mind.Opportunity, Draft: mind.Draft{Value: new("A stand at the education fair"), Enables: new("Meeting fifty schools in two days")}},
		{Kind: mind.Idea, Draft: mind.Draft{Value: new("A trial that lasts one school term"), Connects: []string{"Stalled trials", "Schools signing up"}}},
	} {
		c.Action, c.Reason = mind.Hold, exampleReason
		if _, err := n.change(c, now); err != nil {
			return err
		}
	}
	_, err := n.read(exampleRead, now)
	return err
}
