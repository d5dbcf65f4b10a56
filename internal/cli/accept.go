package cli

import "github.com/spf13/cobra"

func (c *cli) accept() *cobra.Command { return &cobra.Command{Use: "accept"} }
