package cli

import "github.com/spf13/cobra"

func (c *cli) hands() *cobra.Command { return &cobra.Command{Use: "hands"} }

func (c *cli) investigate() *cobra.Command { return &cobra.Command{Use: "investigate"} }
