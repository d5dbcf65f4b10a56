package filewatch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mindful-harness/mindful-harness/internal/input/repository"
	"github.com/mindful-harness/mindful-harness/internal/input/sharedentry"
)

const (
	maxFileBytes = 64 << 20
	wildcards    = `*?[{\`
)

// A listing is a folder, with the way in which its files are found.
type listing struct {
	folder string
	// byName is for a file that its owner has named, which is read even if it is ignored, binary or a link.
	byName bool
}

// An area is the files that a glob stands for.
type area struct {
	listing
	base       string // the folder as the rule writes it, if that is not the rule's own
	glob       string // within the folder
	plain      bool   // the glob is one file's name
	head, tail string // what every match starts and ends with
}

func areaOf(p Probe) area {
	a := area{listing: listing{folder: p.Dir}, glob: filepath.ToSlash(filepath.Clean(p.Rule.Path()))}
	if !p.Confined && !filepath.IsLocal(a.glob) {
		a.base, a.glob = doublestar.SplitPattern(a.glob)
		a.folder = resolve(p.Dir, a.base)
	}
	a.head = a.glob
	switch info, err := os.Stat(filepath.Join(a.folder, a.glob)); {
	case err == nil && info.IsDir():
		a.head = strings.TrimPrefix(a.glob+"/", "./")
		a.glob = strings.NewReplacer("[", `\[`, "{", `\{`).Replace(a.head) + "**"
	case err == nil || !strings.ContainsAny(a.glob, wildcards): // a name may have brackets in it
		a.plain, a.byName = true, !p.Confined
	default:
		a.head = strings.TrimSuffix(a.glob[:strings.IndexAny(a.glob, wildcards)], "/")
		a.tail = strings.TrimPrefix(a.glob[strings.LastIndexAny(a.glob, wildcards+"]}")+1:], "/")
	}
	return a
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func (a area) has(name string) bool {
	if a.plain {
		return name == a.glob
	}
	return strings.HasSuffix(name, a.tail) && strings.HasPrefix(name, a.head) && doublestar.MatchUnvalidated(a.glob, name) &&
		!strings.HasPrefix(name, sharedentry.Folder+"/") // or a rule would find its own text
}

// shown returns a file's name as the rule would write it, and named is the reverse.
func (a area) shown(name string) string { return path.Join(a.base, name) }

func (a area) named(shown string) string {
	name, _ := filepath.Rel(cmp.Or(a.base, "."), shown) // both are whole paths, or neither is
	return filepath.ToSlash(name)
}

// list returns the files of some areas that share a listing.
func (r *reading) list(areas ...area) (names []string, err error) {
	if l := areas[0].listing; !l.byName && repository.Holds(l.folder) {
		all, err := r.listings.get(l.folder, func() ([]string, error) { return repository.Files(r.ctx, l.folder) })
		for _, name := range all {
			if slices.ContainsFunc(areas, func(a area) bool { return a.has(name) }) {
				names = append(names, name)
			}
		}
		return names, err
	}
	for _, a := range areas {
		found := []string{a.glob}
		if !a.plain {
			found, _ = doublestar.Glob(os.DirFS(a.folder), a.glob, doublestar.WithFilesOnly(), doublestar.WithNoFollow()) // the glob was checked
		}
		for _, name := range found {
			if a.byName || a.has(name) && !strings.Contains("/"+name, "/.git/") && filepath.IsLocal(name) && !a.throughLink(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// throughLink is for a folder that git cannot list. Git lists nothing beyond a link.
func (l listing) throughLink(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(l.folder, dir)); err != nil || !info.IsDir() {
			return true
		}
	}
	return false
}

// stat fails with fs.ErrNotExist for what a glob passes over, such as a link.
func (l listing) stat(name string) (fs.FileInfo, error) {
	if l.byName {
		return os.Stat(filepath.Join(l.folder, name))
	}
	info, err := os.Lstat(l.folder + "/" + name)
	if err == nil && !info.Mode().IsRegular() || errors.Is(err, syscall.ENOTDIR) {
		return nil, fs.ErrNotExist
	}
	return info, err
}

// read returns a file's text, using buffer if it is large enough. A file that is gone has none, and nor has a binary one.
func (l listing) read(name string, buffer []byte) ([]byte, error) {
	info, err := l.stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file *os.File
	if err == nil && info.Mode().IsRegular() {
		file, err = os.OpenFile(l.folder+"/"+name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // the flag spares Go four system calls
	}
	if err != nil || file == nil {
		return nil, fmt.Errorf("%s is not a readable file", name)
	}
	defer file.Close()
	size := int(min(info.Size(), maxFileBytes))
	if info.Size() > maxFileBytes {
		size = sniffed
	}
	buffer = slices.Grow(buffer[:0], size)[:size]
	n, err := io.ReadFull(file, buffer)
	switch {
	case !l.byName && isBinary(buffer[:n]):
		return nil, nil
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s is not a readable file of 64 MiB or less", name)
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF): // it may have just been cut short
		return nil, fmt.Errorf("%s cannot be read", name)
	}
	return buffer[:n], nil
}

// sniffed is as much of a file as git looks at to call it binary.
const sniffed = 8000

func isBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), sniffed)], 0) >= 0
}
