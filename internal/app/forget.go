package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// A Forgetting names items, by id or external id, a sender or a source.
type Forgetting struct {
	Items  []string
	Sender string // an address, domain or name
	Source string // all that it has brought so far
}

// Forgotten says what was removed.
type Forgotten struct {
	Items    int `json:"items"`
	Evidence int `json:"evidence"`
	Entries  int `json:"entries"` // that a model had drawn from the items

	// Documents are the items that were files. Their text is banned, and their paths are not.
	Documents int `json:"documents"`
	// Sender is the address, domain or author that is banned, if any.
	Sender string `json:"sender,omitempty"`
}

// WouldForget counts the items that Forget would remove, by author.
func (a *App) WouldForget(ctx context.Context, f Forgetting) (map[string]int, error) {
	if err := a.caller.Needs(ForgetItems); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *store.Tx) (map[string]int, error) {
		found, err := f.find(tx)
		authors := map[string]int{}
		for _, id := range distinct(found.items) {
			it, err := tx.Item(id)
			if err != nil {
				return nil, err
			}
			authors[it.Author]++
		}
		return authors, err
	})
}

// Forget removes items and the text drawn from them, for good, and keeps them
// from being read again. Repeating it removes nothing, and scrubs the files again.
func (a *App) Forget(ctx context.Context, f Forgetting) (Forgotten, error) {
	if err := a.caller.Needs(ForgetItems); err != nil {
		return Forgotten{}, err
	}
	done, err := write(ctx, a, f.apply)
	if err != nil {
		return done, err
	}
	return done, a.store.Scrub(ctx)
}

func (f Forgetting) find(tx *store.Tx) (all erasure, err error) {
	if f.Source != "" && f.Sender == "" && len(f.Items) == 0 {
		if err = mind.CheckText(f.Source); err == nil {
			all.items, err = tx.ItemsFrom(f.Source)
		}
		if err == nil && all.items == nil {
			err = fault.NotFound(fmt.Sprintf("no item is from the source %q", f.Source), "`items` shows each source")
		}
		return all, err
	}
	if f.Sender = strings.TrimSpace(f.Sender); (f.Sender == "") == (len(f.Items) == 0) || f.Source != "" {
		return all, fault.Invalid("forget needs either items, a sender or a source", "give an id from `items`, or an address, domain or name")
	}
	if f.Sender != "" {
		return findSender(tx, f.Sender)
	}
	for _, ref := range f.Items {
		found, err := itemsNamed(tx, strings.TrimSpace(ref))
		if err != nil {
			return erasure{}, err
		}
		if len(found) > 1 {
			return erasure{}, fault.Invalid(fmt.Sprintf("%q is the external id of items %v", ref, found), "give the ids of those to forget")
		}
		all.items = append(all.items, found...)
	}
	return all, nil
}

// itemsNamed returns none for what is already forgotten. A number that was once
// an id never stands for another item, so repeating a command is safe.
func itemsNamed(tx *store.Tx, ref string) ([]int64, error) {
	if id, notNumber := strconv.ParseInt(strings.TrimPrefix(ref, "#"), 10, 64); notNumber == nil && id > 0 && id <= tx.Counters().LastItem {
		if it, err := tx.Item(id); it == nil {
			return nil, err
		}
		return []int64{id}, nil
	}
	external := strings.Trim(ref, "<>")
	if ids, err := tx.ItemsWithExternalID(external); err != nil || (ids != nil && external != "") {
		return ids, err
	}
	if buried, err := tombstones.Get(tx, tombstoneOf(ofExternalID, external).Hash); buried != nil || err != nil {
		return nil, err
	}
	return nil, fault.NotFound(fmt.Sprintf("there is no item %q", ref), "`items` and `recall` show their ids")
}

func (f Forgetting) apply(tx *store.Tx) (done Forgotten, err error) {
	found, err := f.find(tx)
	ids, stones := distinct(found.items), found.stones
	done.Sender = found.sender
	if err != nil || len(ids) == 0 {
		return done, err
	}
	gone, lost := map[int64]bool{}, map[string][]mind.Evidence{}
	for _, id := range ids {
		it, err := tx.WholeItem(id)
		if err != nil {
			return done, err
		}
		evidence, err := tx.EvidenceFromItem(id)
		if err != nil {
			return done, err
		}
		for _, ev := range evidence {
			lost[ev.Key] = append(lost[ev.Key], ev)
		}
		if err := tx.ForgetItem(id); err != nil {
			return done, err
		}
		gone[id], stones = true, append(stones, tombstonesOf(*it)...)
		done.Items++
		if isDocument(*it) {
			done.Documents++
		}
		done.Evidence += len(evidence)
	}
	for _, stone := range stones {
		if err := tombstones.Put(tx, store.Tag{ID: stone.Hash}, stone); err != nil {
			return done, err
		}
	}
	tx.WatchChanged()
	if err := forgetInHands(tx, gone, &done); err != nil {
		return done, err
	}
	if err := forgetInCategories(tx, ids); err != nil {
		return done, err
	}
	removed, err := purgeHistories(tx, gone)
	if err != nil {
		return done, err
	}
	done.Entries += removed
	for _, key := range slices.Sorted(maps.Keys(lost)) {
		if err := refill(tx, key, lost[key]); err != nil {
			return done, err
		}
	}
	return done, nil
}

