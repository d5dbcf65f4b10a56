package mcpserver

import (
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

const (
	briefURI    = "mind://brief"
	mostThreads = 3
)

type briefing struct {
	Mode     rhythm.Mode `json:"mode"`
	Guidance string      `json:"guidance"`
	Alerts   []alert     `json:"alerts"`
	More     int         `json:"more_alerts,omitempty"`
	Waiting  int         `json:"alerts_waiting_for_another_mode,omitempty"`
	Project  []line      `json:"project,omitempty"`
	Unlisted int         `json:"more_in_project,omitempty"`
	Threads  []line      `json:"curiosities_and_ideas,omitempty"`
	Open     int         `json:"open_entries"`
	Awaiting int         `json:"awaiting_judgement,omitempty"`
	Unread   []string    `json:"sources_not_up_to_date,omitempty"`
	Warning  string      `json:"warning,omitempty"`
	notice
}

type alert struct {
	line
	Why      string    `json:"why"`
	Evidence []finding `json:"evidence,omitempty"`
	Resting  []string  `json:"resting_on_it,omitempty"`
}

func (m *mindTools) addBrief() {
	const description = "What is in doubt now, as far as the working mode lets through, and this project's assumptions."
	addTool(m, "mind_brief", reads(), description, func(c call, ctx context.Context, _ struct{}) (any, error) {
		return m.brief(ctx, c.app, proxysMode(c.request))
	})
	resource := &mcp.Resource{URI: briefURI, Name: "brief", Description: description, MIMEType: "application/json"}
	m.server.AddResource(resource, func(ctx context.Context, _ *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		if m.Remote != nil {
			return m.forwardBrief(ctx, resource)
		}
		a, err := m.open(ctx, nil)
		if err != nil {
			return nil, err
		}
		b, err := m.brief(ctx, a, "")
		if err != nil {
			return nil, err
		}
		body, err := encode(b)
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: briefURI, MIMEType: resource.MIMEType, Text: string(body)}}}, err
	})
}

func (m *mindTools) mode(a *app.App) (rhythm.Mode, error) {
	if a.Holder() != nil { // the rhythm belongs to the server's own user
		return rhythm.Explore, nil
	}
	return m.ownMode()
}

func (m *mindTools) ownMode() (rhythm.Mode, error) {
	v, err := vibe.Open(m.Vibe)
	if err != nil {
		return rhythm.Explore, err
	}
	status, err := v.Peek()
	if err != nil {
		return rhythm.Explore, err
	}
	return status.Mode, nil
}

func (m *mindTools) brief(ctx context.Context, a *app.App, told rhythm.Mode) (b briefing, err error) {
	if told != "" {
		b.Mode = told
	} else if b.Mode, err = m.mode(a); err != nil {
		b.Warning = fmt.Sprintf("the working mode cannot be read, so every alert is shown: %v", err)
	}
	profile := b.Mode.Profile()
	seen, err := a.Outlook(ctx, m.Folder, profile.Alerts)
	if err != nil {
		return b, err
	}
	b.Guidance, b.Waiting, b.Open, b.Awaiting = profile.Summary, seen.Waiting, seen.Open, seen.Awaiting
	b.Alerts, b.More = fit(each(seen.Doubts, func(d app.Doubt) alert {
		shown := alert{line: lineOf(d.Entry), Why: display.Short(d.Alert.Why, lineLength), Resting: shortened(d.Alert.Resting)}
		if profile.Alerts.Alternatives {
			shown.line = lineWithAlternatives(d.Entry)
		}
		if len(d.Alert.Evidence) > 0 {
			shown.Evidence = []finding{b.tell(d.Alert.Evidence[0])}
		}
		return shown
	}), listBudget*2/3)
	b.Project, b.Unlisted = fit(each(only(seen.Project, func(e app.Entry) bool {
		return !slices.ContainsFunc(b.Alerts, func(shown alert) bool { return shown.Key == e.Key })
	}), lineOf), listBudget/3)
	b.Threads = each(first(mostThreads, seen.Threads), lineOf)
	b.Unread = shortened(seen.Unread)
	return b, nil
}
