package cli

import "github.com/spf13/cobra"

func (c *cli) adage() *cobra.Command { return &cobra.Command{Use: "adage"} }
