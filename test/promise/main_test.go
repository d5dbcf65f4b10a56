package promise

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/surface/cli"
	"github.com/mindful-harness/mindful-harness/internal/testkit/meaningtest"
)

// With asProgram set, the test binary is the program itself.
const asProgram = "TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(meaningtest.WithoutModels{M: m}.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	must(t, err)
	return string(text)
}

// A user runs a program in a home of their own.
type user struct {
	t             *testing.T
	program, home string
	env           []string
}

func newUser(t *testing.T) *user {
	self, err := os.Executable()
	must(t, err)
	home := t.TempDir()
	return &user{t, self, home, []string{
		asProgram + "=1", "HOME=" + home, "USERPROFILE=" + home, "TZ=UTC", "CLAUDE_BINARY=no-such-claude", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
	}}
}

func (u *user) set(variables ...string) { u.env = append(u.env, variables...) }

// command starts in the root folder, so that nothing stored names a folder of this machine.
func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), u.program, args...)
	cmd.Env, cmd.Dir = u.env, "/"
	return cmd
}

func (u *user) run(input string, args ...string) []byte {
	u.t.Helper()
	var complaint bytes.Buffer
	cmd := u.command(args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("%q: %v\n%s%s", args, err, out, &complaint)
	}
	return out
}

// serve starts a server until the test ends, and returns a way to get its pages.
func (u *user) serve(flags ...string) (get func(path, token string) (int, []byte)) {
	cmd := u.command(append([]string{"serve", "--json", "--listen", "127.0.0.1:0"}, flags...)...)
	out, err := cmd.StdoutPipe()
	must(u.t, err)
	must(u.t, cmd.Start())
	u.t.Cleanup(func() { _ = cmd.Wait() }) // it is killed when the test's context ends
	var started struct{ URL string }
	must(u.t, json.NewDecoder(out).Decode(&started))
	return func(path, token string) (int, []byte) {
		request, err := http.NewRequestWithContext(u.t.Context(), http.MethodGet, strings.TrimSuffix(started.URL, "/")+path, nil)
		must(u.t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		must(u.t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		must(u.t, err)
		return response.StatusCode, body
	}
}
