// Command mindful-harness holds beliefs and decisions, and says when evidence undercuts one.
package main

import (
	"os"

	"github.com/mindful-harness/mindful-harness/internal/surface/cli"
)

func main() { os.Exit(cli.Run()) }
