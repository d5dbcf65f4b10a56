package cli

import "github.com/spf13/cobra"

func (c *cli) source() *cobra.Command { return &cobra.Command{Use: "source"} }
