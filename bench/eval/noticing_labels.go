package main

import (
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// labels has, by the text of each entry, the messages that undercut it. As a
// judge it is perfect, so what it misses was lost before or after the model.
type labels map[string][]labelledMessage

type labelledMessage struct{ date, ownWords, sentence string }

func labelsOf(s stream) labels {
	messages := map[string]labelledMessage{}
	for part := range format.Bytes("mail.mbox", s.mbox, format.Options{}) {
		for _, it := range part.Parse().Items {
			it = secret.MaskItem(it)
			messages[it.ExternalID] = labelledMessage{date: it.Time.Format(time.DateOnly), ownWords: oneLine(strings.Join(it.Own(), " "))}
		}
	}
	l := labels{}
	for _, e := range s.entries {
		for _, v := range e.Events {
			for _, labelled := range v.Messages {
				if m, known := messages[cite(e.Key, labelled.ID).message]; known {
					m.sentence = oneLine(labelled.Sentence)
					l[oneLine(e.Value)] = append(l[oneLine(e.Value)], m)
				}
			}
		}
	}
	return l
}

func (l labels) answer(r llm.Request) (any, error) { return replyTo(r, l.undercuts) }

// undercuts knows a message by its date and words, since a prompt has no message ids.
// Like a real model, it can quote only what it was shown.
func (l labels) undercuts(e askedEntry, p askedPassage) (quote string) {
	const longestQuote = 500
	stretch := strings.TrimSpace(slices.MaxFunc(strings.Split(p.Text, "…"), func(a, b string) int { return len(a) - len(b) }))
	for _, m := range l[e.Held] {
		switch {
		case !strings.HasSuffix(p.Date, m.date) || !strings.Contains(m.ownWords, stretch):
		case m.sentence != "" && strings.Contains(p.Text, m.sentence):
			return m.sentence
		default:
			return strings.ToValidUTF8(stretch[:min(len(stretch), longestQuote)], "")
		}
	}
	return ""
}
