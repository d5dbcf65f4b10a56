package source

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// However steadily a server sends, one answer must end within these.
const (
	longestAnswer = 30 * time.Minute
	largestAnswer = 2 * largestMessage
)

var errEndlessAnswer = errors.New("its answer does not end")

// A patientConn fails when a server that owes an answer falls silent. It takes
// the place of the IMAP library's deadlines, under which a first byte may take
// for ever, and a large message on a slow line can never arrive.
type patientConn struct {
	net.Conn
	patience time.Duration

	mu       sync.Mutex
	owedBy   time.Time // zero when no answer is owed
	received int
	failure  error // why we gave up
}

func (c *patientConn) SetReadDeadline(time.Time) error { return nil }

// await runs one exchange with the server.
func (c *patientConn) await(exchange func() error) error {
	if failure := c.owe(time.Now().Add(longestAnswer), time.Now().Add(c.patience)); failure != nil {
		return failure
	}
	err := exchange()
	if failure := c.owe(time.Time{}, time.Time{}); err != nil && failure != nil {
		return failure
	}
	return err
}

func (c *patientConn) owe(end, first time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.owedBy, c.received = end, 0
	_ = c.Conn.SetReadDeadline(first) // if it is closed, the next read says so
	return c.failure
}

func (c *patientConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	switch c.received += n; {
	case errors.Is(err, os.ErrDeadlineExceeded):
		c.failure = err
	case err != nil || c.owedBy.IsZero():
		return n, err
	case c.received > largestAnswer || now.After(c.owedBy):
		c.failure = errEndlessAnswer
	default:
		_ = c.Conn.SetReadDeadline(now.Add(c.patience))
		return n, nil
	}
	_ = c.Close()
	return n, c.failure
}

func (c *patientConn) isLoopback() bool {
	address, ok := c.RemoteAddr().(*net.TCPAddr)
	return ok && address.IP.IsLoopback()
}
