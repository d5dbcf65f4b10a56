package app

import (
	"context"
	"errors"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A Verdict says how a check came out.
type Verdict string

// The verdicts. Only VerdictFailed fails the examination.
const (
	VerdictOK      Verdict = "ok"
	VerdictWarning Verdict = "warning"
	VerdictFailed  Verdict = "failed"
	VerdictSkipped Verdict = "skipped"
)

// A Diagnosis is the result of one check.
type Diagnosis struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	Remedy  string  `json:"remedy,omitempty"`
}

// An Examination is the result of every check.
type Examination struct {
	OK     bool        `json:"ok"`
	Checks []Diagnosis `json:"checks"`
}

// A patient is what the checks so far have reached.
type patient struct {
	options Options
	path    string
	exists  bool
	app     *App // nil until the store has opened
}

// A checkup returns what it found, or an error for a failure.
type checkup struct {
	name string
	run  func(context.Context, *patient) (Diagnosis, error)
}

// checkups run in order. A feature that can be set up wrongly adds its own.
func checkups() []checkup {
	return []checkup{
		{"state", checkStatePath},
		{"modes", checkModes}, // before opening, which mends them
		{"schema", checkSchema},
		{"integrity", checkIntegrity},
		{"search index", inStore(checkSearchIndex)},
		{"totals", inStore(checkTotals)},
		{"entries", inStore(checkRepairs)},
		{"file tripwires", inStore(checkTripwireFolders)},
		{"sources", inStore(checkSources)},
		{"local models", checkLocalModels},
		{"fast path", checkFastPath},
		{"model", checkModel},
	}
}

// Doctor examines a Mind, even one that will not open. It does not create one.
func Doctor(ctx context.Context, o Options) (Examination, error) {
	p, exam := &patient{options: o}, Examination{OK: true}
	for _, c := range checkups() {
		d, err := c.run(ctx, p)
		if err != nil {
			exam.OK, d = false, Diagnosis{Verdict: VerdictFailed, Detail: err.Error(), Remedy: restoreRemedy}
			if known, ok := errors.AsType[*fault.Error](err); ok {
				d.Detail, d.Remedy = known.Cause, known.Remedy
			}
		}
		d.Check = c.name
		exam.Checks = append(exam.Checks, d)
	}
	if p.app != nil {
		_ = p.app.Close() // nothing was written, and the checks have said what is wrong
	}
	return exam, ctx.Err()
}
