// Package notify sends a message to the desktop, ntfy, a chat webhook or a
// mailbox, and keeps the account of what a channel has been told.
package notify

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

// A Kind is a way to reach a person.
type Kind string

// The kinds of channel.
const (
	Desktop Kind = "desktop"
	Ntfy    Kind = "ntfy"
	Webhook Kind = "webhook"
	Mail    Kind = "mail"
)

// Kinds names every kind.
var Kinds = []string{string(Desktop), string(Ntfy), string(Webhook), string(Mail)}

const sendTimeout = 30 * time.Second

// A Channel says where messages go.
type Channel struct {
	Kind     Kind           `json:"kind"`
	Target   string         `json:"target,omitempty"` // a secret address, or mail's recipient
	URL      credential.Ref `json:"url,omitzero"`     // in place of a secret Target
	Server   string         `json:"server,omitempty"`
	From     string         `json:"from,omitempty"`
	User     string         `json:"user,omitempty"`
	Password credential.Ref `json:"password,omitzero"` // of the mail server, or ntfy's token
	CAFile   string         `json:"ca_file,omitempty"`
}

// A Message is one notification. Its text is untrusted, and Body ends with item.Signoff.
type Message struct {
	Title  string
	Body   string
	HTML   string // for mail, if there is any
	Urgent bool
	Date   time.Time
}

// Settle checks a channel as it was typed, and fills in what was left out. It reaches nothing.
func Settle(c Channel) (_ Channel, err error) {
	c.Target = strings.TrimSpace(c.Target)
	if strings.ContainsAny(c.URL.Env+c.Password.Env, "/:$= ") {
		return c, fault.Invalid("that is not the name of a variable", "give the name alone, without $")
	}
	fetched := c.URL != credential.Ref{}
	switch c.Kind {
	case Desktop:
		if c != (Channel{Kind: Desktop}) {
			err = fault.Invalid("the desktop takes no address or password", "leave it out")
		}
	case Mail:
		return settleMail(c)
	case Ntfy, Webhook:
		switch {
		case c.Server+c.From+c.User != "" || (c.Kind == Webhook && c.Password != credential.Ref{}):
			err = fault.Invalid("a server, sender or login is for mail", "leave it out")
		case fetched == (c.Target != ""):
			err = fault.Invalid("this channel needs one address", "type it, or give --url-env, --url-command or --keyring")
		case !fetched:
			_, err = c.address(c.Target)
		}
	default:
		err = fault.Invalid("that is not a kind of channel", "use one of "+strings.Join(Kinds, ", "))
	}
	return c, err
}

// Shown says where the channel leads, without any secret.
func (c Channel) Shown() string {
	switch {
	case c.Kind == Desktop:
		return "this computer"
	case c.Kind == Mail:
		return c.Target + " by " + c.Server
	case c.URL.Env != "":
		return "the address in $" + c.URL.Env
	case c.URL.Command != "":
		return "the address from a command"
	case c.URL.Keyring != "":
		return "the address in the keyring"
	}
	u, err := c.address(c.Target)
	if err != nil {
		return ""
	}
	return u.Host
}

// Send makes one attempt. Its error holds no secret, and nothing of the message.
func (c Channel) Send(ctx context.Context, m Message) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	// A title goes into headers, whose readers would decode an encoded word.
	m.Title = strings.ReplaceAll(display.Short(m.Title, 150), "=?", "= ?")
	m.Body = display.Lines(m.Body)
	switch c.Kind {
	case Desktop:
		return showOnDesktop(ctx, m)
	case Mail:
		return c.mail(ctx, m)
	case Ntfy, Webhook:
		return c.post(ctx, m)
	}
	return fault.Failed(fmt.Sprintf("this version cannot send to %q", c.Kind), "upgrade it")
}

// fetch words a failure for a channel, whose secret need not be a password.
func fetch(ctx context.Context, ref credential.Ref, what string) (string, error) {
	secret, err := ref.Fetch(ctx)
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		err = fault.Failed(strings.Replace(failure.Cause, "the password", "the "+what, 1), "make it available where mindful-harness runs, or add the channel again")
	}
	return secret, err
}

// fit drops whole lines from the end of a text until it has at most limit bytes, but keeps the signoff.
func fit(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const ending = "\n… The rest is in mindful-harness brief. " + item.Signoff
	text = text[:limit-len(ending)]
	return text[:strings.LastIndexByte(text, '\n')+1] + ending
}
