package rank

import "testing"

func TestWithoutAuthors(t *testing.T) {
	authors := []string{"Ana Reis", "Tom Price <tom@example.org>"}
	for query, want := range map[string]string{
		"Is Ana's boiler mended?": "Is  boiler mended?",
		"the price of Ben's boat": "the price of Ben's boat",
		"Who is Ana Reis?":        "Who is Ana Reis?",
	} {
		if got := WithoutAuthors(query, authors); got != want {
			t.Errorf("%q became %q", query, got)
		}
	}
}

func TestMeaningReordersOnlyPartialMatches(t *testing.T) {
	q := Parse("ferry ticket refund")
	read := func(text string, n *Nearness) *Reading {
		r := q.Read(Document{Texts: []string{text}})
		r.Nearness = n
		return r
	}
	bestFirst := []*Reading{
		read("ferry ticket refund", &Nearness{}),
		read("money back for the boat", &Nearness{Value: 0.9}),
		read("ticket for parking", nil),
		read("ticket for parking", &Nearness{Value: 0.1}),
		read("lunch is at one", &Nearness{Value: 0.1}),
	}
	q.Score(bestFirst, Crowd{})
	for i, r := range bestFirst[1:] {
		if r.Score >= bestFirst[i].Score {
			t.Errorf("%q scores %v, and %q before it %v", r.Texts, r.Score, bestFirst[i].Texts, bestFirst[i].Score)
		}
	}
	if last := bestFirst[len(bestFirst)-1]; last.Score != 0 {
		t.Errorf("an unrelated text scores %v", last.Score)
	}
}
