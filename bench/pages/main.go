// Command pages times each page of the web app, in one process, on a small Mind
// and a large one. It exits with 1 if any costs over twice as much on the large.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
)

var pages = []string{
	"/", "/alerts", "/entry?key=k1", "/entry?key=k0", "/item/50", "/mind", "/search?q=budget+lease", "/search?q=gizmo7",
	"/new", "/revise?key=k1", "/sources", "/hands", "/vitals", "/rhythm", "/revise?key=k0",
	"/search", "/search?source=note", "/search?sender=nobody", "/search?q=gizmo7&since=2020-01-01", "/passages", "/start", "/settings", "/forget?item=50",
}

// A condition is what happens, untimed, before each view.
type condition struct {
	name   string
	change func(*site, context.Context) error
}

var conditions = []condition{
	{"nothing changed", func(*site, context.Context) error { return nil }},
	{"after an item", (*site).ingest},
	{"after a revision", (*site).revise},
}

func main() {
	r := rig.Rig{InProcess: true}
	from := flag.String("from", "", "start the large Mind from a copy of this `store` of 100,000 items")
	flag.StringVar(&r.Dir, "keep", "", "keep the stores in this `folder`, and reuse them")
	beliefs := flag.Int("beliefs", 50, "how many the large Mind holds; the small one has 50")
	runs := flag.Int("runs", 21, "how many views to take each median of")
	only := flag.String("only", "", "time only this `page`")
	profile := flag.String("profile", "", "write a CPU profile to this `file`, with the views labelled by size")
	flag.Parse()
	if *only != "" {
		pages = []string{*only}
	}
	r.Main(func(ctx context.Context) error {
		return run(ctx, r.Dir, *from, *profile, max(*beliefs, 50), max(*runs, 1))
	})
}

func run(ctx context.Context, dir, from, profile string, beliefs, runs int) error {
	sites := [2]*site{{name: "small", items: 100, beliefs: 50}, {name: "large", items: 100_000, beliefs: beliefs, from: from}}
	for _, s := range sites {
		defer s.close()
		if err := s.open(ctx, dir); err != nil {
			return err
		}
	}
	if profile != "" {
		file, err := os.Create(profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return compare(ctx, sites, runs)
}

func compare(ctx context.Context, sites [2]*site, runs int) error {
	fmt.Print("| Page |")
	for _, c := range conditions {
		fmt.Printf(" Small, %s | Large | Ratio |", c.name)
	}
	fmt.Println()
	var missed []string
	for _, page := range pages {
		fmt.Printf("| `%s` |", page)
		for _, c := range conditions {
			ms, err := medians(ctx, sites, page, c, runs)
			if err != nil {
				return err
			}
			fmt.Printf(" %.2f | %.2f | %.2f |", ms[0], ms[1], ms[1]/ms[0])
			if ms[1] > 2*ms[0] {
				missed = append(missed, page+" "+c.name)
			}
		}
		fmt.Println()
	}
	if missed != nil {
		return errors.New("missed: " + strings.Join(missed, "; "))
	}
	return nil
}

// medians alternates between the sites, and returns the wall time of each in milliseconds.
func medians(ctx context.Context, sites [2]*site, page string, c condition, runs int) (ms [2]float64, err error) {
	const warmUps, fewest, patience = 2, 3, 10 * time.Second
	began := time.Now()
	var times [2][]time.Duration
	for n := 0; n < warmUps+runs && (n < warmUps+fewest || time.Since(began) < patience); n++ {
		for i, s := range sites {
			if err := c.change(s, ctx); err != nil {
				return ms, err
			}
			response := httptest.NewRecorder()
			pprof.Do(ctx, pprof.Labels("size", s.name), func(ctx context.Context) {
				request := httptest.NewRequestWithContext(ctx, http.MethodGet, page, nil)
				start := time.Now()
				s.handler.ServeHTTP(response, request)
				times[i] = append(times[i], time.Since(start))
			})
			if response.Code != http.StatusOK {
				return ms, fmt.Errorf("%s gave status %d", page, response.Code)
			}
		}
	}
	for i := range times {
		ms[i] = 1000 * slices.Sorted(slices.Values(times[i][warmUps:]))[(len(times[i])-warmUps)/2].Seconds()
	}
	return ms, nil
}
