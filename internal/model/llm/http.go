package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
)

const (
	retries      = 2
	firstPause   = 250 * time.Millisecond
	longestPause = 5 * time.Second // a longer wait is the queue's to keep
	replyTokens  = 16000
)

type object = map[string]any

// An endpoint is where the requests of an HTTP provider go.
type endpoint struct {
	Config
	url    *url.URL
	header http.Header
}

func newEndpoint(c Config, usual string) (endpoint, error) {
	u, err := url.Parse(cmp.Or(strings.TrimSpace(c.BaseURL), usual))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
		return endpoint{}, fault.Invalid("model.base_url is not an http or https address, or holds a password",
			"write it like http://localhost:11434/v1, and keep keys in the environment")
	}
	u.Path = strings.TrimRight(u.Path, "/")
	return endpoint{c, u, http.Header{"Content-Type": {"application/json"}, "User-Agent": {"mindful-harness"}}}, nil
}

func (e endpoint) loopback() bool { return netaddr.Loopback(e.url.Hostname()) }

// private reports whether a key can be sent without crossing a network in the clear.
func (e endpoint) private() bool { return e.url.Scheme == "https" || e.loopback() }

// replyRoom remembers, by address and model, how many tokens a small server has let us ask for.
var replyRoom sync.Map

// postWithRoom asks for a long reply, and for half as much each time that the server says it has not the room.
func (e endpoint) postWithRoom(ctx context.Context, field string, request object, answer any) error {
	const leastRoom = 1000
	key, room := e.url.Host+" "+e.Model, replyTokens
	if known, ok := replyRoom.Load(key); ok {
		room = known.(int)
	}
	for ; ; room /= 2 {
		request[field] = room
		err := e.post(ctx, request, answer)
		if failure, ok := errors.AsType[*Error](err); ok && failure.replyTooLong && room/2 >= leastRoom {
			continue
		}
		if err == nil && room < replyTokens {
			replyRoom.Store(key, max(room, replyTokens/4)) // less may have been this prompt's fault
		}
		return err
	}
}

// post sends a request and decodes the answer, trying again after a short-lived fault.
func (e endpoint) post(ctx context.Context, request, answer any) error {
	ctx, cancel := e.limit(ctx)
	defer cancel()
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	deadline, _ := ctx.Deadline()
	for try := 0; ; try++ {
		err := e.postOnce(ctx, body, answer)
		pause := cmp.Or(RetryAfter(err), firstPause<<try)
		if kind := KindOf(err); kind != RateLimited && kind != Overloaded || try == retries || pause > min(longestPause, time.Until(deadline)/2) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (e endpoint) postOnce(ctx context.Context, body []byte, answer any) error {
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(traced, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return e.unreachable(err)
	}
	request.Header = e.header.Clone()
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	var text []byte
	if err == nil {
		defer response.Body.Close()
		text, err = io.ReadAll(io.LimitReader(response.Body, e.MaxOutputBytes+1))
	}
	switch {
	case err != nil && ctx.Err() != nil && (connected.Load() || KindOf(context.Cause(ctx)) != Timeout):
		return context.Cause(ctx)
	case err != nil:
		return e.unreachable(err)
	case response.StatusCode >= 300:
		failure := statusFailure(response.StatusCode, string(text))
		failure.RetryAfter = cmp.Or(waitAsked(response.Header.Get("Retry-After"), time.Now()), failure.RetryAfter)
		return e.quoting(failure, string(text))
	case int64(len(text)) > e.MaxOutputBytes:
		return e.flood()
	case failureWithin(text) != nil:
		return e.quoting(failureWithin(text), string(text))
	case json.Unmarshal(text, answer) != nil:
		return e.quoting(e.notTheAPI(), string(text))
	}
	return nil
}

// unreachable keeps only the network's own words: the rest may hold the address's query, or what the server sent.
func (e endpoint) unreachable(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return Fail(Unreachable, e.url.Host+": "+display.Line(op.Err.Error()))
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return e.quoting(Fail(Unreachable, "the connection to "+e.url.Host+" failed"), err.Error())
}

func (e endpoint) notTheAPI() *Error {
	return Fail(Unreachable, e.url.Host+" did not answer as the "+e.Provider+" API does").remedy("check model.provider and model.base_url")
}

// usage prices a call. Where the server counted no tokens, they are estimated.
func (e endpoint) usage(r Request, model string, input, output int, reply string) Usage {
	if input <= 0 {
		input = estimate(r.describing()) + estimate(r.Prompt)
	}
	if output <= 0 {
		output = estimate(reply)
	}
	p, _ := e.price()
	cost := (float64(input)*p.input + float64(output)*p.output) / 1e6
	return Usage{Model: cmp.Or(model, e.Model), InputTokens: input, OutputTokens: output, CostUSD: cost}
}

// unanswered is the reply to a request that failed. One that we gave up on may still be billed.
func (e endpoint) unanswered(r Request, err error) Reply {
	if kind := KindOf(err); kind == Timeout || kind == Flood {
		return Reply{Usage: e.usage(r, "", 0, 0, "")}
	}
	return Reply{Usage: Usage{Model: e.Model}}
}

func estimate(text string) int { return (len(text) + 2) / 3 }
