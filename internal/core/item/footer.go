package item

import "strings"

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
