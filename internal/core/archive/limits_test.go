package archive

import (
	"bufio"
	"errors"
	"strings"
	"testing"
)

func TestALongLineIsJoinedOnlyIfItFits(t *testing.T) {
	const most = 100
	for size, want := range map[int]error{most: nil, most + 1: bufio.ErrTooLong} {
		text := strings.Repeat("0123456789", 11)[:size-1] + "\n"
		line, err := readLine(bufio.NewReaderSize(strings.NewReader(text+"next"), 16), most)
		if !errors.Is(err, want) || err == nil && string(line) != text {
			t.Errorf("%d bytes: %q, %v", size, line, err)
		}
	}
}
