package cli

import "github.com/spf13/cobra"

func (c *cli) show() *cobra.Command { return &cobra.Command{Use: "show"} }
