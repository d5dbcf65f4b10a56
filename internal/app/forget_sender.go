package app

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A doomed is what one `forget` removes and bans.
type doomed struct {
	items  []int64
	sender string      // who is banned, in words that name them again; empty for nobody
	stones []tombstone // that ban them
}

// findSender returns all from an address or a domain, or from the one sender that a name stands for.
func findSender(tx *store.Tx, party string) (doomed, error) {
	itemsBy, err := tx.ItemsByAuthor()
	if err != nil {
		return doomed{}, err
	}
	gone, err := loadForgotten(tx)
	if err != nil {
		return doomed{}, err
	}
	matched := without(slices.Sorted(maps.Keys(itemsBy)), func(author string) bool { return !item.Item{Author: author}.From(party) })
	senders := sendersOf(matched, itemsBy)
	name, address := nameAndAddress(party)
	asName := tombstoneOf(ofName, name)
	exact := slices.IndexFunc(senders, func(s doomed) bool { return s.stones[0] == authorTombstone(party) })
	switch {
	case name != "" && address != "" && gone.stones[authorTombstone(party)]:
		return doomed{sender: party}, nil
	case len(matched) == 0 && gone.stones[senderTombstone(party)]:
		return doomed{sender: party}, nil
	case len(matched) == 0 && address == "" && gone.stones[asName]:
		return doomed{}, nil
	case len(matched) == 0:
		return doomed{}, fault.NotFound(fmt.Sprintf("no item is from %q", party), "`items` shows each sender")
	case name != "" && address != "" && exact >= 0: // one of several who share the address
		return senders[exact], nil
	case address != "" || isDomain(party, matched):
		all := doomed{sender: party, stones: []tombstone{senderTombstone(party)}}
		for _, author := range matched {
			all.items = append(all.items, itemsBy[author]...)
		}
		return all, nil
	case exact >= 0: // who has no address, and so cannot be named more closely
		senders = senders[exact : exact+1]
	case len(senders) > 1:
		return doomed{}, errWhichSender(fmt.Sprintf("%q matches %d senders", party, len(senders)), senders)
	case gone.stones[asName]:
		return doomed{}, errWhichSender(fmt.Sprintf("%q has been forgotten already, and now matches someone else", party), senders)
	}
	senders[0].stones = append(senders[0].stones, asName)
	return senders[0], nil
}

// isDomain tells acme.com from dana.miller, by what it has matched.
func isDomain(party string, matched []string) bool {
	return dotted(party) && !slices.ContainsFunc(matched, func(author string) bool {
		_, address := item.SplitAuthor(author)
		return address != "" && !item.Item{Author: author}.From("@"+party)
	})
}

// sendersOf groups the matched authors. A sender is an address, unless there is none, or
// other people write from it too, as from a list's or a tracker's. Then it is one name there.
func sendersOf(matched []string, itemsBy map[string][]int64) []doomed {
	atAddress := map[string][]string{}
	for author := range itemsBy {
		_, address := nameAndAddress(author)
		atAddress[address] = append(atAddress[address], author)
	}
	own := map[string]bool{}
	for address, authors := range atAddress {
		own[address] = isPersonal(address, authors)
	}
	var senders []doomed
	places := map[tombstone]int{}
	for _, author := range matched {
		_, address := nameAndAddress(author)
		sender, stone, authors := author, authorTombstone(author), []string{author}
		if own[address] {
			sender, stone, authors = address, senderTombstone(address), atAddress[address]
			delete(atAddress, address) // so that its items count once
		}
		if _, known := places[stone]; !known {
			places[stone], senders = len(senders), append(senders, doomed{sender: sender, stones: []tombstone{stone}})
		}
		for _, author := range authors {
			senders[places[stone]].items = append(senders[places[stone]].items, itemsBy[author]...)
		}
	}
	return senders
}

// isPersonal reports whether an address is one person's: each name at it is part of the longest, as "Ann" is of "Ann Lee".
func isPersonal(address string, authors []string) bool {
	if local, domain, _ := strings.Cut(address, "@"); local == "" || local == "*" || domain == "" || strings.Contains(address, " ") {
		return false
	}
	var words []string
	longest := 0
	for _, author := range authors {
		name, _ := nameAndAddress(author)
		own := without(strings.Fields(name), func(word string) bool { return len(word) == 1 }) // initials come and go
		words, longest = append(words, own...), max(longest, len(own))
	}
	slices.Sort(words)
	return len(slices.Compact(words)) <= longest && !slices.Contains(words, "via")
}

func errWhichSender(cause string, senders []doomed) error {
	const mostListed = 10
	var listed []string
	for _, s := range senders[:min(len(senders), mostListed)] {
		listed = append(listed, fmt.Sprintf("%s (%s)", s.sender, display.Count(len(distinct(s.items)), "item")))
	}
	if len(senders) > mostListed {
		listed = append(listed, fmt.Sprintf("and %d more", len(senders)-mostListed))
	}
	return fault.Invalid(cause+": "+strings.Join(listed, ", "), "nothing was forgotten; name one of them as it is written here, or a domain")
}

func distinct(ids []int64) []int64 { return slices.Compact(slices.Sorted(slices.Values(ids))) }
