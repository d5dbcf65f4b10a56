//go:build unix

package pgtest

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Pooled returns the address of a database behind a PgBouncer, whose mode is "session" or "transaction".
func Pooled(t testing.TB, database, mode string) string {
	t.Helper()
	onPath, _ := exec.LookPath("pgbouncer")
	program, err := exec.LookPath(cmp.Or(onPath, "/usr/sbin/pgbouncer"))
	if err != nil {
		t.Skip("PgBouncer is not installed")
	}
	check := (&Server{t: t}).check
	u, err := url.Parse(database)
	check(err)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	check(free.Close())
	settings := filepath.Join(t.TempDir(), "pgbouncer.ini")
	check(os.WriteFile(settings, fmt.Appendf(nil, "[databases]\n* = host=%s port=%s user=%s\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\n"+
		"unix_socket_dir =\nauth_type = any\npool_mode = %s\n", u.Hostname(), u.Port(), u.User.Username(), free.Addr().(*net.TCPAddr).Port, mode), 0o600))
	cmd := exec.Command(program, settings)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "-u", "postgres")
	}
	check(cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	u.Host = free.Addr().String()
	for end := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if conn, err := net.Dial("tcp", u.Host); err == nil || time.Now().After(end) {
			check(err)
			check(conn.Close())
			return u.String()
		}
	}
}
