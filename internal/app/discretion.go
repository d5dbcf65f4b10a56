package app

import (
	"errors"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// A holder is told how model work failed, but not the details, which name the
// operator's hosts and files. What is stored keeps them for the operator.

// causeTold returns the text of a failure as this caller may see it.
func (a *App) causeTold(cause string) string {
	if a.caller.IsOperator() {
		return cause
	}
	told, changed := llm.Gist(cause)
	if !changed {
		told, changed = a.store.Unplaced(cause)
	}
	if changed {
		told += "; " + fault.TellOperator
	}
	return told
}

// failureTold is causeTold for an error, which keeps its kind.
func (a *App) failureTold(err error) error {
	failed, ok := errors.AsType[*llm.Error](err)
	if !ok || a.caller.IsOperator() {
		return err
	}
	told := llm.Fail(failed.Kind, "")
	told.Remedy = fault.TellOperator
	return told
}
