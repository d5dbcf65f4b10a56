//go:build slow && unix

package e2e

import (
	"bytes"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

func TestTruncatedMbox(t *testing.T) {
	u := newUser(t)
	messages := mail(3)
	start, _, _ := bytes.Cut(mbox(messages[2]), []byte("Subject:"))
	path := u.write("cut.mbox", mbox(messages[:2]...), start)
	u.start("ingest", path).exits(1).says(path, "message 3", "truncated")
	u.holdsOnce(messages[:2])
	u.run("ingest", u.write("cut.mbox", mbox(messages...)))
	u.holdsOnce(messages)
}

func TestInvalidBytes(t *testing.T) {
	u := newUser(t)
	messages := mail(3)
	messages[1].Text = "The \xff\xfe price \xc3\x28 has changed.\n"
	path := u.write("bytes.mbox", mbox(messages...))
	u.run("ingest", path).says(path, "message 2", "not valid text")
	u.holdsOnce(messages)
}

func TestOversizedMessage(t *testing.T) {
	for name, c := range map[string]struct {
		format corpus.Format
		where  string
	}{"big.mbox": {corpus.Mbox, "message 2"}, "big.jsonl": {corpus.JSONLines, "line 2"}} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			m := mail(3)
			m[1].Text = strings.Repeat(strings.Repeat("x", 1023)+"\n", 64<<10+1)
			path := u.write(name, c.format(m[0]), c.format(m[1]), c.format(m[2]))
			u.start("ingest", path).exits(1).says(path, c.where, "64 MiB")
			u.holdsOnce([]corpus.Message{m[0], m[2]})
		})
	}
}

func TestBrokenLock(t *testing.T) {
	u := newUser(t)
	u.start("believe", "key", "the only reading", "--alt", "The only reading").exits(2).says("alternatives")
	u.has(0, "beliefs")
}
