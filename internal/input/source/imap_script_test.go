//go:build unix

package source

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
)

// scriptedIMAP does what Dovecot will not, over a pipe that may pass for
// loopback. answer returns untagged lines and a verdict.
func scriptedIMAP(t *testing.T, onLoopback bool, answer func(command string) (lines, verdict string)) *imapTrial {
	r := newIMAPTrial(t, Spec{Location: "imap://mail.invalid"}, "sesame")
	r.dial = func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go func() {
			defer server.Close()
			fmt.Fprint(server, "* OK [CAPABILITY IMAP4rev1] ready\r\n")
			for commands := bufio.NewScanner(server); commands.Scan(); {
				tag, command, _ := strings.Cut(commands.Text(), " ")
				lines, verdict := "", "BAD unknown"
				if command != "STARTTLS" {
					lines, verdict = answer(command)
				}
				fmt.Fprint(server, lines, tag, " ", verdict, "\r\n")
			}
		}()
		if onLoopback {
			return loopbackPipe{client}, nil
		}
		return client, nil
	}
	return r
}

type loopbackPipe struct{ net.Conn }

func (loopbackPipe) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv6loopback} }

func TestIMAPKeepsThePasswordFromPlainTextAndErrors(t *testing.T) {
	r := scriptedIMAP(t, false, func(command string) (string, string) {
		if strings.Contains(command, "sesame") {
			t.Error("the password was sent in plain text")
		}
		return "", "OK done"
	})
	r.explains(r.read(), "does not offer STARTTLS")
	r = scriptedIMAP(t, true, func(command string) (string, string) { return "", "NO not " + command })
	r.explains(r.read(), "not LOGIN")
}

func TestIMAPAsksAgainForAMessageThatWasRefused(t *testing.T) {
	var mended atomic.Bool
	r := scriptedIMAP(t, true, func(command string) (string, string) {
		words := strings.Fields(command)
		switch {
		case words[0] == "EXAMINE":
			return "* 2 EXISTS\r\n* OK [UIDVALIDITY 7] ok\r\n", "OK done"
		case strings.HasPrefix(command, "UID SEARCH"):
			return "* SEARCH 1 2\r\n", "OK done"
		case strings.Contains(command, "RFC822.SIZE"):
			return "* 1 FETCH (UID 1 RFC822.SIZE 99)\r\n* 2 FETCH (UID 2 RFC822.SIZE 99)\r\n", "OK done"
		case !strings.Contains(command, "BODY.PEEK[]"):
			return "", "OK [CAPABILITY IMAP4rev1] done"
		case words[2] == "2" || mended.Load():
			m := letter(words[2], "Hello.")
			return fmt.Sprintf("* %s FETCH (UID %[1]s BODY[] {%d}\r\n%s)\r\n", words[2], len(m), m), "OK done"
		}
		return "", "NO damaged"
	})
	r.gives("2")
	r.explains(errors.Join(r.warnings...), "1.eml: the server did not give it (damaged)")
	mended.Store(true)
	r.gives("1")
	r.gives()
}
