package app

import (
	"errors"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/input/source"
)

func TestABrokenSourceWaitsFromHalfAMinuteToAnHour(t *testing.T) {
	a, ctx := openMind(t), t.Context()
	added := must(a.AddSource(ctx, source.Spec{Name: "notes", Kind: source.Folder, Location: t.TempDir()}, 0))(t)
	for _, want := range []float64{0.5, 1, 2, 4, 8, 16, 32, 60, 60} {
		must(0, a.noteRead(ctx, source.Spec{Name: "notes", Location: added[0].Location}, errors.New("it is away"), "", Health{}))(t)
		if got := must(a.Sources(ctx))(t)[0].Due.Sub(testNow).Minutes(); got != want {
			t.Fatalf("it waits %v minutes, want %v", got, want)
		}
	}
}
