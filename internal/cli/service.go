package cli

import "github.com/spf13/cobra"

func (c *cli) service() *cobra.Command { return &cobra.Command{Use: "service"} }
