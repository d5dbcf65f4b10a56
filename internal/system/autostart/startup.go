package autostart

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// startupFolder uses the scripts that Windows runs at login, which needs no administrator.
func startupFolder(home string) manager {
	data := cmp.Or(os.Getenv("APPDATA"), filepath.Join(home, "AppData", "Roaming"))
	return manager{
		name: "the Startup folder", path: filepath.Join(data, "Microsoft", "Windows", "Start Menu", "Programs", "Startup", name+".cmd"),
		start: func(bool, bool) []command { return nil },
		entry: func(o Options) (string, error) {
			line := `start "Mindful Harness" /min`
			for _, word := range append([]string{o.Program}, o.arguments()...) {
				line += ` "` + strings.ReplaceAll(word, "%", "%%") + `"` // a Windows path has no quotes
			}
			return "@echo off\r\nsetlocal DisableDelayedExpansion\r\nchcp 65001 >nul\r\n" + line + "\r\n", nil
		},
	}
}
