package app

import (
	"context"
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
)

const meaningIsOff = "meaning is off, so only words are matched"

// checkLocalModels loads none. Having none is only a warning, since the Mind works without them.
func checkLocalModels(ctx context.Context, p *patient) (Diagnosis, error) {
	set, on, err := p.meaningSet(ctx)
	if err != nil || !on {
		return unexamined(meaningIsOff), err
	}
	if err = set.Verify(); fault.CodeOf(err) == fault.CodeNotFound {
		return doubtful(fmt.Sprintf("the %s ones are not downloaded, so only words are matched", set.Name),
			fmt.Sprintf("run `mindful-harness meaning fetch` (%.0f MB)", float64(set.Size())/1e6)), nil
	}
	return healthy("%s and %s", set.EmbedderName(), set.JudgeName()), err
}

func checkFastPath(ctx context.Context, p *patient) (Diagnosis, error) {
	if _, on, _ := p.meaningSet(ctx); !on { // the check before reports an error
		return unexamined("no local models are chosen"), nil
	}
	if slow := meaning.Slowness(); slow != nil {
		return doubtful(slow.Cause, slow.Remedy), nil //nolint:nilerr // that is the finding
	}
	return healthy("the local models run with vector instructions"), nil
}
