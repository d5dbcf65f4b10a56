//go:build slow && unix

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/testkit/radicaletest"
)

func withRadicale(t *testing.T, password string) (user, *radicaletest.Server) {
	u := newUser(t).with("DAV_PASSWORD="+password, "TZ=UTC", "MINDFUL_HARNESS_NOW=2027-03-15T08:00:00Z")
	dav := radicaletest.Start(t)
	dav.MakeCalendar("work")
	u.run("source", "add", "calendar", dav.URL, "--user", radicaletest.User, "--password-env", "DAV_PASSWORD")
	return u, dav
}

func (u user) syncTrips(want string) {
	u.t.Helper()
	var got []string
	for _, ev := range printed[struct {
		Sources []struct{ Tripped []mind.Evidence }
	}](u.run("sync")).Sources[0].Tripped {
		got = append(got, ev.Key+" "+strings.Fields(ev.Quote)[0])
	}
	if strings.Join(got, ", ") != want {
		u.t.Errorf("the sync tripped %q, want %q", got, want)
	}
}

func TestAMeetingCancelledOrDeletedInRadicaleTrips(t *testing.T) {
	u, dav := withRadicale(t, radicaletest.Password)
	meeting := func(name string) string {
		return "UID:" + name + "\nSUMMARY:" + name + " meeting\nDTSTART:20270320T100000Z"
	}
	for _, name := range []string{"board", "audit", "budget"} {
		dav.Put("work/"+name+".ics", meeting(name))
		u.run(append(believe(name), "--if-event", name+" meeting")...)
	}
	u.syncTrips("")
	dav.Put("work/board.ics", meeting("board")+"\nSTATUS:CANCELLED")
	u.syncTrips("board Cancelled:")
	dav.Delete("work/audit.ics")
	u.syncTrips("audit Cancelled:")

	dav.MakeCalendar("home")
	dav.Put("home/budget.ics", meeting("budget"))
	dav.Delete("work/budget.ics")
	u.syncTrips("")
	dav.Delete("work/board.ics")
	dav.Delete("home/budget.ics")
	u.syncTrips("budget Cancelled:")

	dav.Put("work/audit.ics", meeting("audit"))
	u.syncsTo(3)
	left := printed[struct{ Meetings []brief.Meeting }](u.with("MINDFUL_HARNESS_NOW=2027-03-20T06:00:00Z").run("brief")).Meetings
	if len(left) != 1 || left[0].ExternalID != "audit" {
		t.Errorf("with the audit put back, the day has %+v", left)
	}
}

// Berlin's clocks go forward on 28 March 2027.
func TestAnOccurrenceMovedAcrossAClockChangeAppearsOnce(t *testing.T) {
	u, dav := withRadicale(t, radicaletest.Password)
	const series = "UID:w\nSUMMARY:Weekly\nDTSTART;TZID=Europe/Berlin:20270305T100000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY"
	dav.Put("work/w.ics", series)
	u.syncsTo(1)
	dav.Put("work/w.ics", series,
		"UID:w\nSUMMARY:Weekly\nRECURRENCE-ID;TZID=Europe/Berlin:20270326T100000\nDTSTART;TZID=Europe/Berlin:20270329T140000\nDURATION:PT1H")
	u.syncsTo(1)
	for day, want := range map[string]string{"03-19": "09:00", "03-26": "", "03-29": "12:00", "04-02": "08:00"} {
		var got []string
		for _, m := range printed[struct{ Meetings []brief.Meeting }](u.with("MINDFUL_HARNESS_NOW=2027-" + day + "T06:00:00Z").run("brief")).Meetings {
			got = append(got, m.Start.In(time.UTC).Format("15:04"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s has meetings at %q UTC, want %q", day, got, want)
		}
	}
}

func TestAWrongCalendarPasswordIsExplained(t *testing.T) {
	u, _ := withRadicale(t, "wrong-sesame")
	tested := u.start("source", "test").exits(1)
	if tested.says("HTTP 401", "password was refused"); strings.Contains(tested.stdout.String()+tested.stderr.String(), "sesame") {
		t.Error("the password was printed")
	}
	if said := u.with("DAV_PASSWORD="+radicaletest.Password).run("source", "test").stdout.String(); !strings.Contains(said, "1 calendar with 0 events") {
		t.Errorf("with the right password: %s", said)
	}
}
