package store

import (
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// EventByIdentity returns the current version of an event, or nil.
func (t *Tx) EventByIdentity(identity string) (*item.Item, error) {
	return first(list(t, readItem, selectItems+"AND identity = $2 AND event_until <> 0", identity))
}

// EventsAround returns the events, read by some time, that may have an occurrence in a period.
func (t *Tx) EventsAround(from, to, readBy time.Time) ([]item.Item, error) {
	return list(t, readItem, selectItems+"AND event_until <> 0 AND event_until >= $2 AND event_from <= $3 AND read_at <= $4",
		from.UnixMicro(), to.UnixMicro(), readBy.UnixMicro())
}
