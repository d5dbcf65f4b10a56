//go:build js && wasm

// Command wasm joins the playground to the page that it runs in.
package main

import (
	"net/url"
	"syscall/js"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/surface/playground"
)

// shelf is localStorage behind load.js, which catches what the browser throws.
type shelf struct{ js.Value }

func (s shelf) Load() (string, bool) {
	text := s.Call("load")
	return text.String(), !text.IsNull()
}

func (s shelf) Save(text string) bool { return s.Call("save", text).Bool() }

type tab struct {
	document js.Value
	page     *playground.Page
	drawn    map[string]string
}

func main() {
	window := js.Global()
	t := &tab{document: window.Get("document"), page: playground.New(shelf{window.Get("shelf")})}
	listen := func(name string, handle func(event js.Value)) {
		window.Call("addEventListener", name, js.FuncOf(func(_ js.Value, args []js.Value) any {
			handle(args[0])
			return nil
		}))
	}
	listen("submit", func(event js.Value) {
		event.Call("preventDefault")
		form := event.Get("target")
		data := window.Get("FormData").New(form, event.Get("submitter"))
		values, err := url.ParseQuery(window.Get("URLSearchParams").New(data).Call("toString").String())
		if err == nil && t.handle(values, form) {
			form.Call("reset")
		}
	})
	listen("storage", func(js.Value) { t.handle(nil, js.Null()) })
	t.handle(nil, js.Null())
	t.document.Get("body").Call("removeAttribute", "aria-busy")
	select {}
}

// handle redraws only the parts that changed, and keeps what was typed in them.
func (t *tab) handle(form url.Values, sent js.Value) (accepted bool) {
	reply, err := t.page.Handle(form, time.Now())
	if err != nil {
		t.element("top-said").Set("textContent", "The page failed: "+err.Error())
		return false
	}
	if reply.Refused {
		sent = js.Null()
	}
	for id, html := range reply.Parts {
		if before, known := t.drawn[id]; !known || before != html {
			js.Global().Call("redraw", t.element(id), html, sent)
		}
	}
	t.drawn = reply.Parts
	if target := t.element(reply.Focus); target.Truthy() {
		target.Call("focus")
	}
	if reply.Download != "" {
		t.download(reply.Download)
	}
	return !reply.Refused
}

func (t *tab) element(id string) js.Value { return t.document.Call("getElementById", id) }

func (t *tab) download(text string) {
	file := js.Global().Get("Blob").New([]any{text}, map[string]any{"type": "application/jsonl"})
	link := t.document.Call("createElement", "a")
	link.Set("href", js.Global().Get("URL").Call("createObjectURL", file))
	link.Set("download", "mind.jsonl")
	link.Call("click")
}
