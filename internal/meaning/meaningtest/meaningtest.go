// Package meaningtest keeps tests apart from the models in the developer's
// cache, and lends those to the tests that ask.
package meaningtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/meaning"
)

// downloaded is read before any test changes the environment.
var downloaded, _ = meaning.Folder()

// Hidden is an environment, as NAME=value, in which there are no models and
// none can be downloaded, since their folder cannot be made.
func Hidden() []string {
	return []string{meaning.FolderVariable + "=" + filepath.Join(os.DevNull, "models")}
}

// Hide puts this process, and those that inherit from it, in the Hidden environment. It is for TestMain.
func Hide() {
	os.Setenv(meaning.FolderVariable, filepath.Join(os.DevNull, "models"))
	os.Unsetenv("MINDFUL_HARNESS_MEANING")
}

// Folder returns where the real models are, for the environment of another
// process. It skips the test unless the English ones have been downloaded.
func Folder(t testing.TB) string {
	t.Helper()
	if !meaning.English.InstalledIn(downloaded) {
		t.Skip("needs `mindful-harness meaning fetch`")
	}
	return downloaded
}

// Need lets this process see the real English models until the test ends, or
// skips the test. It sets the environment, so the test cannot be parallel.
func Need(t testing.TB) meaning.Set {
	t.Helper()
	t.Setenv(meaning.FolderVariable, Folder(t))
	return meaning.English
}
