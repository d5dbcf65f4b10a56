package mcpserver

import (
	"encoding/json"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// turns decides when the server sees each message of one client. Calls run one
// at a time in the order sent, so that a piped script reads what it has just
// written. Only a call that waits for the person lets others pass.
type turns struct {
	changed *sync.Cond
	urgent  []jsonrpc.Message   // what needs no turn
	waiting []*jsonrpc.Request  // calls
	running map[jsonrpc.ID]bool // calls not yet answered
	asked   map[jsonrpc.ID]bool // our questions that the client has not answered
	ended   bool                // no more input will come
	closed  bool
}

func newTurns() *turns {
	return &turns{changed: sync.NewCond(new(sync.Mutex)), running: map[jsonrpc.ID]bool{}, asked: map[jsonrpc.ID]bool{}}
}

func (t *turns) update(change func()) {
	t.changed.L.Lock()
	defer t.changed.L.Unlock()
	change()
	t.changed.Broadcast()
}

func (t *turns) ask(id jsonrpc.ID)      { t.update(func() { t.asked[id] = true }) }
func (t *turns) answered(id jsonrpc.ID) { t.update(func() { delete(t.running, id) }) }
func (t *turns) end()                   { t.update(func() { t.ended = true }) }
func (t *turns) close()                 { t.update(func() { t.closed = true }) }

func (t *turns) arrive(message jsonrpc.Message) {
	t.update(func() {
		switch m := message.(type) {
		case *jsonrpc.Response:
			delete(t.asked, m.ID)
		case *jsonrpc.Request:
			switch m.Method {
			case "notifications/cancelled":
				t.cancel(m.Params)
			case "subscriptions/listen": // it is never answered
			default:
				t.waiting = append(t.waiting, m)
				return
			}
		}
		t.urgent = append(t.urgent, message)
	})
}

// cancel forgets a call, since a cancelled one may get no answer.
func (t *turns) cancel(params json.RawMessage) {
	var cancelled struct {
		RequestID any `json:"requestId"`
	}
	if json.Unmarshal(params, &cancelled) != nil {
		return
	}
	if id, err := jsonrpc.MakeID(cancelled.RequestID); err == nil && id.IsValid() {
		delete(t.running, id)
		t.waiting = slices.DeleteFunc(t.waiting, func(r *jsonrpc.Request) bool { return r.ID == id })
	}
}

// next waits for a message whose turn has come, and gives io.EOF after the last answer.
func (t *turns) next() (jsonrpc.Message, error) {
	t.changed.L.Lock()
	defer t.changed.L.Unlock()
	for ; !t.closed; t.changed.Wait() {
		if t.ended {
			for id := range t.asked { // nobody is left to answer
				t.urgent = append(t.urgent, &jsonrpc.Response{ID: id, Result: json.RawMessage(`{"action":"cancel"}`)})
			}
			clear(t.asked)
		}
		switch {
		case len(t.urgent) > 0:
			message := t.urgent[0]
			t.urgent = t.urgent[1:]
			return message, nil
		case len(t.waiting) > 0 && len(t.running) <= len(t.asked) && !t.running[t.waiting[0].ID]:
			request := t.waiting[0]
			if t.waiting = t.waiting[1:]; request.IsCall() {
				t.running[request.ID] = true
			}
			return request, nil
		case t.ended && len(t.running) == 0:
			return nil, io.EOF
		}
	}
	return nil, io.EOF
}
