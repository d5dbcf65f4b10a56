package main

import (
	"fmt"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

func (b *bench) printIngests() {
	fmt.Print("\n| Reader | Items | Wall, s | CPU, s | CPU an item, µs | Peak, MB |\n|---|--:|--:|--:|--:|--:|\n")
	for _, items := range b.sizes() {
		for _, reader := range []string{plain, believing, floor, notmuch} {
			if costs := b.ingests[trial{reader, items}]; costs != nil {
				c := measure.Median(costs)
				fmt.Printf("| %s | %s | %.1f | %.1f | %d | %d |\n", reader, thousands(items),
					c.Wall.Seconds(), c.CPU.Seconds(), c.CPU.Microseconds()/int64(items), c.Peak/rig.Megabyte)
			}
		}
	}
}

func (b *bench) printTargets() {
	fmt.Print("\n| Ratio | Target | Wall | CPU |\n|---|---|--:|--:|\n")
	b.judge("Our rate to notmuch's", trial{notmuch, b.small}, trial{plain, b.small}, "at least", 10)
	for _, items := range b.sizes() {
		b.judge("Our time to the floor's, at "+thousands(items), trial{plain, items}, trial{floor, items}, "at most", 2)
	}
	for _, items := range b.sizes() {
		b.judge("With 1,000 beliefs to without, at "+thousands(items), trial{believing, items}, trial{plain, items}, "at most", 1.25)
	}
	growth := fmt.Sprintf("An item at %s to one at %s", thousands(b.large), thousands(b.small))
	b.judge(growth, trial{plain, b.large}, trial{plain, b.small}, "at most", 1.3)
	b.judge(growth+", with beliefs", trial{believing, b.large}, trial{believing, b.small}, "at most", 1.3)
}

// judge prints the ratio of two trials' costs for each item, if both were run.
func (b *bench) judge(name string, over, under trial, bound string, target float64) {
	if b.ingests[over] == nil || b.ingests[under] == nil {
		return
	}
	top, bottom := measure.Median(b.ingests[over]), measure.Median(b.ingests[under])
	fmt.Printf("| %s | %s %g |", name, bound, target)
	for _, whole := range []float64{top.Wall.Seconds() / bottom.Wall.Seconds(), top.CPU.Seconds() / bottom.CPU.Seconds()} {
		ratio := whole * float64(under.items) / float64(over.items)
		met := ratio <= target
		if bound == "at least" {
			met = ratio >= target
		}
		fmt.Printf(" %.2f, %s |", ratio, b.Verdict(met))
	}
	fmt.Println()
}

func thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
