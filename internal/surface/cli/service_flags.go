package cli

import (
	"io"
	"net"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/surface/daemon"
)

// forServe marks a flag that `service install` passes on.
const forServe = "for serve"

// takeServeFlags gives cmd each flag of `serve` that makes sense with nobody there.
func (c *cli) takeServeFlags(cmd *cobra.Command) {
	c.serve().Flags().VisitAll(func(f *pflag.Flag) {
		if f.Name != "open" {
			f.Annotations = map[string][]string{forServe: {}}
			cmd.Flags().AddFlag(f)
		}
	})
}

// serveFlagsOf returns the flags that were given, as a service must give them from another folder.
func (c *cli) serveFlagsOf(cmd *cobra.Command) (words []string, err error) {
	name, err := app.MindToCarry(c.mind)
	if name != "" {
		words = append(words, "--mind="+name)
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if f.Annotations[forServe] == nil {
			return
		}
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if err == nil {
				value, err = lastingValue(f.Name, value)
				words = append(words, "--"+f.Name+"="+value)
			}
		}
	})
	return words, err
}

// lastingValue refuses now what would stop the service where nobody sees it.
func lastingValue(flag, value string) (_ string, err error) {
	switch flag {
	case "tls-cert", "tls-key":
		return filepath.Abs(value)
	case "log-format":
		_, err = daemon.NewLog(io.Discard, value)
	case "listen":
		if _, _, err := net.SplitHostPort(value); err != nil {
			return "", fault.Invalid(value+" is not an address to listen on", "give it as HOST:PORT, such as 127.0.0.1:7463")
		}
	}
	return value, err
}
