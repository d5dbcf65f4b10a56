//go:build !(linux || windows || (darwin && cgo))

package strap

import "github.com/mindful-harness/mindful-harness/internal/core/fault"

// Open fails, as this build has no Bluetooth.
func Open(string) (Radio, error) {
	return nil, fault.Failed("this build has no Bluetooth of its own (on macOS that needs cgo)",
		"run `mindful-harness serve`, and connect the strap in the web app with Chrome or Edge")
}
