package cli

import "github.com/spf13/cobra"

func (c *cli) pulse() *cobra.Command { return &cobra.Command{Use: "pulse"} }
