package cli

import "github.com/spf13/cobra"

func (c *cli) challenge() *cobra.Command { return &cobra.Command{Use: "challenge"} }
