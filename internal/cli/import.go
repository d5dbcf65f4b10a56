package cli

import "github.com/spf13/cobra"

func (c *cli) importFile() *cobra.Command { return &cobra.Command{Use: "import"} }
