package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

var (
	errLockedPDF  = fault.Failed("is an encrypted PDF", "save a copy without its password")
	errScannedPDF = fault.Failed("is a PDF with no text, as a scanned one is", "run it through OCR, for example with ocrmypdf")
	errDamagedPDF = fault.Failed("is damaged, or not a PDF", "copy or export it again")
	errHeavyPDF   = fault.TooLarge("is a PDF that is damaged or needs more than the limit of 256 MiB of memory", "export it again, or split it")
)

func looksLikePDF(head []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(head), []byte("%PDF-")) }

func readPDF(data []byte, _ string) (d document, err error) {
	if !bytes.Contains(data[:min(len(data), headBytes)], []byte("%PDF-")) {
		return d, errDamagedPDF
	}
	err = pdfEngine.run(func(p pdfium.Pdfium, nextPage func()) (err error) {
		d, err = pdfDocument(p, data, nextPage)
		return err
	})
	if _, ours := errors.AsType[*fault.Error](err); ours {
		return d, err
	}
	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return d, errLockedPDF
	case err != nil && strings.Contains(err.Error(), "wasm error"): // PDFium aborts when memory runs out
		return d, errHeavyPDF
	case err != nil:
		return d, errDamagedPDF
	case d.text == "":
		return d, errScannedPDF
	}
	return d, nil
}

func pdfDocument(p pdfium.Pdfium, data []byte, nextPage func()) (document, error) {
	opened, err := p.OpenDocument(&requests.OpenDocument{File: &data})
	if err != nil {
		return document{}, err
	}
	count, err := p.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return document{}, err
	}
	var text strings.Builder
	pages := pdfPages{Pdfium: p, document: opened.Document}
	for i := range count.PageCount {
		nextPage()
		page, err := pages.read(i)
		if err != nil {
			return document{}, err
		}
		if page != "" {
			text.WriteString(page + "\n\n")
		}
		if text.Len() > maxBytes {
			return document{}, errUnpacked
		}
	}
	property := func(tag string) string {
		value, err := p.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: opened.Document, Tag: tag})
		if err != nil {
			return ""
		}
		return value.Value
	}
	d := document{
		title: property("Title"), author: property("Author"), text: clean(mendHyphens(strings.TrimSpace(text.String()))),
		date: cmp.Or(pdfDate(property("ModDate")), pdfDate(property("CreationDate"))),
	}
	if pages.scanned != nil {
		d.warn(fault.Failed("has scanned pages, whose text was not read: "+scannedPages(pages.scanned), "run it through OCR, for example with `ocrmypdf --redo-ocr`"))
	}
	return d, nil
}

// pdfDate respells a date such as D:20240201093000+01'00', or gives "".
func pdfDate(s string) string {
	s = strings.ReplaceAll(strings.TrimPrefix(strings.TrimSpace(s), "D:"), "'", "")
	if utc := strings.IndexByte(s, 'Z'); utc >= 0 {
		s = s[:utc+1]
	}
	for _, layout := range [...]struct{ from, to string }{
		{"20060102150405Z0700", time.RFC3339}, {"20060102150405Z07", time.RFC3339},
		{"20060102150405", time.DateTime}, {"200601021504", time.DateTime}, {"20060102", time.DateOnly},
	} {
		if t, err := time.Parse(layout.from, s); err == nil && storable(t) {
			return t.Format(layout.to)
		}
	}
	return ""
}

const (
	pdfMemory   = 256 << 20
	pdfPageTime = 10 * time.Second
	pdfFileTime = 2 * time.Minute
	// Interpreting starts at once but runs ten times slower, so it is given
	// about as long as compiling would take.
	pdfInterpretTime = 3 * time.Second
)

var errSlowPDF = fault.TooLarge("is a PDF that takes longer than the limit of 10 seconds a page or 2 minutes in all", "export it again, or split it")

// pdfEngine starts with the first PDF.
var pdfEngine engine

