package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

const mostItems = 1000

// A newItem describes a line of JSON Lines, which the reader of files parses.
type newItem struct {
	Text   string `json:"text"`
	ID     itemID `json:"id,omitempty" doc:"The sender's id: a known one with other content makes a new version"`
	Source string `json:"source,omitempty" default:"jsonl"`
	Time   string `json:"time,omitempty" doc:"When it was written; now by default"`
	Title  string `json:"title,omitempty"`
	Author string `json:"author,omitempty"`
	Thread string `json:"thread,omitempty"`
}

type newItems struct{}

func (newItems) schema(named schemas) object {
	one := named.of(reflect.TypeFor[newItem]())
	return object{"oneOf": []object{one, {"type": "array", "items": one, "maxItems": mostItems}}}
}

func feeds() handler {
	h := gives(request.addItems)
	h.in, h.most = reflect.TypeFor[newItems](), mostItemsBody
	return h
}

func (r request) addItems(ctx context.Context) (ingested, error) {
	body, err := r.body()
	if err != nil {
		return ingested{}, err
	}
	lines, err := asLines(body)
	if err != nil {
		return ingested{}, err
	}
	done, err := r.app.IngestLines(ctx, lines)
	if err == nil && done.Failed > 0 && done.Added+done.Updated+done.Known+done.Forgotten == 0 {
		err = fault.Invalid("nothing was stored: "+done.Errors[0], seeDocument)
	}
	if err != nil {
		return ingested{}, err
	}
	judged, err := r.app.Notice(ctx, app.Noticing{Within: app.Briefly})
	if err != nil { // the items are stored, and the server judges them later
		judged.Errors = append(judged.Errors, "not all is judged; the server's log says why")
	}
	return ingested{done, judged}, nil
}

// ingested is what was stored, and what a judge made of it.
type ingested struct {
	app.Ingested
	Judged app.Noticed `json:"judged"`
}

// asLines puts each object of a body on a line of its own, so that errors count items.
func asLines(body *json.Decoder) ([]byte, error) {
	var lines bytes.Buffer
	for count := 0; ; {
		values := make([]json.RawMessage, 1)
		err := body.Decode(&values[0])
		if errors.Is(err, io.EOF) && body.InputOffset() > 0 {
			return lines.Bytes(), nil
		}
		if err == nil && values[0][0] == '[' {
			err = json.Unmarshal(bytes.Clone(values[0]), &values)
		}
		if err != nil {
			return nil, unreadable(err)
		}
		for _, value := range values {
			if count++; count > mostItems {
				return nil, fault.TooLarge(fmt.Sprintf("the batch has more than %d items", mostItems), "send less at a time")
			}
			if value[0] != '{' {
				return nil, fault.Invalid(fmt.Sprintf("item %d is not a JSON object", count), `write each like {"text": "..."}`)
			}
			_ = json.Compact(&lines, value) // it has just been parsed
			lines.WriteByte('\n')
		}
	}
}
