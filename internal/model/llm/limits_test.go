package llm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestOutputAtItsLimit(t *testing.T) {
	const most = 1000
	for size, floods := range map[int]bool{most: false, most + 1: true} {
		output := "{}" + strings.Repeat(" ", size-2)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, output) }))
		defer server.Close()
		e, err := newEndpoint(Config{MaxOutputBytes: most, Timeout: time.Minute}, server.URL)
		if err == nil {
			err = e.post(t.Context(), object{}, &object{})
		}
		if floods && KindOf(err) != Flood || !floods && err != nil {
			t.Errorf("a response of %d bytes: %v", size, err)
		}
		full := false
		if _, _ = io.WriteString(&bounded{room: most, full: func() { full = true }}, output); full != floods {
			t.Errorf("a stream of %d bytes: want full to be %t", size, floods)
		}
	}
}
