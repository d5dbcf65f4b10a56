package cli

import "github.com/spf13/cobra"

func (c *cli) export() *cobra.Command { return &cobra.Command{Use: "export"} }
