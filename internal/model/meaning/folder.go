package meaning

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// FolderVariable names a folder to keep the models in, instead of the user's cache.
const FolderVariable = "MINDFUL_HARNESS_MODELS"

// Folder returns where the models are kept. It may not exist yet.
func Folder() (string, error) {
	if folder := os.Getenv(FolderVariable); folder != "" {
		return filepath.Abs(folder)
	}
	// Go reads XDG_CACHE_HOME only on some systems.
	cache := os.Getenv("XDG_CACHE_HOME")
	if !filepath.IsAbs(cache) {
		var err error
		if cache, err = os.UserCacheDir(); err != nil {
			return "", fault.NotFound("there is no cache folder for the local models: "+err.Error(), "set "+FolderVariable+" to a folder")
		}
	}
	return filepath.Join(cache, "mindful-harness", "models"), nil
}

func (f file) pathIn(folder string) string { return filepath.Join(folder, f.model.id(), f.name) }

// Installed reports whether every file is there at its full size. A file gets
// its name only after its checksum has been checked.
func (s Set) Installed() bool {
	folder, err := Folder()
	return err == nil && s.InstalledIn(folder)
}

// InstalledIn is Installed for another folder than the present one.
func (s Set) InstalledIn(folder string) bool {
	for _, f := range s.files() {
		if info, err := os.Stat(f.pathIn(folder)); err != nil || info.Size() != f.size {
			return false
		}
	}
	return true
}

// A stamp beside a file says what it looked like when its checksum was last
// right, which saves hashing the weights on every command.
const stampSuffix = ".checked"

func (f file) stamp(info fs.FileInfo) string {
	return fmt.Sprintln(f.sha256, info.Size(), info.ModTime().UnixNano())
}

// Verify says what is wrong with the downloaded files, if anything.
// It hashes only those that have changed since they were last checked.
func (s Set) Verify() error {
	for _, f := range s.files() {
		opened, _, err := f.open()
		if err != nil {
			return err
		}
		opened.Close()
	}
	return nil
}

// open opens a downloaded file if it is the pinned one, and returns its stamp.
func (f file) open() (*os.File, string, error) {
	folder, err := Folder()
	if err != nil {
		return nil, "", err
	}
	opened, err := os.Open(f.pathIn(folder))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, "", fault.NotFound("the local model "+f.model.name+" has not been downloaded", "run `mindful-harness meaning fetch`")
	} else if err != nil {
		return nil, "", f.unreadable(err)
	}
	stamp, err := f.verify(opened)
	if err != nil {
		opened.Close()
		return nil, "", err
	}
	return opened, stamp, nil
}

func (f file) verify(opened *os.File) (stamp string, err error) {
	info, err := opened.Stat()
	if err != nil {
		return "", f.unreadable(err)
	}
	stamp = f.stamp(info)
	if last, _ := os.ReadFile(opened.Name() + stampSuffix); string(last) == stamp {
		return stamp, nil
	}
	if right, err := f.matches(opened); err != nil {
		return "", f.unreadable(err)
	} else if !right {
		return "", fault.Failed(f.String()+" has been cut short or altered since it was downloaded", "run `mindful-harness meaning fetch` to replace it")
	}
	_ = os.WriteFile(opened.Name()+stampSuffix, []byte(stamp), 0o644) // a read-only folder only costs hashing again
	return stamp, nil
}

func (p pin) matches(content io.ReaderAt) (bool, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, io.NewSectionReader(content, 0, p.size+1))
	return hex.EncodeToString(hash.Sum(nil)) == p.sha256, err
}

func (f file) unreadable(err error) error {
	return fault.Failed(fmt.Sprintf("%s cannot be read: %v", f, err), "check its permissions, or run `mindful-harness meaning fetch`")
}

func (f file) read() ([]byte, error) {
	opened, _, err := f.open()
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	content := make([]byte, f.size)
	if _, err := opened.ReadAt(content, 0); err != nil {
		return nil, f.unreadable(err)
	}
	return content, nil
}
