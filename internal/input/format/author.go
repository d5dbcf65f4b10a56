package format

import (
	"net/mail"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// author turns a From field into "Name <address>". The address is found before
// anything is decoded, so that an encoded name cannot supply one.
func (m *message) author(from string) string {
	var name, address string
	if list, err := (&mail.AddressParser{WordDecoder: m.wordDecoder()}).ParseList(from); err == nil && len(list) > 0 {
		name, address = list[0].Name, list[0].Address
	} else {
		name, address = archivedAuthor(from)
	}
	name, address = m.words(name), oneLine(address)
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

// archivedAuthor reads a field that holds no valid address. List archives
// scramble them on purpose, as in "ann at a.example (Ann)".
func archivedAuthor(from string) (name, address string) {
	if open := strings.LastIndexByte(from, '<'); open >= 0 && strings.HasSuffix(from, ">") {
		name, address = from[:open], from[open+1:len(from)-1]
	} else if address, name, _ = strings.Cut(strings.TrimSuffix(from, ")"), " ("); strings.ContainsAny(address, `"?`) ||
		!strings.Contains(address, "@") && !strings.Contains(address, " at ") {
		name, address = from, ""
	}
	if strings.Count(address, " ") == 2 {
		address = strings.Replace(address, " at ", "@", 1)
	}
	return strings.Trim(name, `" `), address
}

// authorBehindGroup undoes the "Ann via Group <group@…>" that a list writes in From. The group's
// address stays in the name, since only the group vouches for the author's.
func (m *message) authorBehindGroup(h *header) (string, bool) {
	shown, group := item.SplitAuthor(m.item.Author)
	name, _, rewritten := strings.Cut(strings.Replace(shown, " (via ", " via ", 1), " via ")
	if name = strings.Trim(name, `'" `); !rewritten || group == "" || !h.isBulk() {
		return "", false
	}
	for _, field := range []string{"X-Original-From", "X-Original-Sender", "X-MailFrom", "Reply-To", "Cc"} {
		people, _ := (&mail.AddressParser{WordDecoder: m.wordDecoder()}).ParseList(h.Get(field))
		for _, p := range people {
			if !strings.EqualFold(p.Address, group) && (field[0] == 'X' || p.Name == name) {
				return name + " via " + group + " <" + oneLine(p.Address) + ">", true
			}
		}
	}
	return "", false
}
