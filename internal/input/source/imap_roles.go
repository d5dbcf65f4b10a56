package source

import (
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
)

// A mailbox can be named by its role, since its real name follows the account's language.
const (
	allMail = string(imap.MailboxAttrAll)
	archive = string(imap.MailboxAttrArchive)
	drafts  = string(imap.MailboxAttrDrafts)
)

// resolve returns the real name of a mailbox, or "" for a role that none has. The inbox stands in for all mail.
func (s *imapSession) resolve(name string) (string, error) {
	role, byRole := strings.CutPrefix(name, `\`)
	if !byRole {
		return name, nil
	}
	if s.listed == nil {
		err := s.conn.await(func() (err error) {
			s.listed, err = s.client.List("", "*", nil).Collect()
			return err
		})
		if err != nil {
			return "", err
		}
	}
	for _, has := range []func(*imap.ListData) bool{
		func(m *imap.ListData) bool {
			return slices.ContainsFunc(m.Attrs, func(a imap.MailboxAttr) bool { return strings.EqualFold(string(a), name) })
		},
		func(m *imap.ListData) bool { return strings.EqualFold(m.Mailbox, role) }, // Exchange marks few roles
	} {
		if i := slices.IndexFunc(s.listed, has); i >= 0 {
			return s.listed[i].Mailbox, nil
		}
	}
	if strings.EqualFold(name, allMail) {
		return inbox, nil
	}
	return "", nil
}

// draftIDs returns the Message-IDs of the drafts. Gmail has them in All Mail too, where they may have no flag.
func (s *imapSession) draftIDs() (map[string]bool, error) {
	name, err := s.resolve(drafts)
	if name == "" {
		return nil, err
	}
	found, err := s.examine(name)
	if err != nil || found.NumMessages == 0 {
		return nil, err
	}
	ids := map[string]bool{}
	return ids, s.conn.await(func() error {
		messages, err := s.client.Fetch(imap.SeqSet{{Start: 1, Stop: found.NumMessages}}, &imap.FetchOptions{Envelope: true}).Collect()
		for _, m := range messages {
			if m.Envelope != nil && m.Envelope.MessageID != "" {
				ids[m.Envelope.MessageID] = true
			}
		}
		return err
	})
}
