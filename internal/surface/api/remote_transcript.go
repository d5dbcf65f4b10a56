package api

import (
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
)

const slowestReader = 5 * time.Minute

// A stream is a result that writes its own answer.
type stream func(http.ResponseWriter)

// A transcript writes a remote.Transcript as it happens. Until it has written anything, it can still refuse.
type transcript struct {
	w       http.ResponseWriter
	control *http.ResponseController
	every   time.Duration

	mu                  sync.Mutex
	beat                *time.Timer
	begun, spoke, ended bool
}

func newTranscript(w http.ResponseWriter, every time.Duration) *transcript {
	return &transcript{w: w, control: http.NewResponseController(w), every: every}
}

// start begins the heartbeat, by which a client and a proxy tell long work from a dead server.
func (t *transcript) start() {
	_ = t.control.SetReadDeadline(time.Time{}) // the body has been read
	t.mu.Lock()
	defer t.mu.Unlock()
	t.beat = time.AfterFunc(t.every, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.send(" ") == nil {
			t.beat.Reset(t.every)
		}
	})
}

func (t *transcript) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended = true; t.beat != nil {
		t.beat.Stop()
	}
}

func (t *transcript) send(text string) error {
	if t.ended {
		return io.ErrClosedPipe
	}
	_ = t.control.SetWriteDeadline(time.Now().Add(slowestReader)) // without it, the usual timeout holds
	if !t.begun {
		t.w.Header().Set("Content-Type", "application/json")
		t.w.Header().Set("X-Accel-Buffering", "no") // or nginx holds the heartbeat back
		t.begun, text = true, `{"output":[`+text
	}
	_, err := io.WriteString(t.w, text)
	_ = t.control.Flush() // a failure shows in the next write
	return err
}

type chunkWriter struct {
	*transcript
	chunk func([]byte) remote.Chunk
}

func (t *transcript) stdout() io.Writer {
	return chunkWriter{t, func(p []byte) remote.Chunk { return remote.Chunk{Stdout: p} }}
}

func (t *transcript) stderr() io.Writer {
	return chunkWriter{t, func(p []byte) remote.Chunk { return remote.Chunk{Stderr: p} }}
}

func (w chunkWriter) Write(p []byte) (int, error) {
	encoded, _ := json.Marshal(w.chunk(p)) // bytes always encode
	w.mu.Lock()
	defer w.mu.Unlock()
	text := string(encoded)
	if w.spoke {
		text = "," + text
	}
	w.spoke = true
	return len(p), w.send(text)
}

func (t *transcript) finish(outcome remote.Outcome, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer func() { t.ended = true }()
	if err != nil && !t.begun && fault.CodeOf(err) != fault.CodeFailed {
		refuse(t.w, err)
		return
	}
	if err != nil {
		outcome = remote.Outcome{Status: 1, Failure: secret.Mask(err.Error())}
	}
	encoded, _ := json.Marshal(outcome)                  // its result came from the same encoder
	_ = t.send(`],"outcome":` + string(encoded) + "}\n") // the caller may have gone
}
