//go:build slow && unix

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/surface/daemon"
)

const httpToken = "a-token-for-these-tests"

func withToken(u user) user { return u.with("MINDFUL_HARNESS_TOKEN=" + httpToken) }

// A visitor keeps cookies, as a browser does.
type visitor struct {
	t *testing.T
	http.Client
}

func newVisitor(t *testing.T) *visitor {
	jar, err := cookiejar.New(nil)
	must(t, err)
	return &visitor{t, http.Client{Jar: jar}}
}

// gets posts the body if there is one, with headers as pairs of name and value.
func (v *visitor) gets(status int, address, body string, headers ...string) string {
	v.t.Helper()
	request, err := http.NewRequest(map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""], address, strings.NewReader(body))
	must(v.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := v.Do(request)
	must(v.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(v.t, err)
	if response.StatusCode != status || response.Header.Get("Content-Security-Policy") == "" {
		v.t.Fatalf("%s %q: got %d, want %d with a content policy\n%.600s", address, headers, response.StatusCode, status, answer)
	}
	return string(answer)
}

func TestABrowserLogsInToPagesAndNothingElse(t *testing.T) {
	u := withToken(newUser(t))
	s, browser := u.served("--open"), newVisitor(t)
	browser.gets(401, s.URL, "")
	browser.gets(200, s.LoginURL, "")
	newVisitor(t).gets(401, s.LoginURL, "")
	browser.gets(403, s.URL, "a=b", "Sec-Fetch-Site", "cross-site")
	for _, path := range []string{"/api/v1/status", "/api/v1/openapi.json", "/mcp"} {
		browser.gets(401, s.URL+path, "")
		browser.gets(403, s.URL+path, "", "Authorization", "Bearer "+httpToken, "Origin", "http://other.test")
		browser.gets(403, s.URL+path, "", "Authorization", "Bearer "+httpToken, "Host", "other.test")
	}

	var again daemon.Started
	must(t, json.Unmarshal(u.with("MINDFUL_HARNESS_TOKEN=").run("serve", "--open").stdout.Bytes(), &again))
	if newVisitor(t).gets(200, again.LoginURL, ""); !again.Already || again.PID != s.PID {
		t.Errorf("the second serve gave %+v", again)
	}
	s.stopsAt(syscall.SIGTERM)
	if strings.Contains(s.stderr.String(), "ticket") {
		t.Errorf("the link is in the log: %s", &s.stderr)
	}
	s = u.served("--listen", strings.TrimPrefix(s.URL, "http://"))
	browser.gets(200, s.URL, "")
	s.stopsAt(syscall.SIGTERM)
}

func TestAnOversizedBodyIsRefusedBeforeItIsSent(t *testing.T) {
	s := withToken(newUser(t)).served()
	defer s.stopsAt(syscall.SIGTERM)
	host := strings.TrimPrefix(s.URL, "http://")
	for _, path := range []string{"/api/v1/items", "/api/v1/entries", "/mcp"} {
		conn, err := net.Dial("tcp", host)
		must(t, err)
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", path, host, httpToken, 17<<20)
		status, err := bufio.NewReader(conn).ReadString('\n')
		if must(t, conn.Close()); !strings.Contains(status, " 413 ") {
			t.Errorf("%s: got %q, %v", path, status, err)
		}
	}
}

func TestADemoOpensInTheWebAppAndLeavesNothing(t *testing.T) {
	u := withToken(newUser(t))
	u = u.with("TMPDIR=" + u.dir)
	for name, key := range map[string]string{"founder": "paybridge", "researcher": "colonies"} {
		s := served{process: u.command("demo", name, "--open")}
		s.Stdout = nil
		out, err := s.StdoutPipe()
		must(t, err)
		must(t, s.Start())
		must(t, json.NewDecoder(out).Decode(&s.Started))
		newVisitor(t).gets(200, s.LoginURL, "")
		s.answers("/api/v1/alerts", httpToken, 200, `"key":"`+key+`","kind":"tripped"`)
		s.stopsAt(syscall.SIGINT)
	}
	if left, err := os.ReadDir(u.dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestTheInspectorWorksOverHTTP(t *testing.T) {
	inspector, err := exec.LookPath("mcp-inspector")
	if err != nil {
		t.Skip("mcp-inspector is not installed")
	}
	u := withToken(newUser(t))
	u.run(believe("quarry")...)
	s := u.served()
	defer s.stopsAt(syscall.SIGTERM)
	for want, method := range map[string][]string{
		"vibe_check":            {"tools/list"},
		"the quarry stays open": {"tools/call", "--tool-name", "mind_why", "--tool-arg", "key=quarry"},
	} {
		args := []string{"--cli", s.URL + "/mcp", "--transport", "http", "--header", "Authorization: Bearer " + httpToken, "--method"}
		cmd := exec.CommandContext(t.Context(), inspector, append(args, method...)...)
		cmd.Dir, cmd.Env = u.dir, []string{"HOME=" + u.dir, "PATH=" + os.Getenv("PATH")}
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v\n%.2000s", method, err, out)
		}
	}
}
