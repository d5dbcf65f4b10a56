//go:build !unix && !windows

package llm

import (
	"errors"
	"os/exec"
)

func startGroup(*exec.Cmd) (end func(), err error) { return nil, errors.ErrUnsupported }
