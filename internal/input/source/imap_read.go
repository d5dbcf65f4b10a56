package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/mail"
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
	// Bytes is how much was fetched on a Day.
	Day   string `json:"day,omitempty"`
	Bytes int64  `json:"bytes,omitempty"`
}

// dailyBytes is where a day's reading of older mail stops. Gmail locks an account out at 2,500 MB, from all its programs together.
const dailyBytes = 1000 << 20

type imapMark struct {
	Validity uint32     `json:"uidvalidity"`
	Last     imap.UID   `json:"uid"`
	Owed     []imap.UID `json:"owed,omitempty"` // those up to Last that the server would not give
	// Older is the highest UID that a first read, which works backwards, has yet to reach. It is 0 once that is done.
	Older imap.UID `json:"older,omitempty"`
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

	mailbox   string
	mark      *imapMark
	backwards bool
	backlog   int
	drafts    map[string]bool
}

func (r *imapReader) Read(ctx context.Context, cursor json.RawMessage, yield func(Step) bool) (err error) {
	const mostConnections = 3
	wanted, stop := context.WithCancel(ctx)
	defer stop()
	read := imapRead{yield: yield, stop: stop}
	if json.Unmarshal(cursor, &read.cursor) != nil || read.cursor.Mailboxes == nil {
		read.cursor.Mailboxes = map[string]*imapMark{}
	}
	if today := r.around.Now().UTC().Format(time.DateOnly); read.cursor.Day != today {
		read.cursor.Day, read.cursor.Bytes = today, 0
	}
	for range mostConnections {
		if read.imapSession, err = r.logIn(wanted, nil); err == nil {
			err = read.readAll(wanted)
			read.logOut()
		}
		if _, again := errors.AsType[detached](err); !again {
			break
		}
	}
	if wanted.Err() != nil {
		return ctx.Err()
	}
	return err
}

// readAll reads what is new in every mailbox, and only then goes back for what is older.
func (r *imapRead) readAll(ctx context.Context) (err error) {
	if r.backlog = 0; !r.WithJunk && slices.Contains(r.Mailboxes, allMail) {
		if r.drafts, err = r.draftIDs(); err != nil && !isRefusal(err) {
			return r.explain(ctx, err)
		}
	}
	refused := r.eachMailbox(ctx, r.readNew)
	if _, onlyRefused := errors.AsType[mailboxRefusal](refused); refused != nil && !onlyRefused {
		return refused
	}
	for _, mark := range r.cursor.Mailboxes {
		if mark.Older > 0 {
			err = r.eachMailbox(ctx, r.readOlder)
			break
		}
	}
	if err == nil {
		err = r.give(Step{Backlog: new(r.backlog)})
	}
	return cmp.Or(refused, err)
}

func (r *imapRead) readNew(name string, found *imap.SelectData) (err error) {
	// Under a new UIDVALIDITY all is read again, and the store knows each message by its content.
	if r.mailbox, r.mark, r.backwards = name, r.cursor.Mailboxes[name], false; r.mark == nil || r.mark.Validity != found.UIDValidity {
		highest, err := r.highest(found)
		if err == nil {
			r.cursor.Mailboxes[name] = &imapMark{Validity: found.UIDValidity, Last: highest, Older: highest}
			err = r.giveCursor()
		}
		return err
	}
	if found.NumMessages == 0 {
		return nil
	}
	var unread []imap.UID
	if len(r.mark.Owed) > 0 {
		if unread, err = r.ask(imap.UIDSetNum(r.mark.Owed...)); err != nil {
			return err
		}
		r.mark.Owed = slices.DeleteFunc(r.mark.Owed, func(uid imap.UID) bool { return !slices.Contains(unread, uid) })
	}
	fresh, err := r.search(r.mark.Last+1, math.MaxUint32)
	if err != nil {
		return err
	}
	_, err = r.readThese(append(slices.Clone(r.mark.Owed), fresh...))
	return err
}

// highest returns the UID of the mailbox's last message.
func (r *imapRead) highest(found *imap.SelectData) (uid imap.UID, err error) {
	if found.UIDNext > 0 || found.NumMessages == 0 {
		return max(found.UIDNext, 1) - 1, nil
	}
	all, err := r.search(1, math.MaxUint32)
	return slices.Max(append(all, 0)), err
}

func (r *imapRead) readOlder(name string, found *imap.SelectData) error {
	if r.mailbox, r.mark, r.backwards = name, r.cursor.Mailboxes[name], true; r.mark == nil || r.mark.Validity != found.UIDValidity || r.mark.Older == 0 {
		return nil
	}
	older, err := r.search(1, r.mark.Older)
	if err != nil {
		return err
	}
	slices.Reverse(older)
	left, err := r.readThese(older)
	if r.backlog += left; err != nil || left > 0 {
		return err
	}
	r.mark.Older = 0
	return r.giveCursor()
}

