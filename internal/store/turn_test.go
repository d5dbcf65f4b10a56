package store

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"
)

func TestNoticeIsSeenUntilItIsCalledOffOrLapses(t *testing.T) {
	s := fileStore(t)
	given := time.Now()
	done := s.GiveNotice()
	if !s.Contended() && time.Since(given) < mostNotice {
		t.Error("the notice is not seen")
	}
	if done(); s.Contended() {
		t.Error("the notice outlasts its write")
	}
	defer s.GiveNotice()()
	for s.Contended() {
		if time.Sleep(time.Millisecond); time.Since(given) > time.Minute {
			t.Fatal("the notice never lapses")
		}
	}
}

func TestAWaitingWriterCanBeCalledOff(t *testing.T) {
	s := newStore(t)
	must(t, s.Write(t.Context(), now, func(*Tx) error {
		ctx, cancel := context.WithCancel(t.Context())
		second := make(chan error, 1)
		go func() { second <- s.Write(ctx, now, func(tx *Tx) error { return put(tx, "second") }) }()
		for !s.Contended() && len(second) == 0 {
			runtime.Gosched()
		}
		cancel()
		if err := <-second; !errors.Is(err, context.Canceled) {
			t.Errorf("the second writer ended with %v", err)
		}
		return nil
	}))
}

func TestConnectionsGoBackToTheirUsualSettings(t *testing.T) {
	s := fileStore(t)
	s.db.SetMaxOpenConns(1)
	for _, run := range []func(context.Context, time.Time, func(*Tx) error) error{s.Write, s.Skim} {
		ctx, cancel := context.WithCancel(t.Context())
		_ = run(ctx, now, func(*Tx) error { cancel(); return ctx.Err() })
		cancel()
		var patience, cache int64
		must(t, s.db.QueryRowContext(t.Context(), "SELECT * FROM pragma_busy_timeout, pragma_cache_size").Scan(&patience, &cache))
		if patience != lockPatience.Milliseconds() || cache != -4000 {
			t.Errorf("the timeout is %d ms, and the cache %d", patience, cache)
		}
	}
}
