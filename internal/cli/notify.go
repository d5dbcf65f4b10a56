package cli

import "github.com/spf13/cobra"

func (c *cli) notify() *cobra.Command { return &cobra.Command{Use: "notify"} }
