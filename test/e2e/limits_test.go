//go:build slow && linux

package e2e

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

const mib = 1 << 20

// With fullLimits set, every large input is prose and the slowest cases run too, as for docs/reference/limits.md.
const fullLimits = "MINDFUL_HARNESS_TEST_FULL_LIMITS"

func inFull() bool { return os.Getenv(fullLimits) != "" }

// A capped user runs the program as it is released, with a limit on its memory.
type capped struct {
	user
	binary string
	most   int // MiB, resident
}

func TestLimits(t *testing.T) {
	t.Parallel()
	binary, err := measure.Build(t.Context(), t.TempDir())
	must(t, err)
	for _, l := range slices.Concat(fileLimits(), pdfLimits(), commandLimits(), serverLimits()) {
		if !l.slow || inFull() {
			t.Run(l.name, func(t *testing.T) { l.try(capped{newUser(t), binary, l.most}) })
		}
	}
}

type limit struct {
	name string
	most int
	slow bool
	try  func(capped)
}

// underCap puts a command under RLIMIT_DATA. That also counts what Go has
// given back to the system, so it is looser than the check of the peak.
func (c capped) underCap(p *process) {
	p.Args = append([]string{"/bin/sh", "-c", fmt.Sprintf(`ulimit -d %d && exec "$0" "$@"`, (c.most*3/2+256)<<10), c.binary}, p.Args[1:]...)
	p.Path = p.Args[0]
}

// metered runs a command to its end, and checks its status and its peak memory.
func (c capped) metered(status int, stdin io.Reader, args ...string) *process {
	c.t.Helper()
	report := filepath.Join(c.dir, "peak")
	p := c.with(asMeter + "=" + report).command(args...)
	self := p.Path
	c.underCap(p)
	p.Path, p.Args, p.Stdin = self, append([]string{self}, p.Args...), stdin
	must(c.t, p.Start())
	p.Args = append([]string{self}, fmt.Sprintf("%.40s", args)) // for messages
	p.exits(status)
	c.peaked(fmt.Sprintf("%s, status %d, %.1f s of CPU", args[0], status, (p.ProcessState.UserTime()+p.ProcessState.SystemTime()).Seconds()), string(c.read(report)))
	return p
}

func (c capped) peaked(what, kilobytes string) {
	c.t.Helper()
	var peak int
	_, err := fmt.Sscan(kilobytes, &peak)
	must(c.t, err)
	if c.t.Logf("%s: %s: %d MiB", c.t.Name(), what, peak>>10); peak>>10 > c.most {
		c.t.Errorf("that is over %d MiB", c.most)
	}
}

// repeated gives size bytes of a pattern, without holding them.
func repeated(pattern string, size int) io.Reader {
	block := strings.Repeat(pattern, 64<<10/len(pattern)+1)
	blocks := make([]io.Reader, size/len(block)+1)
	for i := range blocks {
		blocks[i] = strings.NewReader(block)
	}
	return io.LimitReader(io.MultiReader(blocks...), int64(size))
}

// framed gives exactly size bytes: whole patterns between a head and a tail, and spaces for the rest.
func framed(head, pattern, tail string, size int) io.Reader {
	room := size - len(head) - len(tail)
	spare := room % len(pattern)
	return io.MultiReader(strings.NewReader(head), repeated(pattern, room-spare), repeated(" ", spare), strings.NewReader(tail))
}

// save writes a file, gzipped if its name says so.
func (u user) save(name string, content io.Reader) string {
	path := filepath.Join(u.dir, name)
	file, err := os.Create(path)
	must(u.t, err)
	defer file.Close()
	out := bufio.NewWriter(file)
	if strings.HasSuffix(name, ".gz") {
		packed, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // the level is valid
		_, err = io.Copy(packed, content)
		must(u.t, packed.Close())
	} else {
		_, err = io.Copy(out, content)
	}
	must(u.t, err)
	must(u.t, out.Flush())
	return path
}
