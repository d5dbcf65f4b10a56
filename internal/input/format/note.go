package format

import (
	"bytes"
	"io"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// Note reads text that was typed or piped in. Text that starts with a mail
// header is read as mail, so that its author and date are known.
func Note(r io.Reader, o Options) (Result, error) {
	read, err := readNote(r, o)
	if err != nil {
		return Result{}, at("the text", err)
	}
	for i := range read.Items {
		uncolour(&read.Items[i])
	}
	return read, nil
}

func readNote(r io.Reader, o Options) (Result, error) {
	unwrapped, err := unwrap(r)
	if err != nil {
		return Result{}, cutShort(err)
	}
	raw, err := readAll(unwrapped)
	if err != nil {
		return Result{}, err
	}
	if mail, _, _ := cutSeparator(raw, o); opensWithMessage(mail) {
		m, err := parseMessage(mail, o) // text typed straight under its header stays a note
		if fault.CodeOf(err) == fault.CodeTooLarge || m.item.Text != "" || len(m.item.Attachments) > 0 || m.junk {
			return m.result(time.Time{}, err), err
		}
	}
	if isBinary(raw) {
		return Result{}, errBinary
	}
	text, _ := decodeText(bytes.TrimSpace(raw), "") // bad bytes are mended; a note has nowhere to warn
	if text = unixLines(text); strings.TrimSpace(text) == "" {
		return Result{}, fault.Invalid("is blank", "give some words to read")
	}
	source := o.sourceOr("note")
	sum := digest("note", source, text)
	return Result{Items: []item.Item{{Identity: sum, Digest: sum, Source: source, Text: text}}}, nil
}
