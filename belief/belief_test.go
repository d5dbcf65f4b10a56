package belief_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/mindful-harness/mindful-harness/belief"
)

func ExampleNew() {
	claim, _ := belief.New(belief.Draft{Value: "up 12%", Alternatives: []string{"flat", "carryover"}, Confidence: 0.7})
	fmt.Println(claim)

	_, err := belief.New(belief.Draft{Value: "up 12%", Alternatives: []string{"flat", "FLAT"}})
	fmt.Println(err)
	// Output:
	// up 12% (0.70; could also be: flat; carryover)
	// a claim needs 2 distinct alternatives and this has 1; add another reading of the same evidence
}

func TestBrokenLocksAreRefused(t *testing.T) {
	two := []string{"flat", "down"}
	for name, draft := range map[string]belief.Draft{
		"blank value":       {Value: " ", Alternatives: two},
		"blank alternative": {Value: "up", Alternatives: []string{"flat", "\t"}},
		"repeat":            {Value: "up", Alternatives: []string{"Été", " éTÉ "}},
		"copy of the value": {Value: "up", Alternatives: []string{"flat", " UP"}},
		"above one":         {Value: "up", Alternatives: two, Confidence: 1.01},
		"below zero":        {Value: "up", Alternatives: two, Confidence: -0.01},
		"not a number":      {Value: "up", Alternatives: two, Confidence: math.NaN()},
	} {
		if claim, err := belief.New(draft); err == nil {
			t.Errorf("%s: built %v", name, claim)
		}
	}
}

func TestHeldFromNineTenths(t *testing.T) {
	for confidence, want := range map[float64]bool{0: false, 0.899: false, 0.9: true, 1: true} {
		claim, err := belief.New(belief.Draft{Value: "up", Alternatives: []string{"flat", "down"}, Confidence: confidence})
		if err != nil || claim.Held() != want {
			t.Errorf("at %v: held is %t, error %v", confidence, claim.Held(), err)
		}
	}
}

func TestAConditionalCannotBeChangedFromOutside(t *testing.T) {
	alternatives := []string{"flat", "down"}
	claim, _ := belief.New(belief.Draft{Value: "up", Alternatives: alternatives})
	alternatives[0] = ""
	claim.Draft().Alternatives[1] = ""
	if _, err := belief.New(claim.Draft()); err != nil {
		t.Error(err)
	}
}
