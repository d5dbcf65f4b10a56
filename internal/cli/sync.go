package cli

import "github.com/spf13/cobra"

func (c *cli) sync() *cobra.Command { return &cobra.Command{Use: "sync"} }
