package format

import "github.com/mindful-harness/mindful-harness/internal/core/item"

// KnownByPath reports whether an item is a document, whose identity is only where it was
// found. What is found there later may be a new version of it, or something else altogether.
func KnownByPath(it item.Item) bool { return it.Identity == digest("document at", it.Location) }
