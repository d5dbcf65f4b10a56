package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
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

const (
	largestMessage = 64 << 20
	// A batch is held whole before any of it is given, so that a message cut
	// short is never stored, and a busy store never looks like a silent server.
	batchMessages = 200
	batchBytes    = 4 << 20
	// mostOwed refusals mean that the fault is the server's, not a message's.
	mostOwed = 50
)

var (
	sizeOnly     = imap.FetchOptions{UID: true, RFC822Size: true}
	wholeMessage = imap.FetchOptions{UID: true, Flags: true, InternalDate: true, BodySection: []*imap.FetchItemBodySection{{Peek: true}}}
)

// fetch leaves out a message that has been deleted meanwhile.
func (r *imapRead) fetch(uids []imap.UID, what imap.FetchOptions) (map[imap.UID]*imapclient.FetchMessageBuffer, error) {
	byUID := map[imap.UID]*imapclient.FetchMessageBuffer{}
	return byUID, r.conn.await(func() error {
		messages, err := r.client.Fetch(imap.UIDSetNum(uids...), &what).Collect()
		for _, m := range messages {
			byUID[m.UID] = m
		}
		return err
	})
}

// readSome asks for sizes first, and then for as many messages at a time as fit a batch.
func (r *imapRead) readSome(uids []imap.UID) error {
	sizes, err := r.fetch(uids, sizeOnly)
	if err != nil && !isRefusal(err) {
		return err
	}
	size := func(uid imap.UID) int64 {
		if m := sizes[uid]; m != nil {
			return m.RFC822Size
		}
		return batchBytes // unknown, so it comes alone
	}
	for len(uids) > 0 {
		n, total := 1, size(uids[0])
		for ; n < len(uids) && total+size(uids[n]) <= batchBytes; n++ {
			total += size(uids[n])
		}
		if total > largestMessage {
			r.pass(uids[0])
			err = r.warn(uids[0], fmt.Sprintf("passed over, as its %d MiB is more than the limit of 64 MiB", (total-1)>>20+1), "save its text and ingest that")
		} else {
			err = r.readBatch(uids[:n])
		}
		if err == nil {
			err = r.giveCursor()
		}
		if err != nil {
			return err
		}
		uids = uids[n:]
	}
	return nil
}

func (r *imapRead) readBatch(uids []imap.UID) error {
	messages, refusal := r.fetch(uids, wholeMessage)
	if refusal != nil && !isRefusal(refusal) {
		return refusal
	}
	for _, uid := range uids {
		var err error
		switch m := messages[uid]; {
		case m != nil && len(m.BodySection) > 0 && len(m.BodySection[0].Bytes) > 0:
			err = r.giveMessage(m)
		case len(uids) > 1:
			err = r.readBatch([]imap.UID{uid})
		default:
			err = r.owe(uid, cmp.Or[error](refusal, &imap.Error{Text: "nothing came"}))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// owe keeps one message that the server will not give from holding up those after it.
func (r *imapRead) owe(uid imap.UID, refusal error) error {
	if len(r.mark.Owed) >= mostOwed && !slices.Contains(r.mark.Owed, uid) {
		return refusal
	}
	r.pass(uid)
	r.mark.Owed = append(r.mark.Owed, uid)
	return r.warn(uid, "the server did not give it ("+r.quote(refusal)+")", "it will be asked for again at the next read")
}

func (r *imapRead) giveMessage(m *imapclient.FetchMessageBuffer) error {
	flagged := func(flags string) bool {
		return slices.ContainsFunc(m.Flags, func(flag imap.Flag) bool { return text.Among(strings.ToLower(string(flag)), flags) })
	}
	o := r.formatOptions(r.around).Filed(flagged(`\deleted \draft`) || flagged("$junk junk $phishing") && !flagged("$notjunk nonjunk"))
	// Whoever names such a mailbox means to read it, and whoever says "not junk" overrules the filter.
	o.WithJunk = o.WithJunk || format.IsJunkMailbox(r.mailbox) || flagged("$notjunk nonjunk") && !flagged(`\deleted \draft`)
	part := format.Message(r.name(m.UID), asDelivered(m.BodySection[0].Bytes, m.InternalDate), o)
	if err := r.give(Step{Part: new(part.Since(r.Since))}); err != nil {
		return err
	}
	r.pass(m.UID)
	return nil
}

// asDelivered adds the fields that a delivery would. With them it is mail,
// whatever its content looks like, and has a time even with no Date. They are no
// part of its identity.
func asDelivered(raw []byte, received time.Time) []byte {
	raw = bytes.TrimPrefix(raw, []byte("\uFEFF"))
	if first, rest, _ := bytes.Cut(raw, []byte("\n")); bytes.HasPrefix(first, []byte("From ")) && !bytes.HasPrefix(first, []byte("From :")) {
		raw = rest // left by an import from mbox
	}
	return slices.Concat([]byte("Return-Path: <>\r\nReceived: by imap; "+received.Format(time.RFC1123Z)+"\r\n"), raw)
}
