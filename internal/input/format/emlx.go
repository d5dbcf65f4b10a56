package format

import (
	"bytes"
	"encoding/xml"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Apple Mail's file is the message's length on a line, the message, and a property list.

func looksLikeEMLX(head []byte) bool {
	line, rest := cutLine(head)
	_, err := strconv.ParseUint(string(bytes.TrimSpace(line)), 10, 32)
	return err == nil && looksLikeMessage(rest)
}

func parseEMLX(data []byte, from origin) Result {
	line, raw := cutLine(data)
	length, err := strconv.Atoi(string(bytes.TrimSpace(line)))
	if err != nil {
		return Result{Err: fault.Failed("is not a message from Apple Mail", "check that it is the right file")}
	}
	var properties []byte
	if at := bytes.LastIndex(raw, []byte("<?xml")); at >= 0 && bytes.Contains(raw[at:], []byte("<plist")) { // the length is wrong once line ends are converted
		raw, properties = raw[:at], raw[at:]
	} else if len(raw) < length {
		return Result{Err: fault.Failed("is truncated: the file ends in the middle of the message", "copy it again")}
	}
	m, err := parseMessage(raw, from.options.Filed(hasJunkFlag(properties) || inAppleJunk(from.location)))
	return m.result(time.Time{}, err)
}

func hasJunkFlag(properties []byte) (junk bool) {
	const deleted, spam = 1 << 1, 1 << 24 // a draft is known by its mailbox, since sent mail may keep that flag
	previous := ""
	_ = walkXML(properties, func(token xml.Token, _ int) { // without the list, the message has no flags
		if words, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(words)) > 0 {
			if flags, err := strconv.ParseUint(string(words), 10, 64); err == nil && previous == "flags" {
				junk = flags&(deleted|spam) != 0
			}
			previous = string(words)
		}
	})
	return junk
}

// inAppleJunk looks at the mailboxes in a path such as Junk.mbox/…/Messages/1.emlx.
func inAppleJunk(path string) bool {
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if mailbox, ok := strings.CutSuffix(name, ".mbox"); ok && IsJunkMailbox(mailbox) {
			return true
		}
	}
	return FiledAsJunk(path)
}
