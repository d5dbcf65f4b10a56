package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// A fetchCursor is what the last good read of a feed or calendar found.
type fetchCursor struct {
	// Place is each item's Location. It outlasts a move, since only its own place can change an item back.
	Place        string          `json:"place"`
	ETag         []byte          `json:"etag,omitempty"` // which need not be UTF-8
	LastModified string          `json:"last_modified,omitempty"`
	Sum          string          `json:"sum,omitempty"`
	Masthead     format.Masthead `json:"masthead,omitzero"`
	DAV          davCursor       `json:"dav,omitzero"`
}

func (f *fetcher) resume(cursor json.RawMessage) (c fetchCursor) {
	if json.Unmarshal(cursor, &c) != nil {
		c = fetchCursor{} // reading it all again repeats nothing
	}
	c.Place = cmp.Or(c.Place, Shown(f.Location))
	return c
}

func (c fetchCursor) encoded() json.RawMessage {
	data, _ := json.Marshal(c) // none of its fields can fail
	return data
}

// advance moves the cursor past a fetch, and reports whether the body is a new one.
func (c *fetchCursor) advance(got webAnswer) bool {
	if got.unchanged {
		return false
	}
	was := c.Sum
	c.ETag, c.LastModified, c.Sum = []byte(got.header.Get("ETag")), got.header.Get("Last-Modified"), bodySum(got.body)
	return c.Sum != was
}

func bodySum(data []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(data)) }

// get reads the source's location, unless its server says that it is as the cursor left it.
func (f *fetcher) get(ctx context.Context, c fetchCursor, accept string) (webAnswer, error) {
	if !isAddress(f.Location) {
		body, err := readPlainFile(f.Location)
		return webAnswer{body: body}, err
	}
	header := http.Header{"Accept": {accept + ", */*;q=0.5"}}
	if len(c.ETag) > 0 {
		header.Set("If-None-Match", string(c.ETag))
	}
	if c.LastModified != "" {
		header.Set("If-Modified-Since", c.LastModified)
	}
	return f.do(ctx, fetchRequest{method: http.MethodGet, address: f.Location, header: header})
}

func checkPlainFile(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return pathFault(path, err)
	}
	if !info.Mode().IsRegular() {
		return fault.Invalid(path+" is not a file", "name one file, or add a folder with `source add folder`")
	}
	return nil
}

func readPlainFile(path string) ([]byte, error) {
	if err := checkPlainFile(path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, pathFault(path, err)
	}
	defer file.Close()
	return format.Unpack(path, file)
}
