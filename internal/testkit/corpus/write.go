package corpus

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// A Format spells a message as one record of a file.
type Format func(Message) []byte

// Mail is a message by itself, as in a Maildir.
func Mail(m Message) []byte {
	out := fmt.Appendf(nil, "From: %s\nTo: Reader <reader@home.example>\nSubject: %s\nDate: %s\nMessage-ID: <%s>\n",
		m.Author, m.Subject, m.Time.Format(time.RFC1123Z), m.ID)
	if m.Parent != "" {
		out = fmt.Appendf(out, "In-Reply-To: <%s>\nReferences: <%s>\n", m.Parent, m.Thread)
	}
	return fmt.Appendf(out, "Content-Type: text/plain; charset=utf-8\n\n%s", m.Text)
}

// Mbox is the mbox format.
func Mbox(m Message) []byte {
	return fmt.Appendf(nil, "From MAILER-DAEMON %s\n%s\n", m.Time.Format(time.ANSIC), strings.ReplaceAll(string(Mail(m)), "\nFrom ", "\n>From "))
}

// JSONLines is the JSON Lines format.
func JSONLines(m Message) []byte {
	line, _ := json.Marshal(m) // strings and a present-day time always encode
	return append(line, '\n')
}

// A Size is reached when a file has at least this many messages and bytes.
type Size struct {
	Messages int
	Bytes    int64
}

// WriteFile writes a seed's first messages to path, and returns the exact size.
func WriteFile(path string, format Format, seed uint64, least Size) (written Size, err error) {
	file, err := os.Create(path)
	if err != nil {
		return written, err
	}
	out := bufio.NewWriter(file)
	for m := range Messages(seed) {
		if written.Messages >= least.Messages && written.Bytes >= least.Bytes {
			break
		}
		n, err := out.Write(format(m))
		if err != nil {
			break // Flush reports it
		}
		written.Messages++
		written.Bytes += int64(n)
	}
	return written, errors.Join(out.Flush(), file.Close())
}
