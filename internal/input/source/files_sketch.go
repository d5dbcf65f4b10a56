package source

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// A fingerprint stands for one version of one file.
type fingerprint [16]byte

func fingerprintOf(fields ...any) fingerprint {
	sum := sha256.Sum256(fmt.Appendln(nil, fields...))
	return fingerprint(sum[:16])
}

// A fileSketch sums a set of fingerprints in a fixed space: each is added to
// four cells. A file that is in one set and not in another makes all its four
// differ, so one cell that is the same clears a file. The only likely mistake is
// to read a file again.
type fileSketch []byte

const sketchBytes = 4 * 4096

func (s fileSketch) cell(f fingerprint, i int) []byte {
	return s[int(binary.BigEndian.Uint16(f[2*i:]))*4%sketchBytes:][:4]
}

func (s fileSketch) add(f fingerprint) {
	for i := range 4 {
		cell := s.cell(f, i)
		binary.BigEndian.PutUint32(cell, binary.BigEndian.Uint32(cell)+(binary.BigEndian.Uint32(f[8:])|1))
	}
}

func (s fileSketch) agreesOn(f fingerprint, other fileSketch) bool {
	for i := range 4 {
		if [4]byte(s.cell(f, i)) == [4]byte(other.cell(f, i)) {
			return true
		}
	}
	return false
}

// A seenFile is a file as one scan found it.
type seenFile struct {
	path    string
	version fingerprint
	changed int64 // in nanoseconds
	message bool
	regular bool
}

func see(root string, l format.Listed) seenFile {
	f, below := seenFile{path: l.Path, message: l.Message}, strings.TrimPrefix(l.Path, root)
	switch {
	case l.Info == nil || !l.Info.Mode().IsRegular():
		f.version = fingerprintOf(below)
	case l.Message:
		// Neither the flags nor the folder count, as a message is renamed when those change. But one that is rescued from junk must be read.
		name := filepath.Base(l.Path)
		if i := strings.IndexAny(name, ":;!"); i > 0 {
			name = name[:i]
		}
		if format.FiledAsJunk(l.Path) {
			name += " junk"
		}
		f.changed, f.version = l.Info.ModTime().UnixNano(), fingerprintOf(name, l.Info.Size(), uint32(l.Info.Mode()))
	default:
		f.changed, f.version, f.regular = changeTime(l.Info).UnixNano(), versionOf(below, l.Info), true
	}
	return f
}

func versionOf(name string, info fs.FileInfo) fingerprint {
	return fingerprintOf(name, info.Size(), info.ModTime().UnixNano(), changeTime(info).UnixNano())
}

// justWritten reports whether a file could be written again and keep its times.
// The coarsest tick is FAT's two seconds, and a file server's clock may be ahead.
func justWritten(changed time.Time) bool {
	age := time.Since(changed)
	return age < 2*time.Second && age > -time.Minute
}

// contentSum is the same for every file that cannot be read.
func contentSum(path string) string {
	hash := sha256.New()
	if f, err := os.Open(path); err == nil {
		_, _ = io.Copy(hash, io.LimitReader(f, 64<<20))
		_ = f.Close()
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}
