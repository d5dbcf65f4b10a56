package source

import (
	"fmt"
	"io/fs"
	"syscall"
	"time"
)

// changeTime is when the file was last written, renamed or given new permissions. No program can set it back.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}

func deviceOf(info fs.FileInfo) string { return fmt.Sprint(info.Sys().(*syscall.Stat_t).Dev) }
