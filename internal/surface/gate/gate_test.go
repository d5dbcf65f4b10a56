package gate

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhoIsLetIn(t *testing.T) {
	const here, right = "127.0.0.1:7463", "Bearer sesame"
	handler := gateWith(t, "sesame", "key")
	for _, c := range []struct {
		path, host, origin, authorization string
		want                              int
	}{
		{"/healthz", here, "", "", 200},
		{"/metrics", here, "", right, 200},
		{"/metrics", here, "", "bearer sesame", 200},
		{"/metrics", here, "http://" + here, right, 200},
		{"/metrics", "LOCALHOST:9", "", right, 200},
		{"/metrics", "[::1]:7463", "", right, 200},
		{"/metrics", "desk.test", "", right, 200},
		{"/metrics", here, "", "", 401},
		{"/metrics", here, "", "Bearer ", 401},
		{"/metrics", here, "", "Bearer sesam", 401},
		{"/metrics", here, "", "Basic sesame", 401},
		{"/metrics?token=sesame", here, "", "", 401},
		{"/healthz/../metrics", here, "", "", 401},
		{"/healthz/", here, "", "", 401},
		{"/healthz", "other.test", "", "", 200},
		{"/metrics", "localhost.other.test", "", right, 403},
		{"/metrics", "", "", right, 403},
		{"/metrics", here, "http://other.test", right, 403},
		{"/metrics", here, "http://127.0.0.1:8000", right, 403},
		{"/metrics", here, "null", right, 403},
	} {
		r, w := httptest.NewRequest(http.MethodGet, c.path, nil), httptest.NewRecorder()
		r.Host = c.host
		r.Header.Set("Authorization", c.authorization)
		if c.origin != "" {
			r.Header.Set("Origin", c.origin)
		}
		handler.ServeHTTP(w, r)
		if policy := w.Header().Get("Content-Security-Policy"); w.Code != c.want || !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%+v: got %d with the policy %q", c, w.Code, policy)
		}
	}
}

func TestTheTokenIsMadeOnceAndKeptPrivate(t *testing.T) {
	t.Setenv(TokenVariable, "")
	path := filepath.Join(t.TempDir(), "token")
	first, err := LoadToken(path)
	must(t, err)
	if again, err := LoadToken(path); err != nil || again != first || first.Weak {
		t.Errorf("got %v and then %v, %v", first, again, err)
	}
	refused := func(path, why string) {
		t.Helper()
		if _, err := LoadToken(path); !strings.Contains(fmt.Sprint(err), why) {
			t.Errorf("got %v, want %q", err, why)
		}
	}
	must(t, os.WriteFile(path+".empty", []byte("\n"), 0o600))
	refused(path+".empty", "holds no token")
	if runtime.GOOS != "windows" {
		must(t, os.Symlink(path, path+".link"))
		refused(path+".link", "symlink")
		must(t, os.Chmod(path, 0o644))
		refused(path, "open to other users")
	}
	t.Setenv(TokenVariable, "short")
	if given, err := LoadToken(path); err != nil || given.From != TokenVariable || !given.Weak {
		t.Errorf("got %v, %v, want the environment's", given, err)
	}
}

func TestABadAddressIsExplained(t *testing.T) {
	for _, address := range []string{"8080", "127.0.0.1", "127.0.0.1:99999", "http://127.0.0.1:80"} {
		if _, err := Listen(address, Options{}); fault.CodeOf(err) != fault.CodeInvalid {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestStoppingEndsAnOpenStream(t *testing.T) {
	endpoint, err := Listen("127.0.0.1:0", Options{})
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error, 2)
	stream := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		ended <- nil
	})
	go func() {
		ended <- endpoint.Serve(ctx, newToken("sesame", ""), nil, stream, slog.New(slog.DiscardHandler))
	}()
	response, err := http.Get(endpoint.URL() + HealthPath)
	must(t, err)
	defer response.Body.Close()
	stop()
	must(t, <-ended)
	must(t, <-ended)
}
