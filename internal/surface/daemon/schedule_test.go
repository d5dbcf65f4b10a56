package daemon

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func untilEnd(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestManySourcesAreReadAFewAtATimeAndQuietly(t *testing.T) {
	onStage(t, func(s *stage) {
		var atOnce atomic.Int32
		s.sync = func(context.Context, string) error {
			if n := atOnce.Add(1); n > pollsAtOnce {
				s.t.Errorf("%d syncs at once", n)
			}
			time.Sleep(300 * time.Millisecond)
			atOnce.Add(-1)
			return nil
		}
		for i := range 200 {
			s.add(fmt.Sprint(i))
		}
		s.begin()
		s.pass(90 * time.Minute)
		for i := range 200 {
			s.hasSynced(fmt.Sprint(i), 2)
		}
		if s.logged.Len() > 0 {
			s.t.Errorf("logged %s", &s.logged)
		}
	})
}

func TestStuckAndPanickingSourcesHoldUpNoOther(t *testing.T) {
	onStage(t, func(s *stage) {
		s.sync = func(ctx context.Context, name string) error {
			switch name {
			case "panics":
				panic("words from an item")
			case "sound":
				return nil
			}
			return untilEnd(ctx)
		}
		s.begin("a", "b", "c", "d", "e", "panics", "sound")
		s.pass(patience + time.Second/2)
		s.hasSynced("sound", 1)
		s.pass(time.Minute)
		s.hasSynced("a", 1)
		s.hasSynced("panics", 6) // after 1, 2, 4, 8 and 16 seconds
		if log := s.logged.String(); strings.Count(log, "reading failed") != 1 || strings.Contains(log, "words from") {
			s.t.Errorf("logged %s", log)
		}
	})
}

func TestChangesDuringASyncCauseOneMore(t *testing.T) {
	onStage(t, func(s *stage) {
		watchers := make(chan func(), 1)
		s.watch = func(ctx context.Context, changed func()) error { watchers <- changed; return untilEnd(ctx) }
		s.sync = func(context.Context, string) error { time.Sleep(time.Second); return nil }
		s.begin("mail")
		s.pass(time.Minute)
		changed := <-watchers
		changed()
		s.pass(0)
		s.hasSynced("mail", 2)
		for range 5 {
			changed()
		}
		s.pass(time.Minute)
		s.hasSynced("mail", 3)
	})
}

func TestAWatcherReconnectsWithBackOff(t *testing.T) {
	onStage(t, func(s *stage) {
		var tries atomic.Int32
		s.watch = func(ctx context.Context, changed func()) error {
			if tries.Add(1) < 6 {
				return errors.New("refused")
			}
			changed()
			return untilEnd(ctx)
		}
		s.begin("mail")
		s.pass(30 * time.Second)
		s.hasSynced("mail", 1)
		s.pass(2 * time.Second)
		s.hasSynced("mail", 2)
		if log := s.logged.String(); strings.Count(log, "watching failed") != 1 || !strings.Contains(log, "watching works again") {
			s.t.Errorf("logged %s", log)
		}
	})
}

func TestWatchersFollowWhatOtherProcessesDo(t *testing.T) {
	onStage(t, func(s *stage) {
		var open, opened atomic.Int32
		s.watch = func(ctx context.Context, _ func()) error {
			opened.Add(1)
			open.Add(1)
			defer open.Add(-1)
			return untilEnd(ctx)
		}
		s.begin()
		for _, step := range []struct {
			what         string
			do           func()
			open, opened int32
		}{
			{"added", func() { s.add("mail") }, 1, 1},
			{"added afresh", func() { s.change(func() { s.sources[0].Due = time.Time{} }) }, 1, 2},
			{"paused", func() { s.change(func() { s.sources[0].Paused = true }) }, 0, 2},
			{"resumed", func() { s.change(func() { s.sources[0].Paused = false }) }, 1, 3},
			{"slept", func() { s.change(func() { s.slept = 9 * time.Hour }) }, 1, 4},
			{"removed", func() { s.change(func() { s.sources = nil }) }, 0, 4},
		} {
			s.pass(time.Minute)
			announced := s.changes.Next()
			step.do()
			s.pass(lookEvery)
			<-announced
			if open.Load() != step.open || opened.Load() != step.opened {
				s.t.Errorf("%s: %d watchers are open, of %d", step.what, open.Load(), opened.Load())
			}
		}
		s.hasSynced("mail", 3) // added twice, and once for the whole sleep
	})
}

func TestAPassingStoreErrorIsSurvived(t *testing.T) {
	onStage(t, func(s *stage) {
		s.broken = errors.New("disk full")
		s.begin("feed")
		s.pass(time.Minute)
		s.change(func() { s.broken = nil })
		s.pass(2 * lookEvery)
		s.hasSynced("feed", 1)
		if log := s.logged.String(); strings.Count(log, "\n") != 2 {
			s.t.Errorf("want the failure and the recovery, got %s", log)
		}
	})
}

func TestLogsHoldNoSecretAddress(t *testing.T) {
	for _, format := range []string{"text", "json"} {
		var out strings.Builder
		log, err := NewLog(&out, format)
		if err != nil {
			t.Fatal(err)
		}
		log.Warn("failed", "cause", errors.New(`Get "https://ann:hush@feeds.test/hush/a.ics?k=hush": refused`))
		if got := out.String(); strings.Contains(got, "hush") || !strings.Contains(got, "https://feeds.test") {
			t.Errorf("logged %s", got)
		}
	}
}

func TestMemoryIsGivenBackOnceABurstIsOver(t *testing.T) {
	onStage(t, func(s *stage) {
		restsAfter := func(d time.Duration, want int) {
			s.pass(d)
			s.change(func() {
				if s.rests != want {
					t.Errorf("%d rests after %v more, want %d", s.rests, d, want)
				}
			})
		}
		s.added = burst
		s.sync = func(_ context.Context, name string) error {
			if name == "slow" {
				time.Sleep(time.Minute)
			}
			return nil
		}
		s.begin("quick", "slow")
		restsAfter(50*time.Second, 0)
		restsAfter(11*time.Second, 1)
		s.change(func() { s.added = 1 })
		restsAfter(90*time.Minute, 1)
		s.hasSynced("quick", 2)
	})
}
