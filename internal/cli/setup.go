package cli

import "github.com/spf13/cobra"

func (c *cli) setup() *cobra.Command { return &cobra.Command{Use: "setup"} }
