package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
)

// A caller is whoever typed, on another machine, the command that this server runs.
type caller struct {
	remote.Command
	app     *app.App
	outcome remote.Outcome

	stdout, stderr io.Writer
}

// runForCaller dispatches by itself, since cobra's own dispatch would also answer
// --help, --version and the shell's completion, which opens files.
func runForCaller(ctx context.Context, a *app.App, command remote.Command, stdout, stderr io.Writer) (remote.Outcome, error) {
	who := &caller{Command: command, app: a.ForRemoteCommand(command.Location(a.Now())), stdout: stdout, stderr: stderr}
	c := &cli{caller: who, stdin: bytes.NewReader(command.Stdin)}
	if command.Width > 0 {
		c.style = display.Style{Width: min(max(command.Width, narrowest-1), widestText), Height: command.Height, Colour: command.Colour}
	}
	c.mute(len(who.Answers) > 0)
	cmd, err := c.admit(command.Args)
	if err != nil {
		return remote.Outcome{}, err
	}
	cmd.SetContext(ctx)
	err = cmd.RunE(cmd, cmd.Flags().Args())
	if c.mute(false); who.outcome.Question == "" {
		who.outcome = remote.Outcome{Status: c.exit(err), Result: who.outcome.Result}
	}
	return who.outcome, nil
}

// admit returns the command, with its flags set, if the table lets this caller run it.
func (c *cli) admit(args []string) (*cobra.Command, error) {
	root := c.root()
	root.SetOut(io.Discard)
	root.SetErr(io.Discard)
	cmd, rest, err := root.Find(args)
	if err != nil || cmd == root {
		return nil, fault.Invalid("the server has no such command", "check that it is as new as your program")
	}
	place := placeOf(cmd)
	if err := place.check(cmd); err != nil {
		return nil, err
	}
	if err := c.caller.app.Caller().Needs(place.needs); err != nil {
		return nil, err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return nil, misuse(cmd, err)
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) { err = cmp.Or(err, place.checkFlag(flag.Name)) })
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
		return nil, misuse(cmd, err)
	}
	if cmd.RunE == nil {
		return nil, misuse(cmd, errors.New(cmd.Name()+" needs a subcommand"))
	}
	suggests, _ := cmd.Flags().GetBool("suggest") // false where there is no such flag
	c.caller.Asks = c.caller.Asks && !suggests    // each question would call the model again
	return cmd, nil
}

// hand gives the client's half of a command what it needs.
func (who *caller) hand(result any, err error) error {
	if err == nil {
		who.outcome.Result, err = json.Marshal(result)
	}
	return err
}

// stored stands in for reading paths, which are the caller's and never the server's.
func (who *caller) stored() (app.Ingested, error) {
	var receipt app.Receipt
	if json.Unmarshal(who.Stored, &receipt) != nil {
		return app.Ingested{}, fault.Invalid("a server reads no paths", "run `ingest` where the files are, with the server as --state")
	}
	return receipt.Stored(), nil
}
