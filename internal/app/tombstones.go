package app

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A tombstone is the hash of something forgotten, by which it is known again.
type tombstone struct {
	Of   string `json:"of"`
	Hash string `json:"hash"`
}

const tombstones store.RecordSet[tombstone] = "forgotten"

// What a tombstone can be of. Stores keep these hashes, so what goes into one must not change.
const (
	ofItem       = "item"        // an identity or a digest
	ofExternalID = "external_id" // only so that forgetting twice is no error
	ofSender     = "sender"
	ofText       = "text"   // a document's words, however they are laid out or saved
	ofAuthor     = "author" // one name at one address, or with none
	ofName       = "name"   // only so that a name never comes to mean a second sender
)

func tombstoneOf(of, value string) tombstone {
	sum := sha256.Sum256([]byte(of + "\x00" + value))
	return tombstone{Of: of, Hash: hex.EncodeToString(sum[:16])}
}

func textTombstone(it item.Item) tombstone {
	return tombstoneOf(ofText, strings.Join(strings.Fields(it.Text), " "))
}

func isDocument(it archive.Item) bool {
	return slices.ContainsFunc(versionsOf(it), func(v archive.Version) bool { return format.KnownByPath(v.Item) })
}

// tombstonesOf bans what a document has said, and any other item in every version, past or to come.
func tombstonesOf(it archive.Item) (stones []tombstone) {
	document := isDocument(it)
	if !document {
		stones = append(stones, tombstoneOf(ofItem, it.Identity))
	}
	for _, v := range versionsOf(it) {
		stones = append(stones, tombstoneOf(ofItem, v.Digest))
		if document {
			stones = append(stones, textTombstone(v.Item))
		}
	}
	if it.ExternalID != "" {
		stones = append(stones, tombstoneOf(ofExternalID, it.ExternalID))
	}
	return slices.Compact(stones)
}

// forgotten says which items must not be stored again.
type forgotten struct {
	stones  map[tombstone]bool
	senders bool
}

func loadForgotten(tx *store.Tx) (forgotten, error) {
	all, err := tombstones.All(tx)
	f := forgotten{stones: make(map[tombstone]bool, len(all))}
	for _, stone := range all {
		f.stones[stone], f.senders = true, f.senders || stone.Of == ofSender
	}
	return f, err
}

func (f forgotten) covers(it item.Item) bool {
	if len(f.stones) == 0 {
		return false
	}
	same := tombstoneOf(ofItem, it.Identity)
	if format.KnownByPath(it) { // a store may hold its path's tombstone too, which does not count
		same = textTombstone(it)
	}
	return f.stones[same] || f.stones[tombstoneOf(ofItem, it.Digest)] || f.bans(it.Author) || it.Via != "" && f.bans(it.Via)
}

func (f forgotten) bans(sender string) bool {
	if f.stones[authorTombstone(sender)] {
		return true
	}
	// A hash cannot be matched against a sender, so each way of naming the sender is hashed.
	return f.senders && slices.ContainsFunc(partiesFor(sender), func(party string) bool {
		return f.stones[senderTombstone(party)] && item.Item{Author: sender}.From(party)
	})
}

// senderTombstone is the same for each spelling of one address, domain or name.
func senderTombstone(party string) tombstone {
	name, address := item.SplitAuthor(strings.ToLower(party))
	switch {
	case address != "":
		name = strings.TrimPrefix(address, "*")
	case !dotted(name):
		name = strings.Join(slices.Sorted(slices.Values(partyWords(name))), " ")
	}
	return tombstoneOf(ofSender, name)
}

// dotted reports whether a party is written like a domain.
func dotted(party string) bool {
	return strings.Contains(strings.Trim(party, "."), ".") && !strings.ContainsAny(party, " ,") && !strings.HasSuffix(party, ".")
}

func authorTombstone(author string) tombstone {
	name, address := nameAndAddress(author)
	return tombstoneOf(ofAuthor, name+"\x00"+address)
}

// nameAndAddress is the same for each spelling of one author. The address has no +tag.
func nameAndAddress(author string) (name, address string) {
	name, address = item.SplitAuthor(strings.ToLower(author))
	local, domain, whole := strings.Cut(address, "@")
	if untagged, _, _ := strings.Cut(local, "+"); whole && untagged != "" {
		address = untagged + "@" + domain
	}
	return strings.Join(slices.Sorted(slices.Values(partyWords(name))), " "), address
}

// partiesFor lists what a person might have typed to name an author, and more.
func partiesFor(author string) []string {
	const mostWords = 6
	name, address := item.SplitAuthor(strings.ToLower(author))
	local, domain, _ := strings.Cut(address, "@")
	untagged, _, _ := strings.Cut(local, "+")
	parties := []string{name, address, untagged + "@" + domain, local, strings.Join(partyWords(local), " ")}
	if address == "" {
		domain = name
	}
	for label := ""; domain != ""; {
		parties = append(parties, domain, "@"+domain)
		label, domain, _ = strings.Cut(domain, ".")
		parties = append(parties, label)
	}
	words, subsets := partyWords(name), []string{""}
	for _, word := range words[:min(len(words), mostWords)] {
		for _, subset := range subsets {
			subsets = append(subsets, subset+" "+word)
		}
	}
	return append(parties, subsets[1:]...)
}

func partyWords(name string) []string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(name))
	return strings.FieldsFunc(bare, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
