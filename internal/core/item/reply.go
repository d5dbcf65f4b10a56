package item

import (
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// ForwardMark is the line put before the text of a forwarded message.
const ForwardMark = "---------- Forwarded message ----------"

// subjectKind reads the first prefix of a subject, after any [list] tags.
func subjectKind(subject string) (reply, forward bool) {
	subject = subject[:min(len(subject), 1000)] // bounds the recursion
	subject = strings.TrimSpace(subject)
	for strings.HasPrefix(subject, "[") {
		_, rest, _ := strings.Cut(subject, "]")
		subject = strings.TrimSpace(rest)
	}
	prefix, rest, ok := strings.Cut(subject, ":")
	if !ok {
		return false, false
	}
	prefix = strings.TrimRight(prefix, " []()^0123456789")
	if equalsAny(prefix, "fwd", "fw", "wg", "tr", "rv", "enc", "vb", "doorst", "pd") {
		reply, _ = subjectKind(rest)
		return reply, true
	}
	return equalsAny(prefix, "re", "aw", "sv", "vs", "antw", "odp", "res", "rif", "ynt", "回复", "答复", "回覆", "返信", "회신"), false
}

// IsForwardMark reports whether line is how a mail program opens a forward.
func IsForwardMark(line string) bool {
	if line == "" || line[0] != '-' && line[len(line)-1] != ':' {
		return false
	}
	return equalsAny(strings.Trim(line, "-: \u00a0"), "forwarded message", "begin forwarded message",
		"weitergeleitete nachricht", "anfang der weitergeleiteten nachricht", "message transféré",
		"début du message réexpédié", "mensaje reenviado", "inicio del mensaje reenviado", "messaggio inoltrato",
		"inizio messaggio inoltrato", "mensagem encaminhada", "doorgestuurd bericht", "vidarebefordrat meddelande") ||
		line[0] == '-' && hasPrefixFold(strings.TrimLeft(line, "- "), "forwarded message from ", "forwarded by ")
}

func isOriginalMark(line string) bool {
	return line[0] == '-' && equalsAny(strings.Trim(line, "- "), "original message", "original", "reply message",
		"ursprüngliche nachricht", "original-nachricht", "originalnachricht", "message d'origine", "message original",
		"mensaje original", "messaggio originale", "mensagem original", "oorspronkelijk bericht",
		"ursprungligt meddelande", "oprindelig meddelelse", "opprinnelig melding", "wiadomość oryginalna",
		"исходное сообщение", "原始邮件")
}

type fieldKind int

const (
	notField fieldKind = iota
	fromField
	dateField
	subjectField
	otherField
)

// cutLabel splits "Label: value", whose colon may be the wide one of East Asian text.
func cutLabel(line string) (label, value string, ok bool) {
	const longestLabel = 28
	head := line[:min(len(line), longestLabel)]
	if i := strings.IndexByte(head, ':'); i >= 0 {
		head = head[:i+1]
	}
	for _, colon := range [...]string{"：", ":"} {
		if i := strings.Index(head, colon); i >= 0 {
			return line[:i], line[i+len(colon):], true
		}
	}
	return "", "", false
}

func fieldOf(line string) fieldKind {
	name, _, ok := cutLabel(line)
	if !ok {
		return notField
	}
	switch strings.ToLower(strings.Trim(name, ">* \u00a0")) {
	case "from", "von", "de", "da", "van", "från", "fra", "od", "от", "lähettäjä", "发件人", "寄件者", "差出人", "送信者", "보낸 사람", "kimden", "gönderen":
		return fromField
	case "sent", "date", "gesendet", "datum", "envoyé", "enviado", "enviado el", "enviada em", "fecha", "inviato",
		"data", "verzonden", "skickat", "sendt", "dato", "wysłano", "отправлено", "lähetetty", "发送时间",
		"寄件日期", "送信日時", "日時", "日付", "보낸 날짜", "gönderildi", "gönderilen", "gönderme tarihi", "tarih":
		return dateField
	case "subject", "betreff", "objet", "asunto", "oggetto", "assunto", "onderwerp", "ämne", "emne", "temat", "тема", "aihe", "主题",
		"主旨", "件名", "제목", "konu":
		return subjectField
	case "to", "cc", "reply-to", "importance", "an", "à", "a", "para", "aan", "till", "til", "do", "кому", "收件人",
		"收件者", "宛先", "받는 사람", "kime", "bilgi":
		return otherField
	}
	return notField
}

// isHeaderBlock recognises the From/Sent/Subject lines that Outlook puts above
// an earlier message. "From: Oslo / To: Rome / Date: 3 May" is a journey.
func isHeaderBlock(line, after string) bool {
	if fieldOf(line) != fromField {
		return false
	}
	var dated, subject, sent bool
	for range 8 {
		var next string
		next, after = nextLine(after)
		dated = dated || fieldOf(next) == dateField
		subject = subject || fieldOf(next) == subjectField
		sent = sent || hasPrefixFold(strings.TrimLeft(next, "*"), "sent:")
	}
	return sent || dated && subject || (dated || subject) && strings.Contains(line, "@")
}

// isForeignHeaderBlock knows such a block in any language, by its shape: a run of
// labelled lines, with a time near the top, that ends by repeating the reply's subject.
func isForeignHeaderBlock(line, after, subject string) bool {
	const mostFields = 7
	timed := false
	for n := range mostFields {
		label, value, ok := cutLabel(line)
		if !ok || label == "" || strings.ContainsAny(label, "0123456789.,") {
			return false
		}
		if timed && strings.EqualFold(text.Subject(value), subject) {
			return true
		}
		timed = timed || n > 0 && hasClockTime(value)
		line, after = nextLine(after)
	}
	return false
}

// Answers reports whether a subject line is that of a reply.
func Answers(subject string) bool {
	reply, _ := subjectKind(subject)
	return reply
}

// afterHeader passes over header fields and the lines they wrap onto.
func afterHeader(text string) string {
	inField := false
	for text != "" {
		line, rest := nextLine(text)
		line = strings.TrimLeft(line, "> ")
		switch kind := fieldOf(line); {
		case line == "":
			inField = false
		case kind != notField:
			inField = true
		default:
			next, _ := nextLine(rest)
			if !inField || fieldOf(next) == notField {
				return text
			}
		}
		text = rest
	}
	return text
}

// afterAttribution recognises "On Monday, Ann wrote:", over up to three lines.
func afterAttribution(line, after string) (rest string, ok bool) {
	opens := hasPrefixFold(line, "On ", "Am ", "Le ", "El ", "Il ", "Em ", "Op ", "Den ", "På ", "W dniu ", "Dne ", "At ", "No dia ")
	if !opens && line[len(line)-1] != ':' {
		return "", false
	}
	for range 3 {
		if len(line) > 400 {
			break
		}
		if strings.HasSuffix(line, ":") {
			return after, isAttribution(line, opens, startsQuoted(after))
		}
		next, rest := nextLine(after)
		if !opens || next == "" || next[0] == '>' && !strings.HasSuffix(next, ":") || hasPrefixFold(next, line[:3]) ||
			strings.HasSuffix(line, ".") && !strings.HasSuffix(line, ".m.") {
			break
		}
		line, after = line+" "+next, rest
	}
	return "", false
}

func isAttribution(line string, opens, quoteFollows bool) bool {
	verb := containsAny(line, "wrote", "writes", "schrieb", "a écrit", "escribió", "ha scritto", "escreveu",
		"schreef", "skrev", "napisał", "pisze", "napsal", "kirjoitti", "писал", "пишет")
	addressed := strings.Contains(line, "@")
	numbered := strings.ContainsAny(line, "0123456789")
	if quoteFollows {
		return verb && (opens || addressed || len(line) < 80) || addressed && numbered && strings.HasSuffix(line, ">:")
	}
	// Without quote marks all below would be dropped, so ask for a program's form.
	return verb && opens && numbered && (addressed || hasClockTime(line))
}

func hasClockTime(s string) bool {
	for i := 1; i < len(s)-1; i++ {
		if s[i] == ':' && isDigit(s[i-1]) && isDigit(s[i+1]) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
