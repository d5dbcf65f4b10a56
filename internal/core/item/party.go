package item

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"
	"golang.org/x/text/unicode/norm"
)

// From reports whether the item's author, or the group that sent it on, is party: an address, a domain with
// its subdomains, or a name. Addresses and domains are never matched against
// the display name, which a sender can set to anything.
func (it Item) From(party string) bool {
	return isParty(it.Author, party) || it.Via != "" && isParty(it.Via, party)
}

func isParty(author, party string) bool {
	name, address := SplitAuthor(author)
	local, domain, _ := strings.Cut(strings.ToLower(address), "@")
	wantName, wantAddress := SplitAuthor(party)
	wantLocal, wantDomain, _ := strings.Cut(strings.ToLower(wantAddress), "@")
	switch {
	case wantLocal != "" && wantLocal != "*":
		untagged, _, _ := strings.Cut(local, "+")
		return domain == wantDomain && (local == wantLocal || untagged == wantLocal)
	case wantDomain != "":
		return within(domain, wantDomain)
	case looksLikeDomain(wantName):
		want := strings.ToLower(wantName)
		if address == "" {
			return within(strings.ToLower(name), want)
		}
		_, registered := publicsuffix.PublicSuffix(want)
		return within(domain, want) || !registered && !reserved(want) && local == want
	}
	want := nameWords(wantName)
	if len(want) == 0 {
		return false
	}
	have := nameWords(withoutAddresses(name))
	if !slices.ContainsFunc(want, func(w string) bool { return !slices.Contains(have, w) }) {
		return true
	}
	if slices.Equal(want, nameWords(local)) {
		return true
	}
	return slices.Equal(want, nameWords(organisation(domain)))
}

// SplitAuthor separates "Name <address>" into its halves; either may be absent.
func SplitAuthor(author string) (name, address string) {
	author = strings.TrimSpace(author)
	if open := strings.LastIndexByte(author, '<'); open >= 0 && strings.HasSuffix(author, ">") {
		return strings.TrimSpace(author[:open]), strings.TrimSpace(author[open+1 : len(author)-1])
	}
	if strings.Contains(author, "@") && !strings.Contains(author, " ") {
		return "", author
	}
	return author, ""
}

func within(domain, parent string) bool {
	return domain == parent || strings.HasSuffix(domain, "."+parent)
}

func looksLikeDomain(s string) bool {
	return strings.Contains(strings.Trim(s, "."), ".") && !strings.ContainsAny(s, " ,") && !strings.HasSuffix(s, ".")
}

// reserved reports a domain under a top level kept for examples and private use.
func reserved(domain string) bool {
	top := domain[strings.LastIndexByte(domain, '.')+1:]
	return slices.Contains([]string{"example", "test", "invalid", "local", "localhost", "internal"}, top)
}

// organisation returns "acme" for mail.acme.co.uk.
func organisation(domain string) string {
	registered, _ := publicsuffix.EffectiveTLDPlusOne(domain) // empty if there is none
	label, _, _ := strings.Cut(registered, ".")
	return label
}

func withoutAddresses(name string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(name), func(w string) bool {
		return strings.IndexByte(w, '@') > 0
	}), " ")
}

// plainLetters spells the letters that Unicode does not split into base and accent.
var plainLetters = map[rune]string{'ß': "ss", 'ø': "o", 'ł': "l", 'đ': "d", 'æ': "ae", 'œ': "oe", 'ı': "i", 'ς': "σ"}

func nameWords(s string) []string {
	var b strings.Builder
	for _, r := range norm.NFD.String(strings.ToLower(s)) {
		switch plain, special := plainLetters[r]; {
		case special:
			b.WriteString(plain)
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			b.WriteRune(r)
		case !unicode.Is(unicode.Mn, r):
			b.WriteByte(' ')
		}
	}
	return strings.Fields(b.String())
}
