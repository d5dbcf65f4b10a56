// Package recording reads the intervals between heartbeats from the files that
// heart-rate apps export.
package recording

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// MaxBytes is the most that a recording may hold, packed or unpacked.
const MaxBytes = 16 << 20

// A Recording is one unbroken run of beats.
type Recording struct {
	Intervals []float64 // milliseconds
}

// Read reads a text file of intervals, which may be in a gzip or zip file.
func Read(name string) (Recording, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Recording{}, fault.NotFound("there is no file "+name, "check the path")
	} else if err != nil {
		return Recording{}, unreadable(name, err)
	}
	defer func() { _ = file.Close() }()
	data, err := readAll(name, file)
	if err != nil {
		return Recording{}, err
	}
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readZip(name, data)
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		unpacked, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return Recording{}, unreadable(name, err)
		}
		if data, err = readAll(name, unpacked); err != nil {
			return Recording{}, err
		}
	}
	return decode(name, data)
}

func readAll(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, unreadable(name, err)
	}
	if len(data) > MaxBytes {
		return nil, tooLarge(name)
	}
	return data, nil
}

func decode(name string, data []byte) (Recording, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return Recording{}, unreadable(name, err)
	}
	intervals, err := parse(norm.NFKC.String(string(text)))
	if unclear, ok := errors.AsType[*fault.Error](err); ok {
		return Recording{}, fault.Invalid(name+" "+unclear.Cause, unclear.Remedy)
	}
	return Recording{Intervals: intervals}, err
}

// readZip reads the one recording in a zip file. Several are never joined,
// since the step from one to the next is no heartbeat.
func readZip(name string, data []byte) (Recording, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return Recording{}, unreadable(name, err)
	}
	var found Recording
	var foundIn string
	refusal := fault.Invalid(name+" holds no recording", exportRemedy)
	room := uint64(MaxBytes)
	for _, member := range archive.File {
		if member.FileInfo().IsDir() || strings.HasPrefix(path.Base(member.Name), ".") {
			continue
		}
		if member.UncompressedSize64 > room {
			return Recording{}, tooLarge(name)
		}
		room -= member.UncompressedSize64
		label := member.Name + " in " + name
		content, err := readMember(label, member)
		if err != nil {
			return Recording{}, err
		}
		switch r, err := decode(label, content); {
		case err != nil:
			refusal = err
		case foundIn != "":
			return Recording{}, fault.Invalid(fmt.Sprintf("%s holds several recordings, such as %s and %s", name, foundIn, member.Name), "unpack it and name one")
		default:
			found, foundIn = r, member.Name
		}
	}
	if foundIn == "" {
		return Recording{}, refusal
	}
	return found, nil
}

func readMember(label string, member *zip.File) ([]byte, error) {
	r, err := member.Open()
	if err != nil {
		return nil, unreadable(label, err)
	}
	defer func() { _ = r.Close() }()
	return readAll(label, r)
}

func unreadable(name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fault.Invalid(fmt.Sprintf("%s cannot be read: %v", name, err), "name a whole, readable file")
}

func tooLarge(name string) error {
	return fault.TooLarge(fmt.Sprintf("%s holds more than %d MiB", name, MaxBytes>>20), "split it into shorter recordings")
}
