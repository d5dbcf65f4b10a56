package format

import (
	"bytes"
	"io"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/item"
)

// Note reads one item from text that was typed or piped in. Text that starts
// with a mail header is read as mail, so that its author and date are known.
func Note(r io.Reader, o Options) (item.Item, error) {
	it, err := readNote(r, o)
	if err != nil {
		return item.Item{}, at("the text", err)
	}
	uncolour(&it)
	return it, nil
}

func readNote(r io.Reader, o Options) (item.Item, error) {
	unwrapped, err := unwrap(r)
	if err != nil {
		return item.Item{}, cutShort(err)
	}
	raw, err := readAll(unwrapped)
	if err != nil {
		return item.Item{}, err
	}
	if mail, _, _ := cutSeparator(raw, o); opensWithMessage(mail) {
		m, err := parseMessage(mail, o) // text typed straight under its header stays a note
		if fault.CodeOf(err) == fault.CodeTooLarge || m.item.Text != "" || len(m.item.Attachments) > 0 {
			return m.item, err
		}
	}
	if isBinary(raw) {
		return item.Item{}, errBinary
	}
	text, _ := decodeText(bytes.TrimSpace(raw), "") // bad bytes are mended; a note has nowhere to warn
	if text = unixLines(text); strings.TrimSpace(text) == "" {
		return item.Item{}, fault.Invalid("is blank", "give some words to read")
	}
	source := o.sourceOr("note")
	sum := digest("note", source, text)
	return item.Item{Identity: sum, Digest: sum, Source: source, Text: text}, nil
}
