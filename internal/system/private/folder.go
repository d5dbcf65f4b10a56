package private

import (
	"os"
	"path/filepath"
)

// NamesFolder reports whether a folder is at path, or path is written as only a folder's can be.
func NamesFolder(path string) bool {
	if path == "" {
		return false
	}
	if _, last := filepath.Split(path); last == "" || last == "." || last == ".." {
		return true
	}
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// FileAt returns path, or the file called name in it if it names a folder, which it then creates if need be.
func FileAt(path, name string) (string, error) {
	if !NamesFolder(path) {
		return path, nil
	}
	return filepath.Join(path, name), Folder(filepath.Clean(path))
}
