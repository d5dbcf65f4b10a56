package format

import "strings"

// author turns a From field into "Name <address>". It finds the address before
// it decodes anything, so that an encoded name cannot supply one, and it accepts
// the scrambled addresses of list archives, which net/mail refuses.
func (m *message) author(from string) string {
	plain, comment, address := splitMailbox(from)
	name := plain
	isName := strings.HasPrefix(from, `"`) || strings.Contains(plain, "=?")
	if address == "" && !isName && (strings.Contains(plain, "@") || strings.Contains(plain, " at ")) {
		name, address = "", plain
	}
	if name == "" {
		name = comment
	}
	name, address = m.words(name), oneLine(m.text([]byte(address), ""))
	if local, domain, ok := strings.Cut(address, " at "); ok && strings.Count(address, " ") == 2 {
		address = local + "@" + domain
	}
	switch {
	case address == "" && strings.Contains(name, "@"):
		return name + " <>" // so that the name is not taken for an address
	case address == "":
		return name
	case name == "" || name == address:
		return address
	}
	return name + " <" + address + ">"
}

// splitMailbox sorts the first mailbox of a field into its plain or quoted
// words, its (comment) and its <address>.
func splitMailbox(s string) (plain, comment, address string) {
	var words, aside []byte
	quoted, depth := false, 0
	for i := 0; i < len(s); i++ {
		c, to := s[i], &words
		if depth > 0 {
			to = &aside
		}
		switch {
		case c == '\\' && i+1 < len(s):
			i++
			*to = append(*to, s[i])
		case c == '"' && depth == 0 && (quoted || strings.Contains(s[i+1:], `"`)):
			quoted = !quoted
		case quoted:
			*to = append(*to, c)
		case c == '(':
			if depth++; depth > 1 {
				aside = append(aside, c)
			}
		case c == ')' && depth > 0:
			if depth--; depth > 0 {
				aside = append(aside, c)
			}
		case c == '<' && depth == 0:
			address, _, _ = strings.Cut(s[i+1:], ">")
			if len(aside) > 0 && len(words) > 0 {
				words = append(words, " ("+string(aside)+")"...)
			}
			i = len(s)
		default:
			*to = append(*to, c)
		}
	}
	return strings.TrimSpace(string(words)), string(aside), address
}