// An engine runs PDFium as WebAssembly with no access to files, on one
// document at a time, each in a new instance.
type engine struct {
	mu                    sync.Mutex
	interpreter, compiled pdfium.Pool
	interpreted           time.Duration
}

// A pdfJob calls nextPage before each page.
type pdfJob func(p pdfium.Pdfium, nextPage func()) error

func (e *engine) run(job pdfJob) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if left := pdfInterpretTime - e.interpreted; e.compiled == nil && left > 0 && !hasPDFCache() {
		if e.interpreter == nil {
			if e.interpreter, err = startPDFium(wazero.NewRuntimeConfigInterpreter()); err != nil {
				return err
			}
		}
		started := time.Now()
		err = runWithin(e.interpreter, left, left, job)
		if e.interpreted += time.Since(started); !errors.Is(err, errSlowPDF) {
			return err
		}
	}
	if e.compiled == nil {
		if e.interpreter != nil {
			_ = e.interpreter.Close() // only to free its memory
			e.interpreter, e.interpreted = nil, pdfInterpretTime
			debug.FreeOSMemory() // or compiling would start on top of it
		}
		if e.compiled, err = compilePDFium(); err != nil {
			return err
		}
		debug.FreeOSMemory()
	}
	return runWithin(e.compiled, pdfPageTime, pdfFileTime, job)
}

func runWithin(pool pdfium.Pool, page, whole time.Duration, job pdfJob) error {
	release, err := reservePDFMemory()
	if err != nil {
		return fault.Failed("is a PDF, and there is no room for the 256 MiB that reading one may take", "allow the program more memory")
	}
	defer release()
	p, err := pool.GetInstance(time.Minute)
	if err != nil {
		return engineFault(err)
	}
	deadline, killed := time.Now().Add(whole), make(chan struct{})
	timer := time.AfterFunc(page, func() {
		_ = p.Kill() // the job then fails, and the instance is gone either way
		close(killed)
	})
	err = job(p, func() {
		if timer.Stop() {
			timer.Reset(min(page, time.Until(deadline)))
		}
	})
	if !timer.Stop() {
		<-killed
		return errSlowPDF
	}
	_ = p.Kill() // unlike Close, this runs nothing more in an instance that may have crashed
	return err
}

// pdfCache is the folder that keeps the compiled engine, or "".
func pdfCache() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "mindful-harness", "pdf")
}

func hasPDFCache() bool {
	versions, _ := os.ReadDir(pdfCache()) // a folder that cannot be read is no cache
	return len(versions) > 0
}

func compilePDFium() (pdfium.Pool, error) {
	if dir := pdfCache(); dir != "" {
		if cache, err := wazero.NewCompilationCacheWithDir(dir); err == nil {
			if pool, err := startPDFium(wazero.NewRuntimeConfig().WithCompilationCache(cache)); err == nil {
				return pool, nil
			}
			_ = os.RemoveAll(dir) // damaged, or on a full disk: a later run makes it again
		}
	}
	return startPDFium(wazero.NewRuntimeConfig())
}

func startPDFium(config wazero.RuntimeConfig) (pdfium.Pool, error) {
	const wasmPage = 64 << 10
	pool, err := webassembly.Init(webassembly.Config{
		Context: experimental.WithCompilationWorkers(withPDFMemory(context.Background()), runtime.GOMAXPROCS(0)),
		RuntimeConfig: config.WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(pdfMemory / wasmPage).WithCloseOnContextDone(true),
		FSConfig: wazero.NewFSConfig(), // the default mounts the whole disk
		MaxTotal: 1, Stdout: io.Discard, Stderr: io.Discard,
	})
	if err != nil {
		return nil, engineFault(err)
	}
	return pool, nil
}

func engineFault(err error) error {
	return fault.Failed("the PDF reader could not start ("+oneLine(err.Error())+")", "please report this as a bug")
}
