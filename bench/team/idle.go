package main

import (
	"context"
	"fmt"
	"os/exec"
	"time"
)

// idle measures a server that only finds, again and again, that no Mind needs anything.
func (b *bench) idle(ctx context.Context) error {
	return b.inDatabase(ctx, "", func(d *database) error {
		fmt.Printf("Empty Minds: %d\n", b.idleMinds)
		for n := 1; n <= b.idleMinds; n++ {
			if _, err := d.app.Beside(ctx, mindName(n)); err != nil {
				return err
			}
		}
		began := time.Now()
		return b.serving(ctx, d, func(server *exec.Cmd, _ string) error {
			fmt.Printf("  starting, and the first tasks of all: %.0f s\n", time.Since(began).Seconds())
			return b.atRest(ctx, d, server)
		})
	})
}

func (b *bench) atRest(ctx context.Context, d *database, server *exec.Cmd) error {
	if err := pause(ctx, warmUp); err != nil {
		return err
	}
	e, err := d.effortDuring(ctx, []*exec.Cmd{server}, func() error { return pause(ctx, b.window) })
	if err == nil {
		fmt.Printf("  at rest: the server uses %.1f%% of a core, and PostgreSQL %.1f%%\n", 100*e.ours.Seconds()/e.wall.Seconds(), 100*e.postgres.Seconds()/e.wall.Seconds())
	}
	return err
}
