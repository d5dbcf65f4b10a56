package measure

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

const clockTick = 10 * time.Millisecond // of /proc, on every Linux

// Usage is what a process has used so far.
type Usage struct {
	ResidentMB float64
	CPU        time.Duration
}

// Running asks Linux's /proc about a process, which costs that process nothing.
func Running(pid int) (Usage, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return Usage{}, err
	}
	afterName := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	field := func(n int) float64 { // numbered as in proc(5)
		value, failure := strconv.ParseFloat(afterName[n-3], 64)
		err = cmp.Or(err, failure)
		return value
	}
	u := Usage{field(24) * float64(os.Getpagesize()) / 1e6, time.Duration(field(14)+field(15)) * clockTick}
	return u, err
}

// Warnings passes a log on to standard error, without its routine lines.
type Warnings struct{}

func (Warnings) Write(log []byte) (int, error) {
	for line := range strings.Lines(string(log)) {
		if !strings.Contains(line, "level=INFO") {
			fmt.Fprint(os.Stderr, line)
		}
	}
	return len(log), nil
}
