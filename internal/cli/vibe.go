package cli

import "github.com/spf13/cobra"

func (c *cli) vibe() *cobra.Command { return &cobra.Command{Use: "vibe"} }
