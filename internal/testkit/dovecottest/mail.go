//go:build unix

package dovecottest

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// folder makes a mailbox's Maildir if need be, and returns its path within the server's.
func (s *Server) folder(mailbox string) string {
	folder := "mail"
	if mailbox != "INBOX" {
		folder = filepath.Join(folder, "."+mailbox)
	}
	for _, name := range []string{"", "cur", "new", "tmp"} {
		s.must(os.MkdirAll(s.path(folder, name), 0o700))
		s.must(os.Chown(s.path(folder, name), s.uid, s.gid))
	}
	return folder
}

// Deliver puts messages in a mailbox as a mail server would, and makes the mailbox if need be.
func (s *Server) Deliver(mailbox string, messages ...[]byte) {
	folder := s.folder(mailbox)
	for _, m := range messages {
		s.serial++
		name := fmt.Sprintf("%d.test", 1_000_000_000+s.serial)
		s.write(filepath.Join(folder, "tmp", name), m)
		s.must(os.Rename(s.path(folder, "tmp", name), s.path(folder, "new", name)))
	}
}

// ChangeUIDValidity restarts the server with a mailbox numbered afresh, as after
// a restore in which its oldest messages were lost.
func (s *Server) ChangeUIDValidity(mailbox string, lost int) {
	s.Stop()
	folder := s.folder(mailbox)
	indexes, _ := filepath.Glob(s.path(folder, "dovecot*"))
	lists, _ := filepath.Glob(s.path("mail", "dovecot.list*"))
	messages, _ := filepath.Glob(s.path(folder, "*", "*.test*"))
	for _, paths := range [][]string{indexes, lists, messages[:lost]} {
		for _, path := range paths {
			s.must(os.RemoveAll(path))
		}
	}
	s.serial++
	s.write(filepath.Join(folder, "dovecot-uidlist"), fmt.Appendf(nil, "3 V%d N1\n", s.serial))
	s.Restart()
}

// Flags returns each message's flags. One that no client has touched has only \Recent.
func (s *Server) Flags(mailbox string) (flags [][]imap.Flag) {
	client, err := imapclient.DialInsecure(s.StartTLS, nil)
	s.must(err)
	defer client.Close()
	s.must(client.Login(User, s.Password).Wait())
	_, err = client.Select(mailbox, &imap.SelectOptions{ReadOnly: true}).Wait()
	s.must(err)
	messages, err := client.Fetch(imap.SeqSet{{Start: 1}}, &imap.FetchOptions{Flags: true}).Collect()
	s.must(err)
	for _, m := range messages {
		flags = append(flags, m.Flags)
	}
	return flags
}
