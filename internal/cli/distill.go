package cli

import "github.com/spf13/cobra"

func (c *cli) distill() *cobra.Command { return &cobra.Command{Use: "distill"} }
