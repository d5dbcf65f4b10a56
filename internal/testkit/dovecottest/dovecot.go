//go:build unix

// Package dovecottest runs a private Dovecot on loopback, for tests.
package dovecottest

import (
	"bufio"
	"crypto/rand"
	_ "embed" // for the configuration
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

//go:embed dovecot.conf
var configuration string

// User is the one account.
const User = "ana@example.org"

// A Server is a Dovecot that ends with its test.
type Server struct {
	TLS, StartTLS string // each is host:port
	CAFile        string
	Password      string // also taken as an XOAUTH2 token

	t        testing.TB
	program  string
	dir      string
	uid, gid int
	running  *exec.Cmd
	serial   int
}

// Start skips the test if Dovecot is absent. Settings are added to its configuration.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	program, err := exec.LookPath("dovecot")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/dovecot"); err != nil {
			t.Skip("dovecot is not installed")
		}
	}
	s := &Server{t: t, program: program, Password: rand.Text()}
	// A test's own folder is closed to other users, and its path too long for a socket.
	s.dir, err = os.MkdirTemp("/tmp", "dovecot")
	s.must(err)
	t.Cleanup(func() {
		s.Stop()
		if log, _ := os.ReadFile(s.path("log")); t.Failed() {
			t.Logf("Dovecot's log ends:\n%s", log[max(0, len(log)-2000):])
		}
		_ = os.RemoveAll(s.dir)
	})
	owner, group := s.owner()
	s.must(os.Chown(s.dir, s.uid, s.gid))
	s.TLS, s.StartTLS = s.freeAddresses()
	port := func(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }
	fill := strings.NewReplacer("$DIR", s.dir, "$USER", owner, "$GROUP", group, "$IMAPS", port(s.TLS), "$IMAP", port(s.StartTLS))
	s.write("dovecot.conf", []byte(fill.Replace(configuration)+strings.Join(settings, "\n")+"\n"))
	s.write("users", []byte(User+":{PLAIN}"+s.Password+"\n"))
	s.certify()
	s.folder("INBOX")
	s.Restart()
	return s
}

// owner is who Dovecot runs as. It will not keep mail as root.
func (s *Server) owner() (name, group string) {
	u, err := user.Current()
	if os.Getuid() == 0 {
		u, err = user.Lookup("nobody")
	}
	s.must(err)
	g, err := user.LookupGroupId(u.Gid)
	s.must(err)
	s.uid, _ = strconv.Atoi(u.Uid)
	s.gid, _ = strconv.Atoi(u.Gid)
	return u.Username, g.Name
}

func (s *Server) freeAddresses() (string, string) {
	first, second := s.listen(), s.listen()
	defer first.Close()
	defer second.Close()
	return first.Addr().String(), second.Addr().String()
}

func (s *Server) listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	return listener
}

// Restart stops the server if it runs, and starts it on the same ports.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	log, err := os.OpenFile(s.path("log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	s.must(err)
	defer log.Close()
	s.must(log.Chown(s.uid, s.gid))
	cmd := exec.Command(s.program, "-F", "-c", s.path("dovecot.conf"))
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = s.dir, log, &syscall.SysProcAttr{Setpgid: true}
	if os.Getuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(s.uid), Gid: uint32(s.gid)}
	}
	s.must(cmd.Start())
	s.running = cmd
	s.await("start", s.greets)
}

// Stop ends the server and its connections at once, as a crash would.
func (s *Server) Stop() {
	if s.running == nil {
		return
	}
	_ = syscall.Kill(-s.running.Process.Pid, syscall.SIGKILL)
	_ = s.running.Wait()
	s.running = nil
	_ = os.Remove(s.path("run", "master.pid"))
	s.await("stop", func() bool {
		conn, err := net.Dial("tcp", s.StartTLS)
		if err == nil {
			_ = conn.Close()
		}
		return err != nil
	})
}

func (s *Server) greets() bool {
	conn, err := net.Dial("tcp", s.StartTLS)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
	line, _ := bufio.NewReader(conn).ReadString('\n')
	return strings.Contains(line, "ready")
}

func (s *Server) await(what string, done func() bool) {
	s.t.Helper()
	tick := time.Tick(10 * time.Millisecond)
	for end := time.Now().Add(20 * time.Second); !done(); <-tick {
		if time.Now().After(end) {
			s.t.Fatalf("Dovecot did not %s", what)
		}
	}
}

func (s *Server) path(names ...string) string {
	return filepath.Join(s.dir, filepath.Join(names...))
}

func (s *Server) write(name string, data []byte) {
	s.must(os.WriteFile(s.path(name), data, 0o600))
	s.must(os.Chown(s.path(name), s.uid, s.gid))
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