// search returns the UIDs from first to last, in order. A server may answer for only some messages
// at a time (RFC 9738), so it asks again on each side of an answer until nothing more comes.
func (r *imapRead) search(first, last imap.UID) ([]imap.UID, error) {
	if first > last || first == 0 {
		return nil, nil
	}
	set := imap.UIDSet{{Start: first, Stop: last}}
	if last == math.MaxUint32 {
		set[0].Stop = 0 // a star, which matches the last message even when that is below first
	}
	found, err := r.ask(set)
	if found = slices.DeleteFunc(found, func(uid imap.UID) bool { return uid < first || uid > last }); err != nil || len(found) == 0 {
		return nil, err
	}
	below, err := r.search(first, found[0]-1)
	if err != nil {
		return nil, err
	}
	above, err := r.search(found[len(found)-1]+1, last)
	return slices.Concat(below, found, above), err
}

func (r *imapRead) ask(set imap.UIDSet) (uids []imap.UID, err error) {
	err = r.conn.await(func() error {
		criteria := imap.SearchCriteria{UID: []imap.UIDSet{set}}
		// A server with a limit counts the messages that it looks at, so an empty answer would prove nothing.
		if !r.earliest().IsZero() && !r.limitsSearches() {
			criteria.Since = r.earliest().UTC().AddDate(0, 0, -1) // the server compares days, in its own zone
		}
		found, err := r.client.UIDSearch(&criteria, nil).Wait()
		if err == nil {
			uids = found.AllUIDs()
		}
		return err
	})
	slices.Sort(uids)
	return uids, err
}

func (r *imapRead) limitsSearches() bool {
	for name := range r.client.Caps() {
		if strings.HasPrefix(strings.ToUpper(string(name)), "MESSAGELIMIT=") {
			return true
		}
	}
	return false
}

// readThese returns how many it has left for another day.
func (r *imapRead) readThese(uids []imap.UID) (left int, err error) {
	for len(uids) > 0 && err == nil && !r.paused() {
		var n int
		n, err = r.readSome(uids[:min(len(uids), batchMessages)])
		uids = uids[n:]
	}
	return len(uids), err
}

func (r *imapRead) paused() bool { return r.backwards && r.cursor.Bytes >= dailyBytes }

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
	if r.mark.Last = max(r.mark.Last, uid); r.backwards {
		r.mark.Older = uid - 1
	}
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
	sizeOnly     = imap.FetchOptions{UID: true, RFC822Size: true, InternalDate: true}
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

// readSome asks for sizes first, and then for as many messages at a time as fit a batch. It returns how many it has dealt with.
func (r *imapRead) readSome(uids []imap.UID) (done int, err error) {
	sizes, err := r.fetch(uids, sizeOnly)
	if err != nil && !isRefusal(err) {
		return 0, err
	}
	size := func(uid imap.UID) int64 {
		if m := sizes[uid]; m != nil {
			return m.RFC822Size
		}
		return batchBytes // unknown, so it comes alone
	}
	tooOld := func(uid imap.UID) bool {
		return sizes[uid] != nil && !sizes[uid].InternalDate.IsZero() && sizes[uid].InternalDate.Before(r.earliest().AddDate(0, 0, -2))
	}
	for err = nil; done < len(uids) && err == nil && !r.paused(); {
		rest := uids[done:]
		n, total := 1, size(rest[0])
		for ; n < len(rest) && total+size(rest[n]) <= batchBytes && tooOld(rest[n]) == tooOld(rest[0]); n++ {
			total += size(rest[n])
		}
		switch {
		case tooOld(rest[0]):
			for _, uid := range rest[:n] {
				r.pass(uid)
			}
		case total > largestMessage:
			r.pass(rest[0])
			err = r.warn(rest[0], fmt.Sprintf("passed over, as its %d MiB is more than the limit of 64 MiB", (total-1)>>20+1), "save its text and ingest that")
		default:
			r.cursor.Bytes += total
			err = r.readBatch(rest[:n])
		}
		if done += n; err == nil {
			err = r.giveCursor()
		}
	}
	return done, err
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
	isDraft := false
	if len(r.drafts) > 0 {
		if header, err := mail.ReadMessage(bytes.NewReader(m.BodySection[0].Bytes)); err == nil {
			isDraft = r.drafts[strings.Trim(header.Header.Get("Message-Id"), "<> ")]
		}
	}
	o := r.formatOptions(r.around).Filed(isDraft || flagged(`\deleted \draft`) || flagged("$junk junk $phishing") && !flagged("$notjunk nonjunk"))
	// Whoever names such a mailbox means to read it, and whoever says "not junk" overrules the filter.
	o.WithJunk = o.WithJunk || format.IsJunkMailbox(r.mailbox) || flagged("$notjunk nonjunk") && !flagged(`\deleted \draft`)
	part := format.Message(r.name(m.UID), asDelivered(m.BodySection[0].Bytes, m.InternalDate), o)
	if err := r.give(Step{Part: new(part.Since(r.Since)), File: r.name(m.UID)}); err != nil {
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
