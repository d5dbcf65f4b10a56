package notify

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

func settleMail(c Channel) (Channel, error) {
	if c.URL != (credential.Ref{}) {
		return c, fault.Invalid("mail takes its recipient typed", "leave out --url-env, --url-command and --keyring")
	}
	if c.From == "" && strings.Contains(c.User, "@") {
		c.From = c.User
	}
	c.From = cmp.Or(c.From, c.Target)
	for _, address := range []*string{&c.Target, &c.From} {
		parsed, err := netmail.ParseAddress(*address)
		if err != nil {
			return c, fault.Invalid("the recipient or the sender is not one mail address", "write it like ana@example.org")
		}
		*address = parsed.Address
	}
	if (c.User == "") != (c.Password == credential.Ref{}) {
		return c, fault.Invalid("a login needs both an account and a password", "give --user with --password-env or --password-command")
	}
	u, err := mailServer(c.Server)
	if err == nil {
		c.Server = u.Scheme + "://" + u.Host
	}
	return c, err
}

// mailServer returns the server with its scheme and port filled in.
func mailServer(given string) (*url.URL, error) {
	if !strings.Contains(given, "://") {
		given = "smtp://" + given
	}
	u, err := url.Parse(given)
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "smtp" && u.Scheme != "smtps"):
		return nil, fault.Invalid("mail needs a server to send it", "give one like --smtp smtps://smtp.example.org")
	case u.User != nil:
		return nil, fault.Invalid("the server's address holds a login", "give --user, with --password-env or --password-command")
	case u.Port() == "465":
		u.Scheme = "smtps"
	case u.Port() == "" && u.Scheme == "smtps":
		u.Host += ":465"
	case u.Port() == "":
		u.Host += ":587"
	}
	return u, nil
}

func encryptionFor(host string) mail.TLSPolicy {
	if netaddr.Loopback(host) {
		return mail.TLSOpportunistic
	}
	return mail.TLSMandatory
}

func (c Channel) mailClient(password string) (*mail.Client, error) {
	u, err := mailServer(c.Server)
	if err != nil {
		return nil, err
	}
	host := u.Hostname()
	trust, err := c.trust(host)
	if err != nil {
		return nil, err
	}
	port, _ := strconv.Atoi(u.Port()) // WithPort checks it
	options := []mail.Option{mail.WithPort(port), mail.WithTLSConfig(trust), mail.WithTLSPolicy(encryptionFor(host)), mail.WithoutRset()}
	if u.Scheme == "smtps" {
		options = append(options, mail.WithSSL())
	}
	if c.User != "" {
		auth := mail.SMTPAuthAutoDiscover
		if netaddr.Loopback(host) {
			auth = mail.SMTPAuthPlain // discovery passes over it where there is no TLS
		}
		options = append(options, mail.WithSMTPAuth(auth), mail.WithUsername(c.User), mail.WithPassword(password))
	}
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return mail.NewClient(host, options...)
}

func (c Channel) letter(m Message) (*mail.Msg, error) {
	letter := mail.NewMsg(mail.WithNoDefaultUserAgent())
	letter.Subject(m.Title)
	letter.SetDateWithValue(m.Date)
	letter.SetMessageIDWithValue(rand.Text() + "@mindful-harness.invalid")
	letter.SetGenHeader("Auto-Submitted", "auto-generated") // so that no holiday reply comes back
	letter.SetBodyString(mail.TypeTextPlain, m.Title+"\n\n"+m.Body+"\n")
	if m.HTML != "" {
		letter.AddAlternativeString(mail.TypeTextHTML, m.HTML)
	}
	return letter, errors.Join(letter.FromFormat("Mindful Harness", c.From), letter.To(c.Target))
}

func (c Channel) mail(ctx context.Context, m Message) (err error) {
	var password string
	if c.User != "" {
		if password, err = fetch(ctx, c.Password, "password"); err != nil {
			return err
		}
	}
	letter, err := c.letter(m)
	if err != nil {
		return err
	}
	client, err := c.mailClient(password)
	if err != nil {
		return err
	}
	if err = handOver(ctx, client, letter); err == nil {
		return nil
	}
	said := err.Error()
	if password != "" {
		said = strings.ReplaceAll(said, password, "…")
	}
	return fault.Failed(fmt.Sprintf("%s did not take the mail: %s", c.Server, display.Short(said, 200)), "")
}

// handOver returns when ctx ends. The client heeds ctx only while it dials, and then its own deadlines.
func handOver(ctx context.Context, client *mail.Client, letter *mail.Msg) error {
	done := make(chan error, 1)
	go func() {
		err := client.DialAndSendWithContext(ctx, letter)
		if letter.IsDelivered() {
			err = nil // a server that then hangs up rudely has still taken it
		}
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
