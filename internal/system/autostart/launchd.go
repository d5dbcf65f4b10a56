package autostart

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
)

const agentTemplate = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key><array>%s</array>
  <key>EnvironmentVariables</key><dict><key>PATH</key><string>%s</string></dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>StandardErrorPath</key><string>%s</string>
</dict>
</plist>
`

func launchd(home string) manager {
	const label = name + ".serve"
	path, log := filepath.Join(home, "Library", "LaunchAgents", label+".plist"), filepath.Join(home, "Library", "Logs", name+".log")
	domain := fmt.Sprint("gui/", os.Getuid())
	ctl := func(verb string) command { return command{"launchctl", verb, domain + "/" + label} }
	load := command{"launchctl", "bootstrap", domain, path}
	return manager{
		name: "launchd", path: path, log: log, probe: command{"launchctl", "print", domain}, loaded: ctl("print"),
		entry: func(o Options) (string, error) {
			words := ""
			for _, word := range append([]string{o.Program}, o.arguments()...) {
				words += "<string>" + html.EscapeString(word) + "</string>"
			}
			return fmt.Sprintf(agentTemplate, label, words, html.EscapeString(searchPath()), html.EscapeString(log)), nil
		},
		start: func(changed, loaded bool) []command {
			switch {
			case !loaded:
				return []command{ctl("enable"), load}
			case changed:
				return []command{load}
			}
			return []command{ctl("kickstart")}
		},
		stop: []command{ctl("bootout")},
		running: func(ctx context.Context) bool {
			said, err := ctl("print").run(ctx)
			return err == nil && strings.Contains(said, "state = running")
		},
	}
}
