// Package skills holds the Claude Code skills that the plugin ships and `mindful-harness setup` installs.
package skills

import "embed"

// Files has one folder for each skill.
//
//go:embed */SKILL.md
var Files embed.FS
