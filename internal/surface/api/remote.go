package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const longestUpload = 30 * time.Minute

// Commands runs a command line on a caller's Mind. Its error is for one that it will not start.
type Commands func(ctx context.Context, a *app.App, command remote.Command, stdout, stderr io.Writer) (remote.Outcome, error)

// An exportFile describes the body of an import.
type exportFile map[string]any

func remoteOperations(commands Commands) []operation {
	const post = http.MethodPost
	run := func(r request, t *transcript) (remote.Outcome, error) {
		var command remote.Command
		if err := r.decode(&command); err != nil {
			return remote.Outcome{}, err
		}
		if commands == nil {
			return remote.Outcome{}, fault.Failed("this server runs no commands", "use its other routes")
		}
		t.start()
		return commands(r.Context(), r.app, command, t.stdout(), t.stderr())
	}
	return []operation{
		{post, "/commands", app.ReadMind, "runCommand", "Run a command line; each command needs its own role", nil, runs[remote.Command](remote.MostCommand, run)},
		{post, "/batches", app.IngestFiles, "ingestBatch", "Add items as `ingest` reads them from files", nil, runs[remote.Batch](remote.MostBatch, request.ingestBatch)},
		{post, "/import", app.ImportMind, "importMind", "Add an export, which may be gzipped", nil, runs[exportFile](remote.MostImport, request.importMind)},
	}
}

// runs makes the handler of work that may outlast the server's usual timeouts.
func runs[In any](most int64, do func(request, *transcript) (remote.Outcome, error)) handler {
	h := gives(func(r request, _ context.Context) (stream, error) {
		return func(w http.ResponseWriter) {
			t := newTranscript(w, remote.Heartbeat)
			defer t.stop()
			_ = t.control.SetReadDeadline(time.Now().Add(longestUpload)) // without these, the usual timeouts hold
			_ = t.control.SetWriteDeadline(time.Now().Add(longestUpload))
			t.finish(do(r, t))
		}, nil
	})
	h.in, h.out, h.most = reflect.TypeFor[In](), reflect.TypeFor[remote.Transcript](), most
	return h
}

func (r request) ingestBatch(t *transcript) (remote.Outcome, error) {
	var batch remote.Batch
	if err := r.decode(&batch); err != nil {
		return remote.Outcome{}, err
	}
	if len(batch.Items) > remote.MostItems {
		return remote.Outcome{}, fault.TooLarge(fmt.Sprintf("the batch has more than %d items", remote.MostItems), "send less at a time")
	}
	items := make([]item.Item, len(batch.Items))
	for i, encoded := range batch.Items {
		if err := json.Unmarshal(encoded, &items[i]); err != nil {
			return remote.Outcome{}, fmt.Errorf("item %d: %w", i+1, unreadable(err))
		}
	}
	a := r.app.ForRemoteCommand(batch.Location(r.app.Now()))
	if batch.WithLLM {
		a = a.Distilling("")
	}
	t.start()
	stored, err := a.IngestParsed(r.Context(), items, batch.Whole)
	return resulting(app.ReceiptFor(stored), err)
}

// importMind has all of the file before it begins, so that a slow sender holds no lock.
func (r request) importMind(t *transcript) (remote.Outcome, error) {
	var imported app.Imported
	err := private.Spool(func(file io.Writer) error {
		_, err := io.Copy(file, r.Body)
		if _, onDisk := errors.AsType[*fs.PathError](err); err != nil && !onDisk {
			return errors.Join(fault.Invalid("the body was cut short", "send it again"), err)
		}
		return err
	}, func(file *io.SectionReader) (err error) {
		t.start()
		imported, err = r.app.ForRemoteCommand(r.app.Now().Location()).Import(r.Context(), file)
		return err
	})
	return resulting(imported, err)
}

func resulting(result any, err error) (outcome remote.Outcome, _ error) {
	if err == nil {
		outcome.Result, err = json.Marshal(result)
	}
	return outcome, err
}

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
		Refuse(t.w, err)
		return
	}
	if err != nil {
		outcome = remote.Outcome{Status: 1, Failure: secret.Mask(err.Error())}
	}
	encoded, _ := json.Marshal(outcome)                  // its result came from the same encoder
	_ = t.send(`],"outcome":` + string(encoded) + "}\n") // the caller may have gone
}
