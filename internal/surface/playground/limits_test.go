package playground

import (
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

func TestAMessageHoldsUpTo64KiB(t *testing.T) {
	text := strings.Repeat("Go, go! ", 8<<10-1) + "The end."
	if _, err := (&notebook{}).read(text, noon); err != nil {
		t.Error(err)
	}
	if _, err := (&notebook{}).read(text+".", noon); fault.CodeOf(err) != fault.CodeTooLarge {
		t.Errorf("past the limit: %v", err)
	}
}
