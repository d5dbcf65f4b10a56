package autostart

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const unitTemplate = `# Written by "mindful-harness service install", which will overwrite changes.
[Unit]
Description=Mindful Harness

[Service]
ExecStart=%s
Environment=%s
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
`

func systemd(home string) manager {
	const unit = name + ".service"
	config := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(home, ".config")
	}
	ctl := func(args ...string) command { return append(command{"systemctl", "--user"}, args...) }
	return manager{
		name: "systemd", path: filepath.Join(config, "systemd", "user", unit), log: "journalctl --user -u " + name,
		entry: systemdUnit, probe: ctl("show", "--property=Version"),
		start: func(changed, _ bool) []command {
			verb := "start"
			if changed {
				verb = "restart"
			}
			return []command{ctl("daemon-reload"), ctl("enable", unit), ctl(verb, unit)}
		},
		stop: []command{ctl("disable", "--now", unit)}, forget: []command{ctl("daemon-reload")},
		running: func(ctx context.Context) bool { return ctl("is-active", unit).succeeds(ctx) },
	}
}

func systemdUnit(o Options) (string, error) {
	if strings.ContainsAny(o.Program, `"'\`) {
		return "", fault.Invalid("systemd will not run "+o.Program+", as its path has a quote or a backslash", "move the program to a plainer path")
	}
	quote := func(s string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(s) + `"`
	}
	line := quote(o.Program)
	for _, argument := range o.arguments() {
		line += " " + quote(strings.ReplaceAll(argument, "$", "$$")) // variables are expanded only in arguments
	}
	return fmt.Sprintf(unitTemplate, line, quote("PATH="+searchPath())), nil
}
