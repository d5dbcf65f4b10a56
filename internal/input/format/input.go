package format

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const headBytes = 8 << 10 // what a format is recognised by

var (
	errTooLarge = fault.TooLarge("larger than the limit of 64 MiB", "split it or remove its attachments")
	errEmpty    = fault.Failed("is empty", "check that it was saved in full")
)

// An input is an open file, decompressed.
type input struct {
	*bufio.Reader
	origin
	onDisk *io.SectionReader // the same bytes, if they are a plain file's
}

// An origin says where an input came from and how to read it.
type origin struct {
	name      string
	location  string    // the absolute path, or the name of what was fetched
	modified  time.Time // zero if unknown
	named     bool      // given directly, not found in a folder
	inMaildir bool
	folder    *folder // nil if it is in none
	options   Options
}

// A folder is where an input's neighbours are, on disk or in a zip.
type folder struct {
	files      fs.FS
	root, path string // where the files are, and the folder among them
}

// cut yields the file's parts. Each is held back until the next is known, so
// that the last can account for the rest of the file.
func (f file) cut(o Options, yield func(Part) bool) bool {
	var (
		disk     counter
		held     *Part
		reported int64
		going    = true
		location = f.location()
	)
	f.read(o, &disk, func(p Part) bool {
		if held != nil {
			going = going && yield(*held)
		}
		upTo := min(disk.n, f.size)
		p.location, p.Progress, reported = cmp.Or(p.location, location), upTo-reported, upTo
		held = &p
		return going
	})
	if held == nil {
		held = new(skipped(f.path, errEmpty))
	}
	held.Progress += f.size - reported
	return going && yield(*held)
}

func (f file) read(o Options, disk *counter, emit func(Part) bool) {
	if f.err != nil {
		emit(failed(f.path, f.err))
		return
	}
	if f.special && !f.named {
		emit(skipped(f.path, errSpecial))
		return
	}
	from := origin{name: f.path, location: f.location(), modified: f.modified.In(o.zone()), named: f.named, inMaildir: f.inMaildir, options: o}
	if disk.r = f.fetched; f.fetched != nil {
		from.cut(disk, nil, emit)
		return
	}
	handle, err := os.Open(f.path)
	if err != nil {
		emit(failed(f.path, err))
		return
	}
	defer func() { _ = handle.Close() }()
	dir := filepath.Dir(from.location)
	disk.r, from.folder = handle, &folder{os.DirFS(filepath.Dir(dir)), dir, filepath.Base(dir)}
	whole := io.NewSectionReader(handle, 0, f.size)
	if f.special || strings.EqualFold(filepath.Ext(f.path), ".gz") {
		whole = nil
	}
	from.cut(disk, whole, emit)
}

// cut finds out what kind of file some content is, and emits its parts.
func (from origin) cut(content io.Reader, onDisk *io.SectionReader, emit func(Part) bool) {
	r, err := unwrapWithin(content, from.options)
	if err != nil {
		emit(failed(from.name, cutShort(err)))
		return
	}
	in := &input{r, from, onDisk}
	head, _ := r.Peek(headBytes) // a read error comes back to the format's own reads
	k, known := kindOf(from.name, head)
	switch {
	case from.inMaildir && (!known || looksLikeMbox(head)):
		cutMessage(in, emit)
	case known:
		k.parts(in, emit)
	case from.named && len(head) == 0:
		emit(failed(from.name, errEmpty))
	case from.named:
		emit(failed(from.name, errUnknownKind))
	case isSlackList(from):
		emit(Part{Where: from.name})
	default:
		emit(Part{Where: from.name, unknown: true})
	}
}

// cutAs is cut for content that is in memory and of a known kind.
func (from origin) cutAs(k kind, content []byte, emit func(Part) bool) {
	k.parts(&input{Reader: bufio.NewReaderSize(bytes.NewReader(content), headBytes), origin: from}, emit)
}

func (k kind) parts(in *input, emit func(Part) bool) {
	if k.read != nil {
		k.cut = cutDocument(k.read)
	}
	k.cut(in, emit)
}

// unwrap undoes gzip, a byte order mark and the line ends of classic Mac OS.
// Its readers repeat an error, which bufio would hand to a Peek and then forget.
func unwrap(raw io.Reader) (*bufio.Reader, error) { return unwrapWithin(raw, Options{}) }

func unwrapWithin(raw io.Reader, o Options) (*bufio.Reader, error) {
	r := bufio.NewReader(raw)
	raw = r
	if magic, _ := r.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if raw, err = gzip.NewReader(r); err != nil {
			return nil, err
		}
		raw = spending{raw, o}
	}
	r = bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), headBytes)
	if head, _ := r.Peek(headBytes); !bytes.Contains(head, []byte("\n")) && bytes.Contains(bytes.TrimSpace(head), []byte("\r")) && !isBinary(head) && !looksLikePDF(head) && !looksLikeZip(head) && !looksLikeTNEF(head) {
		r = bufio.NewReaderSize(crToLF{r}, headBytes)
	}
	return r, nil
}

const byteOrderMark = "\uFEFF"

// appendLine adds the next line to buf, and stops keeping it past the size
// limit. The error is nil only if the line ended with a line break.
func (in *input) appendLine(buf []byte) ([]byte, error) {
	for {
		chunk, err := in.ReadSlice('\n')
		if len(buf) <= maxBytes+headBytes {
			buf = append(buf, chunk...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return buf, err
		}
	}
}

func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	if err != nil {
		return nil, cutShort(err)
	}
	return data, nil
}

func cutShort(err error) error {
	if errors.Is(err, errZipBomb) {
		return err
	}
	return fault.Failed("the file is truncated or damaged here ("+printable(err.Error())+")", "copy or export it again")
}

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

type crToLF struct{ r io.Reader }

func (c crToLF) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	for i, b := range p[:n] {
		if b == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
