// Package sharedentry reads and writes the entries that a repository keeps. Each has a TOML file of
// its own, so that branches merge. The files are untrusted.
package sharedentry

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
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
	"time"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

// Folder holds the files, at the top of the repository.
const Folder = ".assumptions"

const (
	extension = ".toml"
	mostFiles = 2000
	mostBytes = 2 * mind.MaxEntryBytes
)

// Path returns an entry's file, from the top of its repository.
func Path(name string) string { return path.Join(Folder, name+extension) }

// A Mistake is why a file cannot be used.
type Mistake struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (m Mistake) Error() string {
	return display.Line(fmt.Sprintf("%s:%d: %s", m.File, m.Line, m.Message))
}

// A Set is what a repository keeps. The keys are the files' names, and Dir is the repository.
type Set struct {
	Entries  []mind.Entry
	Mistakes []Mistake
}

// Entry returns nil for an unknown name.
func (s Set) Entry(name string) *mind.Entry {
	if i, found := slices.BinarySearchFunc(s.Entries, name, func(e mind.Entry, name string) int { return cmp.Compare(e.Key, name) }); found {
		return &s.Entries[i]
	}
	return nil
}

// Has reports whether an entry's file is there, even with a mistake in it.
func Has(root, name string) bool {
	_, err := os.Lstat(filepath.Join(root, Path(name)))
	return !errors.Is(err, fs.ErrNotExist)
}

// Read returns a repository's entries, if root is not empty.
func Read(root string, now time.Time) (s Set) {
	files, err := list(root)
	if err != nil {
		return Set{Mistakes: []Mistake{{Folder, 1, err.Error()}}}
	}
	texts := map[string][]byte{}
	for _, file := range files {
		name, ours := strings.CutSuffix(file.Name(), extension)
		if !ours {
			if !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, "~") && !strings.EqualFold(path.Ext(name), ".md") {
				s.Mistakes = append(s.Mistakes, Mistake{path.Join(Folder, name), 1, "this is not read, since its name does not end in " + extension})
			}
			continue
		}
		var e mind.Entry
		if texts[name], err = readFile(root, file); err == nil {
			e, err = parse(root, name, texts[name], now)
		}
		if err != nil {
			s.Mistakes = append(s.Mistakes, mistake(name, texts[name], err))
		} else {
			s.Entries = append(s.Entries, e)
		}
	}
	slices.SortFunc(s.Entries, func(a, b mind.Entry) int { return cmp.Compare(a.Key, b.Key) })
	for i, e := range s.Entries {
		if err := mind.CheckFoundations(e, func(name string) (*mind.Entry, error) { return s.Entry(name), nil }); err != nil {
			s.Mistakes = append(s.Mistakes, mistake(e.Key, texts[e.Key], inField{"rests_on", err}))
			s.Entries[i].RestsOn = nil // its rules still count
		}
	}
	return s
}

func list(root string) ([]fs.DirEntry, error) {
	folder := filepath.Join(root, Folder)
	info, err := os.Lstat(folder)
	if root == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && !info.IsDir() {
		return nil, errors.New("this has to be a folder, and not a link or a file")
	}
	files, err := os.ReadDir(folder)
	if len(files) > mostFiles {
		return nil, fmt.Errorf("it has over %d files", mostFiles)
	}
	return files, err
}

func readFile(root string, entry fs.DirEntry) ([]byte, error) {
	if !entry.Type().IsRegular() {
		return nil, errors.New("this has to be a file, and not a link or a folder")
	}
	file, err := os.OpenFile(filepath.Join(root, Folder, entry.Name()), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, mostBytes+1))
	if len(text) > mostBytes {
		return nil, errors.New("the file is over the limit of 128 KiB")
	}
	return text, err
}

// CheckName refuses a key that would not do as a file's name on every system.
func CheckName(name string) error {
	if name == "" || name[0] == '.' || strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.N, unicode.M) && !strings.ContainsRune("-_.", r)
	}) {
		return fault.Invalid(fmt.Sprintf("the key %q cannot name a file", name), "use letters, digits, dots and dashes")
	}
	return nil
}

// Digest is the same for two entries whose files would say the same.
func Digest(e mind.Entry) string {
	hash := sha256.New()
	for _, f := range fieldsOf(&e) {
		for _, text := range f.texts() {
			_, _ = io.WriteString(hash, f.name+"\x00"+text+"\x00") // a hash takes anything
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

// Write makes or changes the file of an entry, whose Dir is the repository. Comments and unchanged fields stay as they are.
func Write(e mind.Entry, now time.Time) error {
	files, err := list(e.Dir)
	if err != nil {
		return Mistake{Folder, 1, err.Error()}
	}
	var text []byte
	var before mind.Entry
	for _, file := range files {
		if file.Name() == e.Key+extension {
			if text, err = readFile(e.Dir, file); err == nil {
				before, err = parse(e.Dir, e.Key, text, now)
			}
		} else if strings.EqualFold(file.Name(), e.Key+extension) { // they would be one file on macOS and Windows
			err = fault.Invalid("its name differs from "+file.Name()+" only by case", "choose another key")
		}
		if err != nil {
			return mistake(e.Key, text, err)
		}
	}
	if text, err = rewrite(text, before, e); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(e.Dir, Folder), 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(e.Dir, Path(e.Key)), text, 0o666)
}
