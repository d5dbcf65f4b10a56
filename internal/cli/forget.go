package cli

import "github.com/spf13/cobra"

func (c *cli) forget() *cobra.Command { return &cobra.Command{Use: "forget"} }
