package vibe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

// A testUser is one person's rhythm on a simulated clock.
type testUser struct {
	*Vibe
	t   *testing.T
	now time.Time
}

func newTestUser(t *testing.T) *testUser {
	d := &testUser{t: t, now: time.Date(2026, 12, 7, 9, 0, 0, 0, time.UTC)}
	d.Vibe = must(Open(Options{Dir: filepath.Join(t.TempDir(), "vibe"), Now: func() time.Time { return d.now }}))
	return d
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (d *testUser) wait(minutes int) { d.now = d.now.Add(time.Duration(minutes) * time.Minute) }

// work prompts now, and then every five minutes.
func (d *testUser) work(minutes int) {
	must(d.Prompted())
	for range minutes / 5 {
		d.wait(5)
		must(d.Prompted())
	}
}

// expect checks, and wants the given minutes and the given rule's nudge, or none.
func (d *testUser) expect(active, away int, rule string) Check {
	d.t.Helper()
	check, got := must(d.Check()), ""
	if check.Nudge != nil {
		got = check.Nudge.Rule
	}
	if check.ActiveMinutes != active || check.AwayMinutes != away || got != rule {
		d.t.Fatalf("got %d active, %d away and %q; want %d, %d and %q", check.ActiveMinutes, check.AwayMinutes, got, active, away, rule)
	}
	return check
}

func traced(check Check, rule string) rhythm.Evaluation {
	return check.Why.Trace[slices.IndexFunc(check.Why.Trace, func(e rhythm.Evaluation) bool { return e.Rule == rule })]
}

func TestWorkSpreadOverTenHoursRaisesNoSessionNudge(t *testing.T) {
	d := newTestUser(t)
	d.work(5)
	for range 8 {
		d.wait(70)
		d.work(5)
	}
	if check := d.expect(45, 560, "mode_duration"); traced(check, "session_duration").Fired {
		t.Errorf("got %+v", check.Why.Trace)
	}
}

func TestOneActionIn31HoursRaisesNothing(t *testing.T) {
	d := newTestUser(t)
	d.work(0)
	d.wait(31 * 60)
	d.expect(0, 0, "")
}

func TestALongSessionAndTheNextMorning(t *testing.T) {
	d := newTestUser(t)
	must(d.Configure(rhythm.AutoExport, "true"))
	must(d.SetMode("build", ""))
	d.work(130)
	if check := d.expect(130, 0, "session_duration"); !strings.Contains(check.Nudge.Message, "130 minutes. Consider switching to cool-off") {
		t.Errorf("got %q", check.Nudge.Message)
	}
	d.wait(14)
	if e := traced(d.expect(144, 0, ""), "session_duration"); !e.Fired || !e.Defeated || e.DefeatedBy != "cooldown_suppression" {
		t.Errorf("inside the cooldown, got %+v", e)
	}
	d.wait(1)
	d.expect(145, 0, "session_duration")

	d.wait(21 * 60)
	if status := must(d.Peek()); status.ActiveMinutes != 0 || status.Mode != rhythm.Off {
		t.Errorf("before the first prompt, got %+v", status)
	}
	d.work(10)
	d.expect(10, 0, "")
	exports := must(filepath.Glob(d.path("sessions/2026-12-07_0900_*.json")))
	if len(exports) != 1 || !strings.Contains(string(must(os.ReadFile(exports[0]))), `"active_duration_minutes": 145,`) {
		t.Errorf("want yesterday's export, got %v", exports)
	}
	if week := must(d.Report()); week.Sessions != 2 || week.Days[5].ActiveMinutes != 145 || week.Days[6].ActiveMinutes != 10 || week.Nudges["session_duration"] != 2 {
		t.Errorf("got %+v", week)
	}
}

func TestACheckInStartsItsOwnClockAgain(t *testing.T) {
	d := newTestUser(t)
	d.work(45)
	d.expect(45, 0, "mode_duration")
	d.work(40)
	d.expect(85, 0, "")
	d.work(5)
	d.expect(90, 0, "mode_duration")
}

func TestAClockSetBack(t *testing.T) {
	d := newTestUser(t)
	d.work(120)
	d.expect(120, 0, "session_duration")
	d.wait(-60)
	d.expect(120, 0, "")
	d.wait(15)
	d.expect(135, 0, "session_duration") // the cooldown did not grow by an hour
	d.wait(-365 * 24 * 60)
	d.work(45)
	d.expect(45, 0, "mode_duration")
}

func TestSnoozeDelaysANudge(t *testing.T) {
	d := newTestUser(t)
	d.work(45)
	must(d.Configure(rhythm.SnoozeMinutes, "20"))
	must(d.Snooze(nil))
	d.work(15)
	d.expect(60, 0, "")
	d.work(5)
	d.expect(65, 0, "mode_duration")
}

func TestGapSettings(t *testing.T) {
	d := newTestUser(t)
	must(d.Configure(rhythm.IdleMinutes, "10"))
	must(d.Configure(rhythm.NewSessionMinutes, "60"))
	d.work(5)
	d.wait(10)
	d.expect(5, 10, "")
	d.wait(60)
	d.expect(0, 0, "")
}

func TestNudgesArePushedOnlyByChoice(t *testing.T) {
	d := newTestUser(t)
	d.work(120)
	if nudge := must(d.PushedNudge()); nudge != nil {
		t.Fatalf("pushed %v", nudge)
	}
	must(d.Configure(rhythm.Push, "on"))
	d.wait(10)
	if first, second := must(d.PushedNudge()), must(d.PushedNudge()); first == nil || second != nil {
		t.Fatalf("pushed %v, then %v", first, second)
	}
	if status := must(d.Peek()); status.ActiveMinutes != 120 {
		t.Errorf("pushing counted as work: %+v", status)
	}
}

func BenchmarkPrompted(b *testing.B) {
	v := must(Open(Options{Dir: b.TempDir(), Project: b.TempDir(), NoWait: true}))
	for b.Loop() {
		must(v.Prompted())
	}
}
