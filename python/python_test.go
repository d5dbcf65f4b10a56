// Package python has no Go in it but this, so that one command runs every test.
package python

import (
	"os/exec"
	"strings"
	"testing"
)

func TestThePythonPackage(t *testing.T) {
	if exec.Command("python3", "-c", "import pytest").Run() != nil {
		t.Skip("needs pytest; run `pip install --group test`")
	}
	out, err := exec.Command("python3", "-B", "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", "tests").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if strings.Contains(string(out), "SKIPPED") {
		t.Skipf("%s", out)
	}
}
