package item

import (
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// Own returns the stretches of the item that can be evidence, each a verbatim
// substring of its title, its text or an attachment's text. It leaves out
// quoted replies, signatures, list footers and the product's own output.
func (it Item) Own() []string {
	reply, forward := subjectKind(it.Title)
	how := sending{reply: reply, forward: forward, standalone: it.Standalone}
	if _, subject, _ := cutLabel(it.Title); reply || it.Thread != it.ExternalID && it.Thread != "" {
		how.answered = text.Subject(subject) // without its prefix, in whatever language
	}
	body, echo := ownText(it.Text, how)
	if echo && len(body) == 0 {
		return nil
	}
	var own []string
	if isOwnTitle(it.Title) {
		own = append(own, strings.TrimSpace(it.Title))
	}
	own = append(own, body...)
	for _, a := range it.Attachments {
		stretches, _ := ownText(a.Text, sending{standalone: true})
		own = append(own, stretches...)
	}
	return own
}

// sending is what a subject line says of the text below it.
type sending struct {
	standalone bool // it is no mail, so what looks like the start of a history or a signature is not one
	reply      bool
	forward    bool   // the next header block opens a forward, not a reply's history
	answered   string // the subject of the message that it answers, if any
}

// ownText also reports whether the text holds a brief.
func ownText(text string, how sending) (own []string, echo bool) {
	s := scanner{text: text, sending: how, start: -1}
	s.run()
	if above, found := aboveEcho(text[:s.pos], s.unquotedForward); found {
		own, _ = ownText(above, how)
		return own, true
	}
	return s.own, false
}

// A scanner walks the lines of a text and gathers its author's own.
type scanner struct {
	text       string
	pos        int // of the next line; after the run, where the quoted history starts
	start, end int // of the open stretch; start is -1 if there is none
	own        []string

	sending
	inForward       bool // one level of ">" marks the forwarded text
	unquotedForward bool // that was so somewhere
	inSignature     bool
}

func (s *scanner) run() {
	defer s.close()
	for s.pos < len(s.text) {
		rest := s.text[s.pos:]
		line, after := nextLine(rest)
		if s.inForward {
			line = strings.TrimSpace(strings.TrimPrefix(line, ">"))
		}
		if line == "" {
			s.moveTo(after)
			continue
		}
		if resume, drop := s.passOver(line, rest, after); drop {
			s.close()
			if len(resume) == len(rest) {
				return
			}
			after = resume
		} else if !s.inSignature {
			if s.start < 0 {
				s.start = s.pos + strings.Index(rest, line)
			}
			s.end = len(s.text) - len(after)
		}
		s.moveTo(after)
	}
}

// passOver decides whether line, the first of rest, opens something that is not
// the author's own, and returns the text after that. It returns rest itself
// where everything from here on is a reply's history.
func (s *scanner) passOver(line, rest, after string) (resume string, drop bool) {
	if line[0] == '>' {
		s.inSignature = false
		return after, true
	}
	if s.standalone {
		return s.passOverInDocument(line, after)
	}
	if IsForwardMark(line) {
		return s.openForward(after), true
	}
	if original := isOriginalMark(line); original || isHeaderBlock(line, after) {
		switch {
		case s.forward && original:
			return s.openForward(after), true
		case s.forward:
			return s.openForward(rest), true
		case !original && !s.reply && isMemoHead(s.text[:s.pos]):
			return s.openHeader(rest), true
		case original && startsQuoted(after):
			return after, true
		}
		return rest, true
	}
	if s.answered != "" && !s.forward && isForeignHeaderBlock(line, after, s.answered) {
		return rest, true
	}
	if resume, ok := afterReport(line, after); ok {
		return resume, true
	}
	if resume, ok := afterAttribution(line, after); ok {
		if startsQuoted(resume) {
			return resume, true
		}
		return rest, true
	}
	if resume, ok := afterArmour(line, after); ok {
		return resume, true
	}
	if opensSignature(rest, line, after) || opensFooter(line, after) {
		s.inSignature = true
		return after, true
	}
	return after, isBoilerplate(line) || isRule(line)
}

func (s *scanner) passOverInDocument(line, after string) (resume string, drop bool) {
	if resume, ok := afterReport(line, after); ok {
		return resume, true
	}
	if resume, ok := afterArmour(line, after); ok {
		return resume, true
	}
	return after, isRule(line)
}

// isMemoHead reports whether what stands above a From line is no more than a memo's title and other fields.
func isMemoHead(above string) bool {
	const longest = 400
	for line := range strings.Lines(above[:min(len(above), longest)]) {
		if line = strings.TrimSpace(line); line != "" && !isRule(line) && fieldOf(line) == notField && !hasPrefixFold(strings.Trim(line, "#* "), "memo", "internal memo", "interoffice memo") {
			return false
		}
	}
	return len(above) <= longest
}

func (s *scanner) openForward(text string) string {
	s.forward, s.inSignature = false, false
	if startsQuoted(text) {
		s.inForward, s.unquotedForward = true, true
	}
	return afterHeader(text)
}

// openHeader passes over the header at the top of a note, but for its subject.
func (s *scanner) openHeader(text string) string {
	body := afterHeader(text)
	for line := range strings.Lines(text[:len(text)-len(body)]) {
		if _, subject, _ := strings.Cut(line, ":"); fieldOf(line) == subjectField && isOwnTitle(subject) {
			s.own = append(s.own, strings.TrimSpace(subject))
		}
	}
	return body
}

func isOwnTitle(title string) bool {
	reply, _ := subjectKind(title)
	return !reply && strings.TrimSpace(title) != "" && !isHeadline(title) && !hasSignoff(title)
}

func (s *scanner) moveTo(rest string) { s.pos = len(s.text) - len(rest) }

func (s *scanner) close() {
	if s.start >= 0 {
		s.own = append(s.own, strings.TrimSpace(s.text[s.start:s.end]))
		s.start = -1
	}
}

func nextLine(text string) (trimmed, rest string) {
	line, rest, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line), rest
}

