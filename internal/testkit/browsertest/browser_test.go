package browsertest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

// Other tests assert that nothing foreign was requested, which means something only if requests are seen.
func TestATabTypesClicksAndSeesRequests(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, `<html><img src="/dot.png"><form><label>Name <input name="n"></label><button>Send</button></form>`)
		if r.FormValue("n") == "Ana" {
			_, _ = io.WriteString(w, "Greeted")
		}
	}))
	defer server.Close()
	tab := New(t)
	for _, submit := range []func(string){tab.Click, tab.Press} {
		tab.Open(server.URL)
		tab.TabTo("name")
		tab.Type("Ana")
		submit("send")
		tab.Sees("greeted")
	}
	if !slices.Contains(tab.Requested(), server.URL+"/dot.png") {
		t.Errorf("saw %q", tab.Requested())
	}
}
