package notify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"mime"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/netaddr"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
)

const ntfyBytes = 4095 // from 4,096 on, ntfy makes an attachment of it

// busy is a refusal that says when to come back.
type busy struct {
	error
	wait time.Duration
}

// address never repeats what it is given, which is a secret.
func (c Channel) address(given string) (*url.URL, error) {
	given = strings.TrimSpace(given)
	if c.Kind == Ntfy && given != "" && !strings.ContainsAny(given, "/.: ") {
		given = "https://ntfy.sh/" + given
	}
	u, err := url.Parse(given)
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return nil, fault.Invalid("the address is not an http or https one", "give all of it, from https:// on")
	case c.Kind == Ntfy && strings.Trim(u.Path, "/") == "":
		return nil, fault.Invalid("the address names no topic", "write it like https://ntfy.example.org/TOPIC")
	case u.Scheme == "http" && !netaddr.Loopback(u.Hostname()) && (u.User != nil || c.Password != credential.Ref{}):
		return nil, fault.Invalid("a password would cross the network unencrypted", "use https")
	}
	return u, nil
}

func (c Channel) request(ctx context.Context, m Message) (req *http.Request, err error) {
	if c.Target == "" {
		if c.Target, err = fetch(ctx, c.URL, "address"); err != nil {
			return nil, err
		}
	}
	u, err := c.address(c.Target)
	if err != nil {
		return nil, err
	}
	header := http.Header{"User-Agent": {"mindful-harness"}, "Content-Type": {"application/json"}}
	var body []byte
	if c.Kind == Ntfy {
		body = []byte(fit(m.Body, ntfyBytes))
		header.Set("Content-Type", "text/plain; charset=utf-8")
		header.Set("Title", mime.BEncoding.Encode("utf-8", m.Title))
		if m.Urgent {
			header.Set("Priority", "high")
		}
	} else if body, err = chatPayload(m, u.Hostname()); err != nil {
		return nil, err
	}
	if req, err = http.NewRequestWithContext(ctx, http.MethodPost, u.String(), bytes.NewReader(body)); err != nil {
		return nil, fault.Invalid("the address cannot be used", "check it")
	}
	if req.Header = header; c.Password != (credential.Ref{}) {
		token, err := fetch(ctx, c.Password, "token")
		if err != nil {
			return nil, err
		}
		header.Set("Authorization", "Bearer "+token)
	} else if password, ok := u.User.Password(); ok {
		req.SetBasicAuth(u.User.Username(), password)
	}
	return req, nil
}

func (c Channel) post(ctx context.Context, m Message) error {
	req, err := c.request(ctx, m)
	if err != nil {
		return err
	}
	trust, err := c.trust(req.URL.Hostname())
	if err != nil {
		return err
	}
	// A bare transport follows no redirect.
	transport := http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: trust, DisableKeepAlives: true}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return unreachable(req.URL.Host, err)
	}
	defer resp.Body.Close()
	status := resp.StatusCode
	cause := fmt.Sprintf("%s answered %d %s", req.URL.Host, status, http.StatusText(status))
	switch {
	case status/100 == 2:
		return nil
	case status/100 == 3:
		return fault.Failed(cause, "redirects are not followed, so give the final address")
	case status == http.StatusTooManyRequests || status >= 500:
		return busy{fault.Failed(cause, ""), retryAfter(resp.Header.Get("Retry-After"), m.Date)}
	}
	return fault.Failed(cause, "check that the address and any token are still valid")
}

// unreachable passes on only the kinds of error that cannot quote the request.
func unreachable(host string, err error) error {
	why := "its answer could not be read"
	if network, ok := errors.AsType[*net.OpError](err); ok {
		why = network.Err.Error()
	} else if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		why = certificate.Error()
	} else if errors.Is(err, context.DeadlineExceeded) {
		why = "it did not answer in time"
	}
	return fault.Failed("cannot reach "+host+": "+why, "")
}

func retryAfter(value string, now time.Time) time.Duration {
	if at, err := http.ParseTime(value); err == nil {
		return at.Sub(now)
	}
	seconds, _ := strconv.ParseInt(value, 10, 32) // 0 if absent, and the largest if too large
	return time.Duration(seconds) * time.Second
}

func (c Channel) trust(host string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}
	if c.CAFile == "" {
		return config, nil
	}
	system, _ := x509.SystemCertPool() // without them, the file's alone are trusted
	config.RootCAs = cmp.Or(system, x509.NewCertPool())
	if certificates, err := os.ReadFile(c.CAFile); err != nil || !config.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fault.Invalid("no certificate can be read from "+c.CAFile, "give a PEM file")
	}
	return config, nil
}