// purgeHistories takes the items' words out of every revision, and counts the entries that go whole.
func purgeHistories(tx *store.Tx, gone map[int64]bool) (removed int, err error) {
	revisions, err := tx.AllRevisions()
	if err != nil {
		return 0, err
	}
	for key, history := range byKey(revisions) {
		kept, changed := purged(history, func(id int64) bool { return gone[id] })
		if !changed {
			continue
		}
		if len(kept) == 0 {
			removed++
		}
		if err := tx.RewriteHistory(key, kept); err != nil {
			return 0, err
		}
	}
	return removed, redactDistillations(tx, gone)
}

// purged returns a history without its quotes from gone items, or what a model
// wrote from them. If that is the entry as it stands, nothing is left.
func purged(history []mind.Revision, gone func(item int64) bool) (kept []mind.Revision, changed bool) {
	// A model's revision keeps the fields that it does not give, so it is drawn from whatever the one before was.
	active := false
	for _, r := range history {
		if active = byModel(r.Entry) && (active || gone(r.Entry.Origin.Item)); !active {
			kept = append(kept, r)
		}
	}
	if active {
		return nil, true
	}
	changed = len(kept) < len(history)
	lostAnswers := map[string]bool{}
	for i := range kept {
		r := &kept[i]
		if gone(r.Origin.Item) && r.Origin.Kind == mind.Model {
			r.Reason = ""
			if r.Action == mind.Answer {
				lostAnswers[r.Entry.Answer] = true
			}
		}
		if lostAnswers[r.Entry.Answer] {
			r.Entry.Answer = "(drawn from an item that has been forgotten)"
		}
		for _, origin := range []*mind.Origin{&r.Origin, &r.Entry.Origin} {
			if gone(origin.Item) {
				origin.Item, origin.Quote, changed = 0, "", true
			}
		}
	}
	return kept, changed
}

// An erasure is what one `forget` removes and bans.
type erasure struct {
	items  []int64
	sender string      // who is banned, in words that name them again; empty for nobody
	stones []tombstone // that ban them
}

// findSender returns all from an address or a domain, or from the one sender that a name stands for.
func findSender(tx *store.Tx, party string) (erasure, error) {
	itemsBy, sentOn, err := tx.ItemsBySender()
	if err != nil {
		return erasure{}, err
	}
	name, address := nameAndAddress(party)
	// A group is found only by its address or domain: the name that it shows is its author's.
	for group, ids := range sentOn {
		if address != "" || (item.Item{Author: group}).From("@"+party) {
			itemsBy[group] = append(itemsBy[group], ids...)
		}
	}
	gone, err := loadForgotten(tx)
	if err != nil {
		return erasure{}, err
	}
	matched := without(slices.Sorted(maps.Keys(itemsBy)), func(author string) bool { return !item.Item{Author: author}.From(party) })
	senders := sendersOf(matched, itemsBy)
	asName := tombstoneOf(ofName, name)
	exact := slices.IndexFunc(senders, func(s erasure) bool { return s.stones[0] == authorTombstone(party) })
	switch {
	case name != "" && address != "" && gone.stones[authorTombstone(party)]:
		return erasure{sender: party}, nil
	case len(matched) == 0 && gone.stones[senderTombstone(party)]:
		return erasure{sender: party}, nil
	case len(matched) == 0 && address == "" && gone.stones[asName]:
		return erasure{}, nil
	case len(matched) == 0:
		return erasure{}, fault.NotFound(fmt.Sprintf("no item is from %q", party), "`items` shows each sender")
	case name != "" && address != "" && exact >= 0: // one of several who share the address
		return senders[exact], nil
	case address != "" || isDomain(party, matched):
		all := erasure{sender: party, stones: []tombstone{senderTombstone(party)}}
		for _, author := range matched {
			all.items = append(all.items, itemsBy[author]...)
		}
		return all, nil
	case exact >= 0: // who has no address, and so cannot be named more closely
		senders = senders[exact : exact+1]
	case len(senders) > 1:
		return erasure{}, errWhichSender(fmt.Sprintf("%q matches %d senders", party, len(senders)), senders)
	case gone.stones[asName]:
		return erasure{}, errWhichSender(fmt.Sprintf("%q has been forgotten already, and now matches someone else", party), senders)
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
func sendersOf(matched []string, itemsBy map[string][]int64) []erasure {
	atAddress := map[string][]string{}
	for author := range itemsBy {
		_, address := nameAndAddress(author)
		atAddress[address] = append(atAddress[address], author)
	}
	own := map[string]bool{}
	for address, authors := range atAddress {
		own[address] = isPersonal(address, authors)
	}
	var senders []erasure
	places := map[tombstone]int{}
	for _, author := range matched {
		_, address := nameAndAddress(author)
		sender, stone, authors := author, authorTombstone(author), []string{author}
		if own[address] {
			sender, stone, authors = address, senderTombstone(address), atAddress[address]
			delete(atAddress, address) // so that its items count once
		}
		if _, known := places[stone]; !known {
			places[stone], senders = len(senders), append(senders, erasure{sender: sender, stones: []tombstone{stone}})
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

func errWhichSender(cause string, senders []erasure) error {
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
