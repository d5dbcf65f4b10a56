package private

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFileErrorsNameThePathAndARemedy(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, FileMode); err != nil {
		t.Fatal(err)
	}
	for name, err := range map[string]error{
		"folder in a file": Folder(filepath.Join(file, "inner")),
		"rename":           Explain(os.Rename(file+"-missing", file)),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), "cannot use "+file) || !strings.Contains(err.Error(), "; check") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
