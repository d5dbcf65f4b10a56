package cli

import "github.com/spf13/cobra"

// complete teaches the shell the arguments of each command.
func (c *cli) complete(*cobra.Command) {}
