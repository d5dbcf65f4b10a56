package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

// mostListed is about as many assumptions as can fit in one message.
const mostListed = 12

// modeOf returns the working mode, or the default if it cannot be read.
func (c *call) modeOf(status vibe.Status, err error) rhythm.Mode {
	c.ok(err)
	return cmp.Or(status.Mode, rhythm.Explore)
}

// letsThrough reports whether the assumption has a doubt that the mode allows to be raised.
func letsThrough(mode rhythm.Mode, a app.Assumption) bool {
	alerts := mode.Profile().Alerts
	return !a.Sound() && (alerts.All || (alerts.Tripped && a.Here && a.Doubt.Kind == mind.AlertTripped))
}

func raised(mode rhythm.Mode, all []app.Assumption) []app.Assumption {
	return slices.DeleteFunc(slices.Clone(all), func(a app.Assumption) bool { return !letsThrough(mode, a) })
}

func (c *call) sessionStart(ctx context.Context) string {
	m := message{mode: c.modeOf(c.vibe.Peek())}
	m.addMode("Working mode")
	var doubted []app.Assumption
	if c.openMind(ctx) {
		all, total, err := c.glance.Assumptions(ctx, mostListed)
		if c.ok(err) && total > 0 {
			doubted = raised(m.mode, all)
			listed := slices.Concat(doubted, slices.DeleteFunc(all, func(a app.Assumption) bool { return letsThrough(m.mode, a) }))
			fitted := m.addList("This project's assumptions", listed, total, nil)
			doubted = doubted[:min(fitted, len(doubted))]
		}
	}
	c.ok(remember(c.Session, func(s *session) {
		s.Mode = m.mode
		s.note(listed, doubted)
	}))
	return m.String()
}

func (c *call) promptSubmit(ctx context.Context) string {
	status, err := c.vibe.Prompted()
	if !c.ok(err) { // the prompt goes uncounted, but the mode may still be readable
		if status, err = c.vibe.Peek(); err != nil {
			status.Mode = recall(c.Session).Mode
		}
	}
	c.ok(c.vibe.Asked(c.Session, c.Prompt, status.Intent))
	if status.BreakNote != "" {
		c.aside = "Your note from the break: " + display.Line(status.BreakNote)
	}
	m := message{mode: cmp.Or(status.Mode, rhythm.Explore)}
	before := recall(c.Session)
	var leanedOn, waited []app.Assumption
	if m.mode.Profile().Alerts.Tripped && c.openMind(ctx) {
		leanedOn, err = c.glance.LeanedOn(ctx, c.Prompt)
		c.ok(err)
		if m.mode != before.Mode {
			waited, _, err = c.glance.Assumptions(ctx, 0)
			c.ok(err)
		}
	}
	leanedOn, waited = raised(m.mode, leanedOn), raised(m.mode, waited)
	if m.mode == before.Mode && len(before.unheard(leanedOn, told)) == 0 {
		return ""
	}
	return c.tell(&m, func(s *session) {
		if s.Mode != m.mode {
			s.Mode = m.mode
			m.addMode("The working mode is now")
		}
		s.note(told, m.addDoubts("This prompt may lean on something in doubt", s.unheard(leanedOn, told), nil))
		s.note(told, m.addDoubts("In doubt in this project", s.unheard(waited, listed, told), nil))
	})
}

func (c *call) toolUsed(ctx context.Context) string {
	file, changes := c.editedFile()
	if !changes || !c.openMind(ctx) {
		return ""
	}
	found, err := c.glance.Edited(ctx, file)
	if !c.ok(err) || len(found.Assumptions) == 0 {
		return ""
	}
	before := recall(c.Session)
	if before.hasAny(found.Mended) { // so that the same trip is news if it comes back
		c.ok(remember(c.Session, func(s *session) { s.forget(found.Mended) }))
	}
	var keys []string
	var tripped []app.Assumption
	for _, a := range before.unheard(found.Assumptions, listed, told) {
		if len(a.Doubt.Files) > 0 {
			a.Here = true // a file that the agent works on is its project's, wherever that is
			keys, tripped = append(keys, a.Key), append(tripped, a)
		}
	}
	if tripped == nil {
		return ""
	}
	m := message{mode: c.modeOf(c.vibe.Peek())}
	if tripped = raised(m.mode, tripped); len(tripped) == 0 {
		return ""
	}
	resting, err := c.glance.RestingOn(ctx, keys)
	c.ok(err)
	return c.tell(&m, func(s *session) {
		tripped = s.unheard(tripped, listed, told)
		m.addDoubts("A watched file has changed; tell the person before building on these", tripped, resting)
		s.note(told, tripped) // those that did not fit too, or each command would bring more
	})
}

// editedFile reports whether the tool can change files, and which one if it says.
func (c *call) editedFile() (file string, changes bool) {
	if !slices.Contains([]string{"Edit", "Write", "MultiEdit", "NotebookEdit"}, c.Tool) {
		return "", c.Tool == "Bash"
	}
	var input struct {
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
	}
	_ = json.Unmarshal(c.Input, &input) // with no path, every watched file is tested
	return cmp.Or(input.File, input.Notebook), true
}

// tell composes a message while the session is locked, since tools run side by
// side. What cannot be remembered is not said, or it would be said for ever.
func (c *call) tell(m *message, compose func(*session)) string {
	if !c.ok(remember(c.Session, compose)) {
		return ""
	}
	return m.String()
}

func (c *call) stop() string {
	c.ok(c.vibe.Answered(c.Session, c.Reply))
	nudge, err := c.vibe.PushedNudge()
	if !c.ok(err) || nudge == nil {
		return ""
	}
	return display.Short(nudge.Message, 500)
}
