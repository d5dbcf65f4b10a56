package cli

import "github.com/spf13/cobra"

func (c *cli) backup() *cobra.Command { return &cobra.Command{Use: "backup"} }
