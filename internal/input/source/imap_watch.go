package source

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"golang.org/x/sync/errgroup"
)

// IDLE takes a connection for each mailbox, and servers allow an account about
// ten. Mailboxes past this many are left to the periodic read.
const mostWatched = 4

func (r *imapReader) Watch(ctx context.Context, changed func()) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	arrived := make(chan struct{}, 1)
	sessions, err := r.watchers(ctx, func(news *imapclient.UnilateralDataMailbox) {
		if news.NumMessages != nil {
			select {
			case arrived <- struct{}{}:
			default:
			}
		}
	})
	for _, s := range sessions {
		defer s.close()
	}
	if err != nil {
		return err
	}
	for _, s := range sessions {
		group.Go(func() error {
			for {
				if err := s.idle(); err != nil {
					return s.explain(ctx, err)
				}
			}
		})
	}
	// The server reports all that came after a mailbox was opened, and this first call covers all before.
	for {
		changed()
		select {
		case <-arrived:
		case <-ctx.Done():
			return group.Wait()
		}
	}
}

// watchers opens a session on each mailbox that can be opened. Read names the others.
func (r *imapReader) watchers(ctx context.Context, told func(*imapclient.UnilateralDataMailbox)) (sessions []*imapSession, err error) {
	var refused error
	for _, name := range r.Mailboxes {
		s, err := r.logIn(ctx, &imapclient.UnilateralDataHandler{Mailbox: told})
		if err != nil {
			return sessions, err
		}
		if name, err = s.resolve(name); err == nil && name == "" {
			s.logOut()
			continue
		} else if err == nil {
			_, err = s.examine(name)
		}
		if err == nil {
			err = s.conn.await(s.canIdle)
		}
		switch {
		case err == nil:
			if sessions = append(sessions, s); len(sessions) == mostWatched {
				return sessions, nil
			}
		case isRefusal(err):
			refused = mailboxFault(s.refusalOf(name, err))
			s.logOut()
		case errors.Is(err, errors.ErrUnsupported):
			s.logOut()
			return sessions, err
		default:
			s.close()
			return sessions, s.explain(ctx, err)
		}
	}
	if len(sessions) == 0 {
		return nil, refused
	}
	return sessions, nil
}

func (s *imapSession) canIdle() error {
	offered, err := s.client.Capability().Wait()
	if err == nil && !offered.Has(imap.CapIdle) {
		return errors.ErrUnsupported
	}
	return err
}

// idle runs one IDLE to its end.
func (s *imapSession) idle() error {
	var command *imapclient.IdleCommand
	err := s.conn.await(func() (err error) {
		command, err = s.client.Idle()
		return err
	})
	if err != nil {
		return err
	}
	select {
	case <-s.client.Closed():
		return io.ErrUnexpectedEOF
	case <-time.After(s.renewal):
	}
	return s.conn.await(func() error {
		if err := command.Close(); err != nil {
			return err
		}
		return command.Wait()
	})
}
