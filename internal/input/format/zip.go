package format

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A zip may unpack to zipRatio times its size, or to zipFloor if that is more. Mail and text shrink to about a fifth.
const (
	zipRatio   = 50
	zipFloor   = 128 << 20
	mostNested = 4 // zips and attached messages, one inside another
)

var (
	errZipBomb = fault.TooLarge("unpacks to more than the limit for a zip, which is 50 times its size or 128 MiB", "if you trust it, unzip it and read the folder")
	errNested  = fault.TooLarge("is nested deeper than the limit of 4 zips or attachments", "save it as a file of its own")
	errLocked  = fault.Failed("is encrypted", "save a copy without its password")
)

func looksLikeZip(head []byte) bool { return bytes.HasPrefix(head, []byte(zipMagic)) }

// cutZip reads each member as a file. Those of a zip on disk are streamed, so a Takeout of any size can be read.
func cutZip(in *input, emit func(Part) bool) {
	files, err := in.openZip()
	if err != nil {
		emit(failed(in.name, err))
		return
	}
	members := slices.DeleteFunc(slices.Clone(files.File), func(f *zip.File) bool {
		return f.FileInfo().IsDir() || f.UncompressedSize64 == 0 || strings.HasPrefix(path.Base(f.Name), ".") || strings.HasPrefix(f.Name, "__MACOSX/")
	})
	for _, member := range members {
		if !in.cutMember(files, member, emit) {
			return
		}
	}
	if len(members) == 0 {
		emit(skipped(in.name, errEmpty))
	}
}

func (in *input) openZip() (*zip.Reader, error) {
	whole := in.onDisk
	if whole == nil {
		data, err := readAll(in)
		if err != nil {
			return nil, err
		}
		whole = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	if in.options.room == nil {
		in.options.room = new(max(zipRatio*whole.Size(), zipFloor))
	}
	if in.options.depth++; in.options.depth > mostNested {
		return nil, errNested
	}
	files, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return nil, fault.Failed(fmt.Sprintf("is a zip that is truncated or damaged (%.120s)", oneLine(err.Error())), "download or copy it again")
	}
	return files, nil
}

func (in *input) cutMember(files *zip.Reader, member *zip.File, emit func(Part) bool) (going bool) {
	name := path.Clean("/" + strings.ReplaceAll(clean(member.Name), `\`, "/"))
	from := origin{
		name: in.name + name, location: in.location + name, modified: in.modified, options: in.options,
		folder: &folder{files, in.location, strings.TrimPrefix(path.Dir(name), "/")}, inMaildir: isMessageFolder(path.Base(path.Dir(name))),
	}
	if member.Modified.Year() > 1980 { // the earliest that a zip can say
		from.modified = member.Modified
	}
	const encrypted = 1
	if member.Flags&encrypted != 0 {
		return emit(failed(from.name, errLocked))
	}
	if err := in.options.spend(member.UncompressedSize64); err != nil {
		return emit(failed(from.name, err))
	}
	content, err := member.Open()
	if err != nil {
		return emit(failed(from.name, cutShort(err)))
	}
	defer content.Close()
	going = true
	from.cut(content, nil, func(p Part) bool {
		if p.location == "" {
			p.location = from.location
		}
		going = emit(p)
		return going
	})
	return going
}

// spend takes unpacked bytes from what the zips around an input may still give.
func (o Options) spend(size uint64) error {
	if o.room == nil {
		return nil
	}
	if size > uint64(*o.room) {
		return errZipBomb
	}
	*o.room -= int64(size)
	return nil
}

// spendOn counts what an office file in a zip will unpack to, which the zip's own sizes do not show.
func (o Options) spendOn(data []byte) error {
	if o.room == nil || !looksLikeZip(data) {
		return nil
	}
	var size uint64
	if files, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil { // or its reader will say what is wrong
		for _, part := range files.File {
			size += min(part.UncompressedSize64, maxBytes)
		}
	}
	return o.spend(min(size, maxBytes))
}

// A spending reader does the same for a gzipped member, as it is read.
type spending struct {
	io.Reader
	options Options
}

func (s spending) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if over := s.options.spend(uint64(n)); over != nil {
		*s.options.room = 0
		return 0, over
	}
	return n, err
}
