package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
)

// errMisused is errReported for a command that a server found wrongly used.
var errMisused = errors.New("misused")

// A relay is one command on its way to a server.
type relay struct {
	*cli
	client  *remote.Client
	flags   *pflag.FlagSet
	words   []string // the command and the flags that the server takes
	command remote.Command
	zone    *time.Location
}

// divert sends a command to the server that holds the Mind, if one does, in place of running it.
func (c *cli) divert(cmd *cobra.Command, line []string) {
	if app.ServerIn(c.state) == "" || (placeOf(cmd).local && nameOf(cmd) != "import") {
		return
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, err := c.relay(cmd, line)
		if err != nil {
			return err
		}
		halves := map[string]func(context.Context, []string) error{
			"ingest": r.ingest, "export": r.export, "import": r.importFile, "show": r.show,
			"source add": r.addSource, "doctor": r.doctor,
		}
		if half, ok := halves[nameOf(cmd)]; ok {
			return half(cmd.Context(), args)
		}
		return r.run(cmd.Context(), args)
	}
}

// connect returns the client of the server that --state names.
func (c *cli) connect() (*remote.Client, error) {
	name, err := app.GivenMind(c.mind) // if none is, the token says which
	if err != nil {
		return nil, err
	}
	return remote.New(app.ServerIn(c.state), os.Getenv(gate.TokenVariable), name)
}

func (c *cli) relay(cmd *cobra.Command, line []string) (r *relay, err error) {
	place := placeOf(cmd)
	if err := place.check(cmd); err != nil && !place.local {
		return nil, err
	}
	r = &relay{cli: c, flags: cmd.Flags(), words: strings.Fields(nameOf(cmd))}
	var refused error
	_, rest, _ := cmd.Root().Find(line) // it has been found and parsed once already
	_ = cmd.Flags().ParseAll(rest, func(flag *pflag.Flag, value string) error {
		if !place.keeps(flag.Name) {
			r.words, refused = append(r.words, "--"+flag.Name+"="+value), cmp.Or(refused, place.checkFlag(flag.Name))
		}
		return nil
	})
	if refused != nil {
		return nil, refused
	}
	if r.client, err = c.connect(); err != nil {
		return nil, err
	}
	now, err := app.Clock()
	if err != nil {
		return nil, err
	}
	r.command = remote.Command{Width: c.style.Width, Height: c.style.Height, Colour: c.style.Colour, Server: r.client.String(), Asks: c.interactive()}
	r.command.Where, r.zone = remote.ZoneOf(now()), now().Location()
	return r, nil
}

// run is for a command whose output is for the person.
func (r *relay) run(ctx context.Context, args []string) error {
	stdout := &remote.Terminal{To: r.stdout, Colour: r.style.Colour}
	return cmp.Or(r.send(ctx, args, stdout, nil), stdout.Flush())
}

// send runs the command on the server, and puts its questions to the person. result may be nil.
func (r *relay) send(ctx context.Context, args []string, stdout io.Writer, result any) error {
	command := r.command
	command.Args = slices.Concat(r.words, []string{"--"}, args)
	for {
		stderr := &remote.Terminal{To: r.stderr}
		outcome, err := r.client.Run(ctx, command, stdout, stderr)
		if err = cmp.Or(err, stderr.Flush()); err != nil {
			return err
		}
		if outcome.Question == "" || !command.Asks {
			return r.conclude(outcome, result)
		}
		answer, err := r.put(outcome)
		if err != nil {
			return err
		}
		command.Resume, command.Answers = outcome.Resume, slices.Concat(outcome.Answers, []string{answer})
	}
}

// put asks the person the server's question.
func (r *relay) put(asked remote.Outcome) (string, error) {
	if asked.Choices == nil {
		return r.ask(display.Line(asked.Question))
	}
	for i, choice := range asked.Choices {
		asked.Choices[i] = display.Line(choice)
	}
	return r.choose(asked.Choices...)
}

func (r *relay) conclude(outcome remote.Outcome, result any) error {
	switch {
	case outcome.Failure != "":
		return errors.New(outcome.Failure)
	case outcome.Status == exitUsage:
		return errMisused
	case outcome.Status != exitOK:
		return errReported
	case result != nil && json.Unmarshal(outcome.Result, result) != nil:
		return r.client.Foreign("an answer without its result")
	}
	return nil
}

func (r *relay) text(flag string) string {
	value, _ := r.flags.GetString(flag) // the command has it
	return value
}

func (r *relay) on(flag string) bool {
	value, _ := r.flags.GetBool(flag) // the command has it
	return value
}
