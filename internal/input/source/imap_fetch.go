package source

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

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
