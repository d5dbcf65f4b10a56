package private

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAKilledWritersDraftGoesWithTheNextWrite(t *testing.T) {
	const target = "DRAFT_TEST_TARGET"
	if path := os.Getenv(target); path != "" {
		t.Fatal(Create(path, func(draft string) error {
			if err := os.WriteFile(draft+"-journal", []byte("private"), FileMode); err != nil {
				return err
			}
			fmt.Println(draft)
			_, err := io.ReadAll(os.Stdin) // until the kill
			return err
		}))
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	writer.Env = append(os.Environ(), target+"="+filepath.Join(dir, "backup.db"))
	_, err := writer.StdinPipe()
	must(err)
	out, err := writer.StdoutPipe()
	must(err)
	must(writer.Start())
	said := bufio.NewScanner(out)
	said.Scan()
	writeAnother := func() { must(Write(filepath.Join(dir, "other"), func(io.Writer) error { return nil })) }

	writeAnother()
	_, err = os.Stat(said.Text()) // a living writer keeps its draft
	must(err)

	must(writer.Process.Kill())
	_ = writer.Wait()
	writeAnother()
	if left, err := os.ReadDir(dir); err != nil || len(left) != 1 || left[0].Name() != "other" {
		t.Errorf("left %v, %v", left, err)
	}
}
