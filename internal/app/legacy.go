package app

import (
	"context"
	"io"
)

// ImportLegacy adds all of a Python mind.json, and counts what it added by kind.
func (a *App) ImportLegacy(ctx context.Context, r io.Reader) (map[string]int, error) { return nil, nil }

// ExportLegacy writes the Mind as a Python mind.json.
func (a *App) ExportLegacy(ctx context.Context, w io.Writer) error { return nil }
