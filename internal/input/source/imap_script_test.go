//go:build unix

package source

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode"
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

// mailboxOf answers for a mailbox of so many messages, and looks at no more than the newest limit of them in one search.
func mailboxOf(messages, limit int) func(string) (string, string) {
	return func(command string) (lines, verdict string) {
		words := strings.Fields(command)
		switch {
		case words[0] == "EXAMINE":
			return fmt.Sprintf("* %d EXISTS\r\n* OK [UIDVALIDITY 7] ok\r\n", messages), "OK done"
		case words[0] != "UID":
			return "", fmt.Sprintf("OK [CAPABILITY IMAP4rev1 MESSAGELIMIT=%d] done", limit)
		}
		var uids []int
		for span := range strings.SplitSeq(words[slices.IndexFunc(words, func(w string) bool { return unicode.IsDigit(rune(w[0])) })], ",") {
			from, to, _ := strings.Cut(strings.ReplaceAll(span, "*", fmt.Sprint(messages)), ":")
			first, _ := strconv.Atoi(from)
			last, _ := strconv.Atoi(cmp.Or(to, from))
			for uid := min(first, last); uid <= min(max(first, last), messages); uid++ {
				uids = append(uids, uid)
			}
		}
		if words[1] == "SEARCH" {
			return strings.TrimSpace("* SEARCH "+strings.Trim(fmt.Sprint(uids[max(0, len(uids)-limit):]), "[]")) + "\r\n", "OK done"
		}
		for _, uid := range uids {
			m := letter(fmt.Sprint(uid), "Hello.")
			lines += fmt.Sprintf("* %d FETCH (UID %[1]d RFC822.SIZE %d BODY[] {%[2]d}\r\n%s)\r\n", uid, len(m), m)
		}
		return lines, "OK done"
	}
}

func TestIMAPReadsAllOfAPartialSearchNewestFirst(t *testing.T) {
	r := scriptedIMAP(t, true, mailboxOf(1500, 1000))
	if err := r.read(); err != nil || len(r.items) != 1500 || r.items[0].Title != "1500" || r.items[1499].Title != "1" {
		t.Fatalf("read %d, %v", len(r.items), err)
	}
	r.gives()
}

func TestIMAPLeavesTheBacklogForAnotherDay(t *testing.T) {
	r := scriptedIMAP(t, true, mailboxOf(3, 10))
	today := time.Now()
	r.around.Now = func() time.Time { return today }
	r.cursor = fmt.Appendf(nil, `{"day":%q,"bytes":%d,"mailboxes":{"INBOX":{"uidvalidity":7,"uid":2,"older":2}}}`, today.UTC().Format(time.DateOnly), dailyBytes)
	r.gives("3")
	today = today.AddDate(0, 0, 1)
	r.gives("2", "1")
}

func TestIMAPConnectsAgainWhenExchangeHasNoMailboxBehindIt(t *testing.T) {
	for _, failure := range [][2]string{{"", "BAD User is authenticated but not connected."}, {`* OK [Error="Mailbox moved" AuthResult=0 Proxy=x:993:SSL]` + "\r\n", "OK done"}} {
		var failures atomic.Int32
		r := scriptedIMAP(t, true, func(command string) (string, string) {
			if strings.HasPrefix(command, "EXAMINE") && failures.Add(-1) >= 0 {
				return failure[0], failure[1]
			}
			return mailboxOf(1, 10)(command)
		})
		failures.Store(1)
		r.gives("1")
		failures.Store(100)
		r.explains(r.read(), "turn IMAP on")
	}
}
