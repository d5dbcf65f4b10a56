package cli

import "github.com/spf13/cobra"

func (c *cli) serve() *cobra.Command { return &cobra.Command{Use: "serve"} }
