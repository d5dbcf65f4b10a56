package cli

import "github.com/spf13/cobra"

func (c *cli) categories() *cobra.Command { return &cobra.Command{Use: "categories"} }
