package remote

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
)

// A Terminal passes on a server's text a line at a time, with no control
// character but those of display.Style's colours.
type Terminal struct {
	To     io.Writer
	Colour bool
	rest   []byte
}

func (t *Terminal) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if end > 0 {
		if t.rest = append(t.rest, p[:end]...); t.Flush() != nil {
			return 0, io.ErrClosedPipe
		}
	}
	t.rest = append(t.rest, p[end:]...)
	return len(p), nil
}

// Flush writes a line that has not ended.
func (t *Terminal) Flush() error {
	var safe strings.Builder
	for i, part := range strings.Split(string(t.rest), "\x1b[") {
		code, _, ended := strings.Cut(part, "m")
		if i > 0 && t.Colour && ended && slices.Contains([]string{"0", "1", "2", "33", "36"}, code) {
			safe.WriteString("\x1b")
		}
		if i > 0 {
			safe.WriteString("[")
		}
		safe.WriteString(display.Lines(part))
	}
	t.rest = t.rest[:0]
	return pass(t.To, []byte(safe.String()))
}
