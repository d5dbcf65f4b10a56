package distill

import (
	"context"
	"errors"

	"github.com/mindful-harness/mindful-harness/internal/llm"
)

// Run reads an item with a model.
func Run(context.Context, llm.Model, Input) (Result, error) { return Result{}, errors.ErrUnsupported }
