package format

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// chatStamp opens a message: "1/29/18, 12:24 - " on Android, and "[29.01.18, 12:24:03] " on iOS.
var chatStamp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\[?(\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})(,?) (\d\d?)[:.](\d\d)(?:[:.](\d\d))? ?(?:([ap])\.? ?m\.?)?(?:\] | [-–] )`)
})

// plainChat drops the marks of direction that WhatsApp strews about.
var plainChat = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("\ufeff", "", "\u200e", "", "\u200f", "", "\u202a", "", "\u202c", "", "\u202f", " ", "\u00a0", " ")
})

type chatMessage struct {
	stamp, sender string
	lines         []string
	date          writtenDate
	clock         time.Duration
}

// chatLine reads the line that opens a message. One of WhatsApp's own notices has no sender.
func chatLine(line string) (m chatMessage, ok bool) {
	if line == "" || !strings.ContainsRune("[0123456789", rune(line[0])) {
		return m, false
	}
	found := chatStamp().FindStringSubmatch(line)
	if found == nil {
		return m, false
	}
	if m.date, ok = dateIn(found[1]); !ok {
		m.date, ok = dateIn(strings.ReplaceAll(found[1], ".", "/")) // 1.2.24, which in a sheet is a version
		m.date.dotted = true
	}
	if !ok || m.date.yearFirst && found[2] == "" && found[5] != "" { // the second is how programs write logs
		return m, false
	}
	number := func(i int) time.Duration { n, _ := strconv.Atoi(found[i]); return time.Duration(n) }
	hour := number(3)
	if found[6] != "" {
		if hour %= 12; strings.EqualFold(found[6], "p") {
			hour += 12
		}
	}
	m.stamp, m.clock = found[0], hour*time.Hour+number(4)*time.Minute+number(5)*time.Second
	if sender, words, found := strings.Cut(line[len(m.stamp):]+" ", ": "); found && len(sender) <= 100 && !strings.ContainsAny(sender, `"“„«`) {
		m.sender, m.lines = sender, []string{strings.TrimSpace(words)}
	}
	return m, true
}

// looksLikeWhatsApp asks for senders on most lines, since a diary's lines would be dropped as notices.
func looksLikeWhatsApp(head []byte) bool {
	stamped, sent := 0, 0
	for line := range strings.Lines(plainChat().Replace(strings.TrimSpace(string(head)))) {
		m, ok := chatLine(strings.TrimSpace(line))
		switch {
		case ok && m.sender != "":
			sent++
			fallthrough
		case ok:
			stamped++
		case stamped == 0:
			return false
		}
	}
	return sent > 0 && 2*sent >= stamped
}

func cutWhatsApp(in *input, emit func(Part) bool) {
	data, err := readAll(in)
	if err != nil {
		emit(failed(in.name, err))
		return
	}
	source, warning := decodeText(data, "")
	source = plainChat().Replace(unixLines(source))
	order, doubt := chatOrder(source)
	for _, warning := range []error{warning, doubt} {
		if warning != nil && !emit(skipped(in.name, warning)) {
			return
		}
	}
	o, thread, n := in.options, chatName(in.location), 0
	minute, repeats := "", map[string]int{} // the same words twice in a minute are two messages
	for m := range chatMessages(source) {
		if n++; m.sender == "" {
			continue
		}
		if m.stamp != minute {
			minute = m.stamp
			clear(repeats)
		}
		it := item.Item{Source: o.sourceOr("whatsapp"), Author: oneLine(m.sender), Thread: thread, Time: m.time(order, o.zone()), Standalone: true}
		it.Text = trimBlankLines(strings.Join(m.lines, "\n"))
		said := digest("whatsapp", it.Author, fmt.Sprint(min(m.date.first, m.date.second), max(m.date.first, m.date.second), m.date.year, m.clock), it.Text)
		repeats[said]++
		it.Digest = digest(said, strconv.Itoa(repeats[said]))
		if it.Identity = it.Digest; !emit(ready(in.name+": message "+strconv.Itoa(n), it)) {
			return
		}
	}
}

func chatMessages(source string) func(yield func(chatMessage) bool) {
	return func(yield func(chatMessage) bool) {
		var open chatMessage
		for line := range strings.SplitSeq(source, "\n") {
			next, opens := chatLine(line)
			switch {
			case !opens:
				open.lines = append(open.lines, line)
			case open.stamp != "" && !yield(open):
				return
			default:
				open = next
			}
		}
		if open.stamp != "" {
			yield(open)
		}
	}
}

func (m chatMessage) time(order spelling, zone *time.Location) time.Time {
	month, day, _ := m.date.monthAndDay(order)
	return time.Date(m.date.year, time.Month(month), day, 0, 0, int(m.clock/time.Second), 0, zone)
}

// chatOrder says whether the day is first. If no date shows it, the chat is taken to be as short as it could be.
func chatOrder(source string) (order spelling, doubt error) {
	dayFirst, monthFirst := spelling{dayFirst: true}, spelling{monthFirst: true}
	var first, last, unclear chatMessage
	for m := range chatMessages(source) {
		if order.noteDate(m.date); first.stamp == "" {
			first = m
		}
		if last = m; !m.date.yearFirst && m.date.first != m.date.second {
			unclear = m
		}
	}
	if order.dayFirst != order.monthFirst || unclear.stamp == "" {
		return order, nil
	}
	length := func(order spelling) time.Duration {
		return last.time(order, time.UTC).Sub(first.time(order, time.UTC)).Abs()
	}
	order = dayFirst
	if by := cmp.Compare(length(monthFirst), length(dayFirst)); by < 0 || by == 0 && strings.ContainsAny(unclear.stamp, "Mm") {
		order = monthFirst
	}
	taken := unclear.time(order, time.UTC).Format("2 January")
	return order, fault.Failed(fmt.Sprintf("its dates are ambiguous, and %q was taken for %s", strings.Trim(unclear.stamp, "[] -"), taken), "if that is wrong, export a longer stretch of the chat")
}

// chatName comes from the file or, for iOS's _chat.txt, from the zip or folder around it.
func chatName(location string) string {
	if stem(location) == "_chat" {
		location = filepath.Dir(location)
	}
	return oneLine(stem(location))
}