func startsQuoted(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, " \t\r\n"), ">")
}

func hasPrefixFold(s string, prefixes ...string) bool {
	for _, p := range prefixes {
		if len(s) >= len(p) && (s[0]|0x20 == p[0]|0x20) && strings.EqualFold(s[:len(p)], p) {
			return true
		}
	}
	return false
}

func equalsAny(s string, options ...string) bool {
	for _, o := range options {
		if len(s) == len(o) && strings.EqualFold(s, o) {
			return true
		}
	}
	return false
}

func containsAny(s string, parts ...string) bool {
	for _, p := range parts {
		if strings.Contains(s, p) {
			return true
		}
	}
	return false
}

// maxFooterLines bounds a footer or a signature whose mark could be a mere divider.
const maxFooterLines = 8

// WithoutFooter returns text without the mailing-list footers at its end.
func WithoutFooter(text string) string {
	lines := 0
	for end := len(text); end > 0 && lines <= maxFooterLines; {
		start := strings.LastIndexByte(text[:end], '\n') + 1
		line := strings.TrimSpace(text[start:end])
		if line != "" {
			lines++
			if opensFooter(line, text[min(end+1, len(text)):]) {
				text, lines = text[:start], 0
			}
		}
		end = start - 1
	}
	return text
}

func isRule(line string) bool {
	return len(line) >= 10 && strings.Trim(line, "-_=~") == ""
}

func opensFooter(line, after string) bool {
	if line != "--" && line != "---" && !isRule(line) {
		return hasPrefixFold(line, "To unsubscribe from this", "To unsubscribe, ", "To unsubscribe send", "You received this message because you are subscribed") && endsSoon(after)
	}
	first, rest := nextLine(strings.TrimLeft(after, " \t\r\n"))
	lower := strings.ToLower(first)
	isFooter := strings.HasSuffix(lower, " mailing list") || containsAny(lower, " mailing list -- ", "to unsubscribe") ||
		hasPrefixFold(lower, "unsubscribe", "you received this message because", "you are receiving this")
	return isFooter && endsSoon(rest)
}

// endsSoon reports whether few lines are left before the end, a quote or another message.
func endsSoon(text string) bool {
	for n := 0; text != ""; {
		var line string
		if line, text = nextLine(text); line == "" {
			continue
		}
		if line[0] == '>' || IsForwardMark(line) || isOriginalMark(line) || fieldOf(line) == fromField {
			break
		}
		if n++; n > maxFooterLines {
			return false
		}
	}
	return true
}

// opensSignature takes "-- " at its word. HTML and some editors lose the space,
// so a bare "--" counts when little follows it.
func opensSignature(raw, line, after string) bool {
	return line == "--" && (strings.HasPrefix(raw, "-- ") || endsSoon(after))
}

// isBoilerplate recognises a line that a device or a list adds.
func isBoilerplate(line string) bool {
	return len(line) < 60 && (hasPrefixFold(line, "Sent from my ", "Sent from Mail for ", "Sent from Outlook", "Sent from Yahoo Mail",
		"Get Outlook for ", "Envoyé de mon ", "Enviado desde mi ", "Enviado do meu ", "Inviato da iP",
		"Verzonden vanaf mijn ", "Skickat från min ") && !strings.ContainsAny(line, ":0123456789") ||
		hasPrefixFold(line, "[[alternative HTML version", "-------------- next part") ||
		hasPrefixFold(line, "Von meinem ") && strings.HasSuffix(strings.TrimSuffix(line, "."), "gesendet"))
}

// afterArmour passes over PGP armour. Clear-signed text stays.
func afterArmour(line, after string) (rest string, ok bool) {
	if !strings.HasPrefix(line, "-----BEGIN PGP ") {
		return "", false
	}
	if strings.Contains(line, "SIGNED MESSAGE") {
		for strings.HasPrefix(after, "Hash:") {
			_, after = nextLine(after)
		}
		return after, true
	}
	_, after, _ = strings.Cut(after, "-----END PGP ")
	_, after = nextLine(after)
	return after, true
}
