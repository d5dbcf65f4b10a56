package legacy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/mail"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// IDs names each record of a log by its content, and by how often that has come before.
func IDs(log []Record) []string {
	ids, seen := make([]string, len(log)), map[string]int{}
	for i, r := range log {
		digest := r.Digest()
		ids[i] = fmt.Sprintf("%s-%d", digest, seen[digest])
		seen[digest]++
	}
	return ids
}

// Item reads a record of the ingestion log. Its text stays whole, so that it can be written back.
func (r Record) Item(id string, saved time.Time) item.Item {
	it := item.Item{
		Identity: id, Digest: id, Source: cmp.Or(r.text("source"), "note"), Text: r.text("content"), Time: Time(r["timestamp"], saved),
	}
	var meta Record
	if json.Unmarshal(r["meta"], &meta) != nil || len(meta) > 0 {
		it.Meta = r["meta"]
	}
	it.ExternalID = strings.Trim(cmp.Or(meta.text("message_id"), meta.text("uid"), meta.text("guid"), meta.text("id")), "<>")
	if m, err := mail.ReadMessage(strings.NewReader(it.Text)); err == nil {
		it.Author = m.Header.Get("From")
	}
	return it
}

// ItemRecord returns an item as the ingestion log holds it.
func ItemRecord(it item.Item) Record {
	r := Record{"source": encode(it.Source), "timestamp": Seconds(it.Time), "meta": it.Meta}
	if it.Meta == nil {
		r["meta"] = encode(Record{})
	}
	if it.Title != "" && !strings.HasPrefix(it.Text, it.Title) {
		it.Text = it.Title + "\n\n" + it.Text
	}
	for _, attached := range it.Attachments {
		it.Text += "\n\n" + attached.Name + "\n" + attached.Text
	}
	r["content"] = encode(it.Text)
	return r
}
