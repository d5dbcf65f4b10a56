package page

import (
	"bufio"
	"bytes"
	"io"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// Recognises reports whether a file is a page that Write wrote, in this release or an earlier one.
func Recognises(file io.Reader) bool {
	const opening = "<!doctype html>"
	in := bufio.NewReader(file)
	if head, _ := in.Peek(len(opening)); string(head) != opening {
		return false
	}
	all, err := io.ReadAll(in)
	return err == nil && bytes.Contains(all, []byte(`<footer class="colophon">`+item.Signoff+"</footer>"))
}
