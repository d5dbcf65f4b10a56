package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

// IngestParsed stores items that another machine has read from its files, as
// Ingest would have. whole says that they are all of the input.
func (a *App) IngestParsed(ctx context.Context, items []item.Item, whole bool) (Ingested, error) {
	if err := a.needs(Member, "ingest files"); err != nil { // an identity can name anybody's item
		return Ingested{}, err
	}
	for i, it := range items {
		if problem := unfit(it); problem != "" {
			return Ingested{}, fault.Invalid(fmt.Sprintf("nothing was stored: item %d %s", i+1, problem), "send items as `ingest` reads them")
		}
	}
	fed := *a
	fed.streaming = !whole
	return fed.runIngest(ctx, nil, func(yield func(work) bool) {
		for _, it := range items {
			it.ID, it.Version, it.Distinction = 0, 0, nil // the store gives these
			if !yield(work{size: len(it.Text), parse: func() format.Result { return format.Result{Items: []item.Item{it}} }}) {
				return
			}
		}
	})
}

func unfit(it item.Item) string {
	const longestHash = 200
	texts := []string{it.Identity, it.Digest, it.ExternalID, it.Source, it.Location, it.Link, it.Title, it.Author, it.Thread, it.Text, it.Via}
	for _, attached := range it.Attachments {
		texts = append(texts, attached.Name, attached.Text)
	}
	switch {
	case it.Identity == "" || it.Digest == "" || it.Source == "":
		return "needs an identity, a digest and a source"
	case max(len(it.Identity), len(it.Digest)) > longestHash:
		return "has an identity or a digest that is no short hash"
	case slices.ContainsFunc(texts, func(s string) bool { return strings.ContainsRune(s, 0) }):
		return "has a NUL character"
	}
	return ""
}
