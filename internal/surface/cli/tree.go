package cli

import "github.com/spf13/cobra"

// Tree returns every command with its flags, to be looked at and not run.
func Tree() *cobra.Command {
	root := new(cli).root()
	addBuiltins(root)
	return root
}
