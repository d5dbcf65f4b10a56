package format

import (
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// A Commit is what version control says of one change.
type Commit struct {
	Hash, Name, Address, Subject, Message string
	Written                               time.Time
}

// Part makes the commit's item.
func (c Commit) Part(repository string, o Options) Part {
	where := repository + ": commit " + c.Hash
	if len(c.Message) > maxBytes {
		return failed(where, errTooLarge)
	}
	return Part{Where: where, Size: len(c.Message), location: clean(repository), parse: func() Result {
		it := item.Item{
			Source: o.sourceOr("git"), ExternalID: c.Hash, Title: oneLine(c.Subject), Time: c.Written,
			Author: oneLine(c.Name + " <" + c.Address + ">"), Text: trimBlankLines(strings.ReplaceAll(clean(c.Message), "\r\n", "\n")),
		}
		// Without the hash, so that a commit that is rebased is not a second piece of evidence.
		it.Digest = digest("commit", it.Author, strconv.FormatInt(c.Written.Unix(), 10), it.Text)
		it.Identity = it.Digest
		return Result{Items: []item.Item{it}}
	}}
}
