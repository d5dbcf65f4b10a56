package source

import (
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

var errNotPublic = fault.Refused("only the server's operator can add a source at a loopback or private address", "give a public address, or ask them to add it")

// CheckReach refuses a PublicOnly source that plainly reaches further. It touches no file and no network.
func (s Spec) CheckReach() error {
	if !s.PublicOnly {
		return nil
	}
	if _, err := kindOf(s.Kind); err != nil {
		return err
	}
	switch {
	case s.Kind == IMAP || s.Password != (credential.Ref{}) || s.User != "" || s.OAuth || s.CAFile != "":
		return fault.Refused("only the server's operator can add a source that needs a password or a certificate file", "ask them to")
	case s.Kind != Feed && s.Kind != Calendar || !isAddress(s.Location):
		return fault.Refused("only the server's operator can add a source that reads the server's files", "give a feed's or a calendar's https:// address, or ask them to add it")
	}
	u, err := webAddress(s.Location)
	if err == nil && netaddr.PrivateHost(u.Hostname()) {
		return errNotPublic
	}
	return err
}
