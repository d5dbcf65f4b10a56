package source

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// An imapCursor is stored, so its fields are never renamed.
type imapCursor struct {
	Mailboxes map[string]*imapMark `json:"mailboxes"`
}

type imapMark struct {
	Validity uint32     `json:"uidvalidity"`
	Last     imap.UID   `json:"uid"`
	Owed     []imap.UID `json:"owed,omitempty"` // those up to Last that the server would not give
}

func (r *imapReader) Test(ctx context.Context) (string, error) {
	s, err := r.logIn(ctx, nil)
	if err != nil {
		return "", err
	}
	defer s.logOut()
	var counts []string
	err = s.eachMailbox(ctx, func(name string, found *imap.SelectData) error {
		counts = append(counts, display.Count(int(found.NumMessages), "message")+" in "+name)
		return nil
	})
	return strings.Join(counts, ", "), err
}

// An imapRead is one read in progress.
type imapRead struct {
	*imapSession
	cursor imapCursor
	yield  func(Step) bool
	stop   context.CancelFunc

	mailbox string
	mark    *imapMark
}

func (r *imapReader) Read(ctx context.Context, cursor json.RawMessage, yield func(Step) bool) error {
	wanted, stop := context.WithCancel(ctx)
	defer stop()
	s, err := r.logIn(wanted, nil)
	if err != nil {
		return err
	}
	defer s.logOut()
	read := imapRead{imapSession: s, yield: yield, stop: stop}
	if json.Unmarshal(cursor, &read.cursor) != nil || read.cursor.Mailboxes == nil {
		read.cursor.Mailboxes = map[string]*imapMark{}
	}
	if err := s.eachMailbox(wanted, read.readMailbox); wanted.Err() == nil {
		return err
	}
	return ctx.Err()
}

func (r *imapRead) readMailbox(name string, found *imap.SelectData) error {
	// Under a new UIDVALIDITY all is read again, and the store knows each message by its content.
	if r.mailbox, r.mark = name, r.cursor.Mailboxes[name]; r.mark == nil || r.mark.Validity != found.UIDValidity {
		r.mark = &imapMark{Validity: found.UIDValidity}
		r.cursor.Mailboxes[name] = r.mark
	}
	if found.NumMessages == 0 {
		return nil
	}
	unread, err := r.unread()
	if err != nil {
		return err
	}
	r.mark.Owed = slices.DeleteFunc(r.mark.Owed, func(uid imap.UID) bool { return !slices.Contains(unread, uid) })
	for uids := range slices.Chunk(unread, batchMessages) {
		if err := r.readSome(uids); err != nil {
			return err
		}
	}
	return nil
}

func (r *imapRead) unread() (uids []imap.UID, err error) {
	set := imap.UIDSetNum(r.mark.Owed...)
	set.AddRange(r.mark.Last+1, 0)
	criteria := imap.SearchCriteria{UID: []imap.UIDSet{set}}
	if !r.Since.IsZero() {
		criteria.Since = r.Since.UTC().AddDate(0, 0, -1) // the server compares days, in its own zone
	}
	err = r.conn.await(func() error {
		found, err := r.client.UIDSearch(&criteria, nil).Wait()
		if err == nil {
			uids = found.AllUIDs()
		}
		return err
	})
	slices.Sort(uids)
	// n:* matches the last message even when that is below n.
	return slices.DeleteFunc(uids, func(uid imap.UID) bool { return uid <= r.mark.Last && !slices.Contains(r.mark.Owed, uid) }), err
}

// name ends in .eml, which tells the format.
func (r *imapRead) name(uid imap.UID) string {
	return fmt.Sprintf("%s://%s/%s/%d.eml", r.server.Scheme, r.server.Host, r.mailbox, uid)
}

func (r *imapRead) give(step Step) error {
	if !r.yield(step) {
		r.stop()
		return context.Canceled
	}
	return nil
}

func (r *imapRead) warn(uid imap.UID, cause, remedy string) error {
	return r.give(Step{Part: new(format.Warning(r.name(uid), fault.Failed(cause, remedy)))})
}

func (r *imapRead) pass(uid imap.UID) {
	r.mark.Last = max(r.mark.Last, uid)
	r.mark.Owed = slices.DeleteFunc(r.mark.Owed, func(owed imap.UID) bool { return owed == uid })
}

func (r *imapRead) giveCursor() error {
	cursor, err := json.Marshal(r.cursor)
	if err != nil {
		return err
	}
	return r.give(Step{Cursor: cursor})
}
