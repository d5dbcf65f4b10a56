package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mindful-harness/mindful-harness/bench/internal/ask"
	"github.com/mindful-harness/mindful-harness/internal/core/brief"
)

// leastFound is the share of questions whose message must be in the first ten. Some have only common words.
const leastFound = 0.8

// A member holds a token for one Mind.
type member struct {
	mind       int
	url, token string
}

type request int

const (
	recall request = iota
	readBrief
)

type visit struct {
	member
	question ask.Question
	request  request
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}

func (m member) get(ctx context.Context, route string, into any) (time.Duration, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, m.url+"/api/v1/"+route, nil)
	if err != nil {
		return 0, err
	}
	r.Header.Set("Authorization", "Bearer "+m.token)
	began := time.Now()
	response, err := client.Do(r)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	took := time.Since(began)
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s answered %s: %s", route, response.Status, body)
	}
	return took, errors.Join(err, json.Unmarshal(body, into))
}

// make fails on a wrong answer, and says whether a recall found its message.
func (v visit) make(ctx context.Context) (took time.Duration, found bool, err error) {
	if v.request == readBrief {
		var b brief.Brief
		if took, err = v.get(ctx, "brief", &b); err == nil && (b.Watching != beliefs || len(b.Needs) == 0) {
			err = fmt.Errorf("the brief of %s watches %d beliefs, and has %d alerts", mindName(v.mind), b.Watching, len(b.Needs))
		}
		return took, false, err
	}
	var answer struct {
		Results []struct {
			Kind       string
			ExternalID string `json:"external_id"`
		}
	}
	took, err = v.get(ctx, "recall?query="+url.QueryEscape(v.question.Text), &answer)
	for _, r := range answer.Results {
		if r.Kind == "item" && !strings.Contains(r.ExternalID, fmt.Sprintf(".%d@", v.mind)) { // an id has its seed
			err = fmt.Errorf("%s recalled %s, which is another Mind's", mindName(v.mind), r.ExternalID)
		}
		found = found || r.ExternalID == v.question.ID
	}
	return took, found, err
}

// figures has a time and a finding for each visit.
type figures struct {
	took  []time.Duration
	found []bool
}

func run(ctx context.Context, visits []visit, atOnce int) (figures, error) {
	f, failures := figures{make([]time.Duration, len(visits)), make([]bool, len(visits))}, make([]error, atOnce)
	var taken atomic.Int64
	var all sync.WaitGroup
	for c := range atOnce {
		all.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(visits)) && failures[c] == nil; i = taken.Add(1) - 1 {
				f.took[i], f.found[i], failures[c] = visits[i].make(ctx)
			}
		})
	}
	all.Wait()
	return f, errors.Join(failures...)
}

func (b *bench) report(ctx context.Context, name string, visits []visit, atOnce int) (figures, error) {
	began := time.Now()
	f, err := run(ctx, visits, atOnce)
	if err != nil {
		return f, err
	}
	times, found := map[request][]time.Duration{}, 0
	for i, v := range visits {
		if times[v.request] = append(times[v.request], f.took[i]); f.found[i] {
			found++
		}
	}
	fmt.Printf("  %-21s recall %s  brief %s  found %d of %d, %.0f requests a second, load average %s\n", name, summary(times[recall]), summary(times[readBrief]),
		found, len(times[recall]), float64(len(visits))/time.Since(began).Seconds(), loadAverage())
	if float64(found) < leastFound*float64(len(times[recall])) {
		fmt.Printf("  %s: too few messages were found\n", b.Verdict(false))
	}
	return f, nil
}

func summary(times []time.Duration) string {
	slices.Sort(times)
	return fmt.Sprintf("median %5.1f ms, p95 %5.1f ms", milliseconds(times[len(times)/2]), milliseconds(times[len(times)*95/100]))
}
