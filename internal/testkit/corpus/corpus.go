// Package corpus invents mail for benchmarks and tests. A message is about 2 KB,
// its words follow Zipf's law, and the same seed always gives the same mail.
package corpus

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"
	"time"
)

// A Message is one invented mail.
type Message struct {
	ID      string    `json:"id"`
	Thread  string    `json:"thread"` // the ID of the thread's first message
	Parent  string    `json:"-"`      // the ID that it answers, if any
	Author  string    `json:"author"`
	Subject string    `json:"title"`
	Time    time.Time `json:"time"`
	Text    string    `json:"text"`
}

const (
	authors     = 200
	domains     = 30
	openThreads = 40
	lineWidth   = 72
)

// Messages yields mail without end, from the start of 2024, about ten minutes apart.
func Messages(seed uint64) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		g := newGenerator(seed)
		at := time.Date(2024, time.January, 1, 8, 0, 0, 0, time.UTC)
		for n := 1; yield(g.message(fmt.Sprintf("%d.%d@mail.example", n, seed), at)); n++ {
			at = at.Add(time.Duration(1+g.IntN(1200)) * time.Second)
		}
	}
}

type generator struct {
	*rand.Rand
	words, authors       []string
	wordRank, authorRank *rand.Zipf
	threads              [openThreads]Message // the latest message of each
}

func newGenerator(seed uint64) *generator {
	random := rand.New(rand.NewPCG(seed, 1))
	g := &generator{
		Rand: random, words: vocabulary(),
		// With these, "the" is 5% of the text and function words are half of it.
		wordRank:   rand.NewZipf(random, 1.1, 2.7, VocabularySize-1),
		authorRank: rand.NewZipf(random, 1.1, 3, authors-1),
	}
	for i := range authors {
		given, family := invent(random), invent(random)
		g.authors = append(g.authors, fmt.Sprintf("%s %s <%s@firm%d.example>", capital(given), capital(family), given, i%domains))
	}
	return g
}

// message starts a thread, or two times in three answers one and quotes its start.
func (g *generator) message(id string, at time.Time) Message {
	m := Message{ID: id, Thread: id, Author: g.authors[g.authorRank.Uint64()], Time: at}
	var text strings.Builder
	for size := 300 + g.IntN(2100); text.Len() < size; {
		g.paragraph(&text)
	}
	name, _, _ := strings.Cut(m.Author, " ")
	text.WriteString(name + "\n")
	parent := &g.threads[g.IntN(openThreads)]
	if parent.ID == "" || g.IntN(3) == 0 {
		m.Subject = strings.Join(g.phrase(3+g.IntN(5)), " ")
	} else {
		m.Thread, m.Parent, m.Subject = parent.Thread, parent.ID, "Re: "+strings.TrimPrefix(parent.Subject, "Re: ")
		opening, _, _ := strings.Cut(parent.Text, "\n\n")
		fmt.Fprintf(&text, "\nOn %s, %s wrote:\n> %s\n",
			parent.Time.Format("Mon, 2 Jan 2006 at 15:04"), parent.Author, strings.ReplaceAll(opening, "\n", "\n> "))
	}
	m.Text = text.String()
	*parent = m
	return m
}

func (g *generator) paragraph(text *strings.Builder) {
	column := 0
	for range 1 + g.IntN(4) {
		sentence := g.phrase(5 + g.IntN(20))
		if g.IntN(6) == 0 {
			sentence[1+g.IntN(len(sentence)-1)] = g.number()
		}
		sentence[len(sentence)-1] += "."
		for _, word := range sentence {
			if column > 0 && column+len(word) >= lineWidth {
				text.WriteByte('\n')
				column = 0
			} else if column > 0 {
				text.WriteByte(' ')
				column++
			}
			text.WriteString(word)
			column += len(word)
		}
	}
	text.WriteString("\n\n")
}

func (g *generator) phrase(length int) []string {
	words := make([]string, length)
	for i := range words {
		words[i] = g.words[g.wordRank.Uint64()]
	}
	words[0] = capital(words[0])
	return words
}

func (g *generator) number() string {
	switch g.IntN(3) {
	case 0:
		return fmt.Sprintf("%.1f%%", 20*g.Float64())
	case 1:
		return fmt.Sprintf("$%d", 10*g.IntN(1000))
	}
	return fmt.Sprint(g.IntN(500))
}
