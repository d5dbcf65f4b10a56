package source

import (
	"context"
	"syscall"
	"testing"
	"time"
)

// watch starts watching, and returns a wait for the next change.
func (d *diskTrial) watch() (wait func()) {
	ctx, stop := context.WithCancel(d.Context())
	changes, ended := make(chan struct{}, 100), make(chan error, 1)
	go func() { ended <- d.reader.(Watcher).Watch(ctx, func() { changes <- struct{}{} }) }()
	d.Cleanup(func() { stop(); d.must(<-ended) })
	wait = func() {
		d.Helper()
		select {
		case <-changes:
		case <-time.After(30 * time.Second):
			d.Fatal("no change was told")
		}
	}
	wait()
	return wait
}

func TestAWatchFollowsNewAndReplacedFolders(t *testing.T) {
	t.Parallel()
	d := newDiskTrial(t)
	d.write("notes/a.md", "Words.")
	d.write("next/sub/a.md", "Words.")
	d.open(Spec{Kind: Folder, Location: "notes"})
	wait := d.watch()
	for _, change := range []func(){
		func() { d.write("notes/new/deep/b.md", "Words.") },
		func() { d.write("notes/new/deep/b.md", "More.") },
		func() { d.move("notes", "old") },
		func() { d.move("next", "notes") },
		func() { d.write("notes/sub/a.md", "More.") },
	} {
		change()
		wait()
	}
}

func TestAWatchOutlivesAReplacedMbox(t *testing.T) {
	t.Parallel()
	d := newDiskTrial(t)
	d.write("in", mboxOf("a"))
	d.open(Spec{Kind: Mbox, Location: "in"})
	wait := d.watch()
	d.write("compacted", mboxOf("b"))
	d.move("compacted", "in")
	wait()
	d.write("in", mboxOf("b", "c"))
	wait()
}

func TestTheWatchLimitIsExplained(t *testing.T) {
	newDiskTrial(t).fails(diskWatch{root: "notes"}.explain(syscall.ENOSPC), "limit on watched files was reached at notes; the periodic rescan still runs")
}
