package app

import (
	"testing"
)

func TestAnAgentsLinesReplaceOnlyItsOwn(t *testing.T) {
	a := openMind(t)
	line := func(text string) []byte { return []byte(`{"id":"7","source":"chat","text":"` + text + `"}`) }
	must(a.IngestLines(t.Context(), line("The fee rises.")))(t)
	agent := a.ForAgent()
	if in := must(agent.IngestLines(t.Context(), line("The fee stays.")))(t); in.Added != 1 {
		t.Errorf("its first line gave %+v", in)
	}
	if in := must(agent.IngestLines(t.Context(), line("The fee falls.")))(t); in.Updated != 1 {
		t.Errorf("its second line gave %+v", in)
	}
	for ref, want := range map[string]string{"1": "chat The fee rises.", "2": "agent:chat The fee falls."} {
		if it := must(a.Item(t.Context(), ref))(t); it.Source+" "+it.Text != want {
			t.Errorf("item %s is %s %q, want %s", ref, it.Source, it.Text, want)
		}
	}
}
