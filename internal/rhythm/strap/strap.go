// Package strap listens to a standard Bluetooth heart-rate strap.
package strap

import (
	"bytes"
	"context"
	"errors"
	"time"
)

const (
	silence      = 10 * time.Second // a strap reports about once a second
	firstRetry   = time.Second
	slowestRetry = 30 * time.Second
)

var errSilent = errors.New("the strap has gone silent")

// A Radio finds straps.
type Radio interface {
	// Connect waits for a strap, and from then on calls notify with each packet.
	Connect(ctx context.Context, notify func(packet []byte)) (Link, error)
}

// A Link is a connection to one strap.
type Link struct {
	Name  string
	Close func()
}

// A Listener is told what a strap does, one call at a time. An error from it ends the listening.
type Listener struct {
	Connected func(name string)
	Packet    func(data []byte) error
	Lost      func(why error) error // also told of each attempt that fails; why is nil when listening ends
}

// Listen stays connected until ctx ends, which is no error.
func Listen(ctx context.Context, radio Radio, l Listener) error {
	for retry := firstRetry; ; retry = min(2*retry, slowestRetry) {
		packets := make(chan []byte, 256)
		link, why := radio.Connect(ctx, func(packet []byte) {
			select {
			case packets <- bytes.Clone(packet):
			default: // the radio must never wait for us
			}
		})
		if why == nil {
			l.Connected(link.Name)
			err := follow(ctx, packets, l.Packet)
			link.Close()
			if err != nil {
				return errors.Join(err, l.Lost(nil))
			}
			why, retry = errSilent, firstRetry
		}
		if ctx.Err() != nil {
			return l.Lost(nil)
		}
		if err := l.Lost(why); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(retry):
		}
	}
}

// follow takes silence for a drop, since not every system reports one.
func follow(ctx context.Context, packets <-chan []byte, take func([]byte) error) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(silence):
			return nil
		case packet := <-packets:
			if err := take(packet); err != nil {
				return err
			}
		}
	}
}
