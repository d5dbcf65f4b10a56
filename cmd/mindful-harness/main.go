// Command mindful-harness holds beliefs and decisions, and says when evidence undercuts one.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/mindful-harness/mindful-harness/internal/cli"
)

func main() {
	if cli.Hook(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr) {
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop. A second one ends the process as usual.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
