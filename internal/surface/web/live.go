package web

import (
	"io"
	"net/http"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

// heartbeat keeps an idle stream open through proxies, and finds a reader who has gone.
const heartbeat = 25 * time.Second

// events sends a message at once, since a change may have come after the page
// was drawn, and then one for each change. The page fetches itself again.
func (s *server) events(w http.ResponseWriter, r *http.Request) {
	if s.Watch == nil {
		w.WriteHeader(http.StatusNoContent) // which tells a browser not to try again
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	stream := http.NewResponseController(w)
	_ = stream.SetReadDeadline(time.Time{}) // a writer without deadlines has none to lift
	tick := time.NewTicker(heartbeat)
	defer tick.Stop()
	const change = "data: changed\n\n"
	for changed, message := s.Watch(r.Context(), mine(r.Context())), change; ; {
		_ = stream.SetWriteDeadline(time.Now().Add(2 * heartbeat))
		if _, err := io.WriteString(w, message); err != nil || stream.Flush() != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-tick.C:
			message = ": still here\n\n"
		case <-changed:
			if message = change; !gate.StillAdmitted(r.Context()) {
				return
			}
		}
	}
}
