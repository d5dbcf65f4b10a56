//go:build unix

package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A Server is a PostgreSQL cluster on loopback that one test has to itself.
type Server struct {
	Address string

	t        testing.TB
	bin, dir string
}

// Start makes a cluster and starts it until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t}
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin"); len(debian) > 0 {
		s.bin = debian[len(debian)-1]
	} else if _, err := exec.LookPath("pg_ctl"); err != nil {
		t.Skip("PostgreSQL is not installed")
	}
	var err error
	s.dir, err = os.MkdirTemp("/tmp", "mindful-harness-postgres.") // another user cannot enter the test's own folder
	s.check(err)
	t.Cleanup(func() { _ = os.RemoveAll(s.dir) })
	if os.Geteuid() == 0 {
		s.check(exec.Command("chown", "postgres", s.dir).Run())
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	port := free.Addr().(*net.TCPAddr).Port
	s.Address = fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", port)
	s.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
	s.check(free.Close())
	// Without fsync, a crash of the server still loses nothing; only one of the machine would.
	s.control("start", "-o", fmt.Sprintf("-h 127.0.0.1 -p %d -k %s -c fsync=off", port, s.dir))
	t.Cleanup(func() { s.control("stop", "-m", "immediate") })
	return s
}

// Restart shuts the server down cleanly, and returns when it answers again.
func (s *Server) Restart() { s.control("restart", "-m", "fast") }

// Crash stops the server with no shutdown, and returns when it has recovered.
func (s *Server) Crash() { s.control("restart", "-m", "immediate") }

func (s *Server) control(args ...string) {
	s.run("pg_ctl", append(args, "-w", "-l", filepath.Join(s.dir, "log"))...)
}

func (s *Server) run(program string, args ...string) {
	s.t.Helper()
	args = append([]string{filepath.Join(s.bin, program), "-D", filepath.Join(s.dir, "data")}, args...)
	if os.Geteuid() == 0 { // as which PostgreSQL will not run
		args = append([]string{"runuser", "-u", "postgres", "--"}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = s.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
