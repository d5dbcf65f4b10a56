package cli

import "github.com/spf13/cobra"

func (c *cli) usage() *cobra.Command { return &cobra.Command{Use: "usage"} }

func (c *cli) jobs() *cobra.Command { return &cobra.Command{Use: "jobs"} }
