package claudetest

import (
	"os"
	"strings"
)

// Adopt makes c.Env the test's own environment, for code that starts Claude Code
// itself. Nothing is left that could name a real login or another address.
func (c *Client) Adopt() {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); name != "" && !strings.EqualFold(name, "SystemRoot") {
			c.t.Setenv(name, "") // so that it is put back
			_ = os.Unsetenv(name)
		}
	}
	for _, setting := range c.Env {
		name, value, _ := strings.Cut(setting, "=")
		c.t.Setenv(name, value)
	}
}
