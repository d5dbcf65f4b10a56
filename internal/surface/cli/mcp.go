package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
	"github.com/mindful-harness/mindful-harness/internal/surface/mcpserver"
)

func (c *cli) mcp() *cobra.Command {
	var tools, folder string
	cmd := &cobra.Command{
		Use: "mcp", Short: "Serve the Mind and the working modes to an agent", Args: takes(0, 0),
		Long: "Speaks the Model Context Protocol on standard input and output, until the input closes.\n" +
			"An agent's client starts this; `setup` tells the client how.",
		Example: examples("mcp", "mcp --tools mind"),
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.serveAgent(cmd.Context(), tools, folder) },
	}
	cmd.Flags().StringVar(&tools, "tools", "", "offer only one `half`: mind or vibe")
	cmd.Flags().StringVar(&folder, "folder", "", "the project's `folder` (default $CLAUDE_PROJECT_DIR, or the working folder)")
	return cmd
}

func (c *cli) serveAgent(ctx context.Context, tools, folder string) error {
	if strings.HasPrefix(folder, "${") { // an editor with no folder open leaves its variable as it is
		folder = ""
	} else if rest, inHome := strings.CutPrefix(folder, "~"); inHome { // as Cursor writes it
		home, _ := os.UserHomeDir()
		folder = home + rest
	}
	folder, _ = filepath.Abs(cmp.Or(folder, os.Getenv("CLAUDE_PROJECT_DIR"))) // the working folder if unset, and empty if that is gone
	agents := &agentsMind{cli: c}
	options := mcpserver.Options{Mind: agents.open, Folder: folder, Version: version(), Log: c.stderr, Vibe: vibe.Options{Project: folder, Now: c.now}}
	switch strings.ToLower(tools) {
	case "":
	case "mind":
		options.NoVibe = true
	case "vibe":
		options.Mind = nil
	default:
		return fault.Invalid(fmt.Sprintf("there are no tools called %q", tools), "use mind or vibe, or leave --tools out for both")
	}
	if options.Mind != nil && app.ServerIn(c.state) != "" {
		var err error
		if options.Remote, err = c.connect(); err != nil {
			return err
		}
	}
	if options.Vibe.Now == nil {
		var err error
		if options.Vibe.Now, err = app.Clock(); err != nil {
			return err
		}
	}
	if c.interactive() {
		c.tell("Waiting for an MCP client on standard input; Ctrl-C ends it. `mindful-harness setup` has a client start this by itself.")
	}
	err := mcpserver.Serve(ctx, mcpserver.New(options), c.stdin, c.stdout)
	if ctx.Err() != nil {
		err = nil // a signal is how many clients say goodbye
	}
	return errors.Join(err, agents.close())
}

// agentsMind opens the Mind when a tool first needs it, and tries again after a failure.
type agentsMind struct {
	cli *cli
	mu  sync.Mutex
	app *app.App
}

func (m *agentsMind) open(ctx context.Context) (_ *app.App, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.app == nil {
		if m.app, err = app.Open(ctx, app.Options{State: m.cli.state, Mind: m.cli.mind, Actor: mind.Agent, Now: m.cli.now}); err == nil {
			m.cli.announce(m.app.Adopted())
		}
	}
	return m.app, err
}

func (m *agentsMind) close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.app == nil {
		return nil
	}
	return m.app.Close()
}
