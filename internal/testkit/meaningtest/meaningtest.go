// Package meaningtest keeps tests apart from the models in the developer's
// cache, and lends those to the tests that ask.
package meaningtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
)

// downloaded is read before any test changes the environment.
var downloaded, _ = meaning.Folder()

// Nowhere is a value for meaning.FolderVariable under which there are no
// models and none can be downloaded, since the folder cannot be made.
var Nowhere = filepath.Join(os.DevNull, "models")

// WithoutModels runs a package's tests, and the processes that inherit their
// environment, as on a machine that has no models. It is for TestMain.
type WithoutModels struct{ M *testing.M }

// Run returns the tests' exit status.
func (w WithoutModels) Run() int {
	os.Setenv(meaning.FolderVariable, Nowhere)
	os.Unsetenv("MINDFUL_HARNESS_MEANING")
	return w.M.Run()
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
