package app

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/brief"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/system/notify"
)

const (
	brokenAWhile = time.Hour
	toldInFull   = 3
)

// A notice is an open alert or a broken source, which each channel is told once.
type notice struct {
	id     string
	under  string // the id of the notice whose message names this one
	alert  mind.Alert
	outage *mind.Outage
}

// noticeID is a hash, so that a ledger holds nothing that `forget` must find.
func noticeID(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return fmt.Sprintf("%x", sum[:10])
}

// alertID changes with each answer to an entry, and not with more evidence.
func alertID(s mind.State, key, restsOn string) string {
	e, _ := s.Entry(key)
	return noticeID(key, e.Born.Seq, e.Seen.Seq, e.Snoozed.Seq, restsOn)
}

// noticesIn returns what is worth telling, most pressing first, and the ids that ledgers must keep.
func noticesIn(s mind.State) (notices []notice, open map[string]bool) {
	open = map[string]bool{}
	for _, alert := range s.Alerts() {
		quiet := alert.Kind == mind.AlertDrift || alert.Kind == mind.AlertCertainty
		if quiet && !alert.CannotTell {
			continue
		}
		n := notice{id: alertID(s, alert.Key, alert.Cause), alert: alert}
		if alert.Kind == mind.AlertDependency && len(alert.Evidence) > 0 {
			n.under = alertID(s, alert.Cause, "")
		}
		if open[n.id] = true; !quiet { // a silence that an unread source hides is the same one when it shows again
			notices = append(notices, n)
		}
	}
	for _, o := range s.Outages() {
		if s.Now.Sub(o.Since) >= brokenAWhile {
			n := notice{id: noticeID(o.Source, o.Since.UnixMicro()), outage: &o}
			notices, open[n.id] = append(notices, n), true
		}
	}
	return notices, open
}

// alertMessage words notices as a brief does, so that it is known for our own if it comes back.
func alertMessage(s mind.State, notices []notice) notify.Message {
	b := brief.Brief{Date: s.Now, Watching: len(notices)}
	var about []string
	for _, n := range notices {
		switch {
		case n.outage != nil:
			b.Broken, about = append(b.Broken, *n.outage), append(about, n.outage.Source)
		case len(b.Needs) < toldInFull:
			b.Needs, about = append(b.Needs, brief.PointOf(s, n.alert)), append(about, n.alert.Key)
		default:
			b.Waiting = append(b.Waiting, n.alert.Key)
		}
	}
	if len(notices) > toldInFull {
		about = append(about[:toldInFull], "…")
	}
	m := messageOf(b, strings.Join(about, ", "))
	m.Urgent = notices[0].alert.Kind == mind.AlertTripped
	return m
}

func messageOf(b brief.Brief, about string) notify.Message {
	headline, body, _ := strings.Cut(b.Text(display.Style{}), "\n")
	return notify.Message{Title: headline + " (" + about + ")", Body: strings.TrimSpace(body), HTML: b.HTML(), Date: b.Date}
}

// worthSending is false on a quiet day. Meetings alone are no news.
func worthSending(b brief.Brief) bool {
	points := len(b.Broken) + len(b.Needs) + len(b.Passages) + len(b.Questions) + len(b.HeldUp)
	for _, m := range b.Meetings {
		points += len(m.Questions)
	}
	return points > 0 || b.Aged != nil || b.Stray != nil
}
