package setup

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const byteOrderMark = "\ufeff"

// A file is a client's file as it was found.
type file struct {
	path    string
	target  string // where path leads, through any links
	content []byte // nil if there is no file
	mode    fs.FileMode
}

// An edit gives a file new content, or deletes it if that is nil.
type edit struct {
	file
	after   []byte
	details []string
}

func (e edit) action() string {
	switch {
	case e.after == nil:
		return "delete"
	case e.content == nil:
		return "create"
	}
	return "update"
}

func load(path string) (file, error) {
	f := file{path: path, target: follow(path), mode: private.FileMode}
	info, err := private.Inspect(f.target)
	if info == nil {
		return f, err
	}
	f.mode = info.Mode().Perm()
	f.content, err = os.ReadFile(f.target)
	return f, private.Explain(err)
}

// follow resolves links, even one to a file that is not there yet.
func follow(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

// text splits off the mark that some Windows editors put first.
func (f file) text() (mark, body []byte) {
	body = bytes.TrimPrefix(f.content, []byte(byteOrderMark))
	return slices.Clone(f.content[:len(f.content)-len(body)]), body
}

func (f file) newline() string {
	if bytes.Contains(f.content, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// refuse explains why a file, and so every other, is left as it is.
func (f file) refuse(why, remedy string) error {
	return fault.Failed(f.path+" "+why+", so nothing was changed", remedy)
}

func (f file) unparsed(cause error) error {
	return f.refuse("cannot be parsed ("+cause.Error()+")", "mend the file, and run setup again")
}

func (p *plan) change(f file, after []byte, details ...string) error {
	if f.mode&0o200 == 0 {
		return f.refuse("is read-only", "make it writable, and run setup again")
	}
	p.edits = append(p.edits, edit{file: f, after: after, details: details})
	return nil
}

// apply makes the edits. If one fails, it takes back those before it.
func apply(edits []edit) error {
	for i, e := range edits {
		if err := e.put(e.after); err != nil {
			for _, done := range slices.Backward(edits[:i]) {
				err = errors.Join(err, done.put(done.content))
			}
			return err
		}
	}
	return nil
}

func (f file) put(content []byte) error {
	if content == nil {
		err := os.Remove(f.target)
		if filepath.Base(f.target) == skillFile {
			_ = os.Remove(filepath.Dir(f.target)) // fails, rightly, if the user keeps anything else there
		}
		return private.Explain(err)
	}
	if err := private.Folder(filepath.Dir(f.target)); err != nil {
		return err
	}
	err := private.Write(f.target, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	if err != nil {
		return err
	}
	return private.Explain(os.Chmod(f.target, f.mode))
}
