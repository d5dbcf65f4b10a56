// Package promise checks what a release promises: that programs written against
// it keep working, and that what it stored opens whole. Only its tests use it.
package promise

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A record holds facts by subject, such as the fields of one JSON object.
// As text it has a line for each subject.
type record map[string][]string

const afterSubject, betweenFacts = " :: ", " | "

// exists is the fact that every subject has.
const exists = ""

func (r record) add(subject string, facts ...string) {
	all := slices.Concat(r[subject], facts, []string{exists})
	slices.Sort(all)
	r[subject] = slices.Compact(all)
}

func parseRecord(text string) record {
	r := record{}
	for line := range strings.Lines(text) {
		subject, facts, _ := strings.Cut(strings.TrimSpace(line), afterSubject)
		r.add(subject, strings.Split(facts, betweenFacts)...)
	}
	return r
}

func (r record) String() string {
	var text strings.Builder
	for _, subject := range slices.Sorted(maps.Keys(r)) {
		fmt.Fprintln(&text, line(subject, r[subject][1:]...))
	}
	return text.String()
}

func line(subject string, facts ...string) string {
	return strings.TrimSuffix(subject+afterSubject+strings.Join(facts, betweenFacts), afterSubject)
}

// without lists the facts of r that other lacks.
func (r record) without(other record) (lacking []string) {
	for subject, facts := range r {
		for _, fact := range facts {
			if !slices.Contains(other[subject], fact) {
				lacking = append(lacking, line(subject, fact))
			}
		}
	}
	slices.Sort(lacking)
	return lacking
}
