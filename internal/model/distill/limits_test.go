package distill

import (
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

func TestAnItemHasUpToFiftyParts(t *testing.T) {
	text := strings.Repeat("x", 8000+49*(8000-overlap))
	if parts, err := split(item.Item{Text: text}); len(parts) != 50 {
		t.Errorf("%d parts, %v", len(parts), err)
	}
	if err := Readable(item.Item{Text: text + "x"}); fault.CodeOf(err) != fault.CodeTooLarge {
		t.Errorf("past the limit: %v", err)
	}
}
