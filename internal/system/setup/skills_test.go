package setup

import (
	"io/fs"
	"os"
	"testing"
)

func TestTheSkillsFolderHasOnlySkillsAndTheyAreEmbedded(t *testing.T) {
	folders, err := os.ReadDir("../../../skills")
	embedded, _ := fs.Glob(skillFiles, "skills/*/"+skillFile)
	if err != nil || len(folders) != len(embedded) {
		t.Fatalf("%v: there are %d entries, and %d are embedded", err, len(folders), len(embedded))
	}
	for _, name := range embedded {
		want, err := os.ReadFile("../../../" + name)
		if got, _ := skillFiles.ReadFile(name); err != nil || string(got) != string(want) {
			t.Errorf("%s differs (%v); run go generate ./internal/system/setup", name, err)
		}
	}
}
