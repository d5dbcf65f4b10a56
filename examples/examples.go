// Package examples holds the invented stories that `mindful-harness demo` replays.
package examples

import "embed"

// Files has one folder for each story.
//
//go:embed */*
var Files embed.FS
