package app

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func TestTwoMembersReviseOneBelief(t *testing.T) {
	a, ctx, now := openMind(t), t.Context(), testNow
	a.now = func() time.Time { return now }
	ana, bo := withToken(t, a, "ana", Member), withToken(t, a, "bo", Member)
	briefOf := func(reader *App) string {
		now = now.Add(time.Minute)
		var deeds []string
		for _, c := range must(reader.Brief(ctx, time.Time{}))(t).Changes {
			deeds = append(deeds, c.Deed())
		}
		return strings.Join(deeds, ", ")
	}
	believe(t, a, "fee", "The fee is flat", mind.Draft{})
	briefOf(ana)
	now = now.Add(time.Hour)
	believe(t, ana, "fee", "The fee is 2%", mind.Draft{})
	believe(t, bo, "fee", "The fee is 3%", mind.Draft{})
	var history []string
	for _, r := range must(a.Why(ctx, "fee"))(t).Revisions {
		history = append(history, r.Origin.Who()+": "+r.Value)
	}
	if got := strings.Join(history, "; "); got != "a person: The fee is flat; a person (ana): The fee is 2%; a person (bo): The fee is 3%" {
		t.Errorf("history: %s", got)
	}

	now = now.AddDate(0, 0, 1)
	cy := withToken(t, a, "cy", Reader)
	for reader, want := range map[*App]string{
		ana: "bo revised", withToken(t, a, "Ana", Member): "bo revised", bo: "ana revised, The operator added",
		cy: "bo revised, ana revised, The operator added", a: "bo revised, ana revised",
	} {
		if got := briefOf(reader); got != want {
			t.Errorf("the brief of %q has %q, want %q", reader.name(), got, want)
		}
	}
	if text := must(ana.Brief(ctx, time.Time{}))(t).Text(display.Style{}); !strings.Contains(text, "bo revised: The fee is 3% (fee)") {
		t.Errorf("the brief reads:\n%s", text)
	}
	if b := must(bo.Brief(ctx, time.Time{}))(t); !strings.Contains(b.Text(display.Style{}), "By others:\n   ana revised: The fee is 2% (fee)\n   The operator added:") ||
		strings.Count(b.Markdown()+b.HTML(), "By others") != 2 {
		t.Errorf("two changes read:\n%s\n%s", b.Text(display.Style{}), b.Markdown())
	}
	now = now.AddDate(0, 0, 1)
	if got := briefOf(cy); got != "" {
		t.Errorf("a reader is told again of %q", got)
	}

	moved := openMind(t)
	moved.now = a.now
	must(withToken(t, moved, "di", Admin).Import(ctx, bytes.NewReader(exported(t, a))))(t)
	if !bytes.Equal(exported(t, moved), exported(t, a)) {
		t.Error("the export differs after a move")
	}
}

func TestAMemberUndoesOnlyTheirOwn(t *testing.T) {
	a, ctx := openMind(t), t.Context()
	ana, bo := withToken(t, a, "ana", Member), withToken(t, a, "bo", Member)
	believe(t, ana, "fee", "The fee is flat", mind.Draft{})
	refused(bo.Undo(ctx))(t, "someone else's")
	ingestLines(t, a, map[string]string{"text": "A surcharge applies."})
	must(bo.Judge(ctx, Judgement{Key: "fee", Item: "1", Label: mind.Challenged, Quote: "A surcharge applies."}))(t)
	if judge := must(ana.Why(ctx, "fee"))(t).Evidence[0].Judge; judge.Name != "bo" {
		t.Errorf("judged by %+v", judge)
	}
	refused(ana.Undo(ctx))(t, "someone else's")
	must(bo.Undo(ctx))(t)
	must(withToken(t, a, "di", Admin).Undo(ctx))(t)
}

func TestNoViewDropsOrForgesATokensName(t *testing.T) {
	a, ctx := openMind(t), t.Context()
	ana, bot := withToken(t, a, "ana", Admin), withToken(t, a, "bot", Agent)
	for i, view := range []*App{ana.Named("bo"), ana.ForAgent().Named("bo"), ana.ForAgent().Confirmed(), bot.Named("ana").Confirmed()} {
		want := []string{"a person (ana)", "an agent (ana)", "a person (ana)", "an agent (bot)"}[i]
		believe(t, view, fmt.Sprint("fee", i), "The fee is flat", mind.Draft{})
		if got := must(a.Why(ctx, fmt.Sprint("fee", i)))(t).Origin.Who(); got != want {
			t.Errorf("made by %s, want %s", got, want)
		}
	}
	refused(ana.ForAgent().CreateToken(ctx, "more", Admin))(t, "only a person")
}
