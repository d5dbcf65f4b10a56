package app

import (
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func TestANamedChangeIsUndoneOnlyWhileItIsTheLatest(t *testing.T) {
	a, ctx := openMind(t), t.Context()
	believe(t, a, "first", "It rains", mind.Draft{})
	change := must(a.LastChange(ctx))(t)
	believe(t, a, "second", "It snows", mind.Draft{})
	if _, err := a.UndoChange(ctx, change); fault.CodeOf(err) != fault.CodeStale {
		t.Fatalf("got %v", err)
	}
	must(a.Undo(ctx))(t)
	if undone := must(a.UndoChange(ctx, change))(t); undone.Key != "first" {
		t.Errorf("undid %s", undone.Key)
	}
}
