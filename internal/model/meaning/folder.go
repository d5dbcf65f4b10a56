package meaning

import (
	"os"
	"path/filepath"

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
