package gate

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

func TestARateRefillsAndItsMemoryIsBounded(t *testing.T) {
	r, now := newRates(2), time.Now()
	var waits []int
	for _, seconds := range []time.Duration{0, 0, 0, 20, 31, 31} {
		waits = append(waits, r.spend("busy", now.Add(seconds*time.Second)))
	}
	if want := []int{0, 0, 30, 10, 0, 29}; !slices.Equal(waits, want) {
		t.Errorf("the waits are %v, want %v", waits, want)
	}
	for i := range mostRates + 10 {
		if r.spend(fmt.Sprint(i), now) > 0 {
			t.Fatal("a new token had to wait")
		}
	}
	if r.recent.Len() != mostRates || newRates(0).spend("busy", now) > 0 {
		t.Errorf("%d rates are kept, or 0 is a limit", r.recent.Len())
	}
}

func TestAMembersLoginHoldsOnAnyServerUntilItIsRevoked(t *testing.T) {
	first := gateWith(t, "sesame", "first")
	second := newGuard(Options{Hosts: []string{"desk.test"}}, keys{newToken("another", ""), first.served}, "second", first.next, first.log)
	made, err := first.served.CreateToken(t.Context(), "ana", app.Member)
	must(t, err)
	const public = "http://desk.test"
	set, err := http.ParseSetCookie(visit(t, first, 303, public+"/login", "token="+made.Secret, "X-Forwarded-Proto", "https").Header().Get("Set-Cookie"))
	must(t, err)
	if !set.Secure || !set.HttpOnly || strings.Contains(set.Value, made.Secret) {
		t.Errorf("the cookie is %s", set)
	}
	visit(t, second, 200, public+"/", "", "Cookie", set.Name+"="+set.Value)
	visit(t, second, 401, public+"/", "", "Cookie", set.Name+"="+made.Secret)
	visit(t, second, 403, public+"/logout", "a=b", "Sec-Fetch-Site", "cross-site")
	_, err = first.served.RevokeToken(t.Context(), made.ID)
	must(t, err)
	visit(t, second, 401, public+"/", "", "Cookie", set.Name+"="+set.Value)
	visit(t, first, 401, public+"/login", "token="+made.Secret)
}

func TestAStoredTokenIsNeverTheOwners(t *testing.T) {
	const stored = app.TokenPrefix + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	t.Setenv(TokenVariable, stored)
	token, err := LoadToken("")
	if other, _ := LoadToken(""); err != nil || token.is(stored) || token.is("") || token.From != "" || token == other {
		t.Errorf("got %v, %v", token, err)
	}
	path := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(path, []byte(stored), 0o600))
	if _, err := LoadToken(path); !strings.Contains(fmt.Sprint(err), "cannot be the owner's") {
		t.Errorf("got %v", err)
	}
}

func TestOptionsAreTakenAsTypedOrExplained(t *testing.T) {
	o, err := Options{Hosts: []string{"a.test", " b.test:443", "https://c.test/"}}.settled()
	if err != nil || !slices.Equal(o.Hosts, []string{"a.test", "b.test", "c.test"}) {
		t.Errorf("got %q, %v", o.Hosts, err)
	}
	for _, bad := range []Options{{Hosts: []string{""}}, {Hosts: []string{"*.test"}}, {Hosts: []string{"a.test,b.test"}}, {Rate: -1}, {CertFile: "cert.pem"}} {
		if _, err := Listen("127.0.0.1:0", bad); fault.CodeOf(err) != fault.CodeInvalid {
			t.Errorf("%+v: got %v", bad, err)
		}
	}
}

func TestAnEndpointSpeaksTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback, and a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	o := Options{CertFile: filepath.Join(t.TempDir(), "cert.pem"), KeyFile: filepath.Join(t.TempDir(), "key.pem")}
	must(t, os.WriteFile(o.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
	must(t, os.WriteFile(o.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	endpoint, err := Listen("127.0.0.1:0", o)
	must(t, err)
	inner := gateWith(t, "sesame", "key")
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		ended <- endpoint.Serve(ctx, inner.owner, inner.served, inner.next, slog.New(slog.DiscardHandler))
	}()
	client := lender.Client()
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.PostForm(endpoint.URL()+loginPath, url.Values{"token": {"sesame"}})
	must(t, err)
	must(t, response.Body.Close())
	if cookies := response.Cookies(); response.TLS == nil || len(cookies) != 1 || !cookies[0].Secure {
		t.Errorf("%s set %v", endpoint.URL(), cookies)
	}
	stop()
	must(t, <-ended)
}
