package gate

import (
	"crypto/tls"
	"fmt"
	"net/url"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Options say how a door is reached.
type Options struct {
	Hosts             []string // the names that it goes by, besides localhost and the one it listens on
	CertFile, KeyFile string   // PEM; both or neither
	Rate              int      // requests a minute for each stored token, or 0 for no limit on anyone
}

// settled leaves of each host only its name, since people paste whole addresses.
func (o Options) settled() (Options, error) {
	if o.Rate < 0 {
		return o, fault.Invalid("--rate is below zero", "give the requests a minute, or 0 for no limit")
	}
	given := o.Hosts
	o.Hosts = nil
	for _, text := range given {
		address := strings.TrimSpace(text)
		if !strings.Contains(address, "//") {
			address = "//" + address
		}
		u, err := url.Parse(address)
		if err != nil || u.Hostname() == "" || strings.ContainsAny(u.Host, "*,") || strings.Trim(u.Path, "/") != "" {
			return o, fault.Invalid(fmt.Sprintf("%.80q is not a host's name", text), "write it like --host mind.example.org, once for each name")
		}
		o.Hosts = append(o.Hosts, u.Hostname())
	}
	return o, nil
}

func (o Options) loadTLS() (*tls.Config, error) {
	if o.CertFile == "" && o.KeyFile == "" {
		return nil, nil
	}
	if o.CertFile == "" || o.KeyFile == "" {
		return nil, fault.Invalid("TLS needs a certificate and its key", "give both --tls-cert and --tls-key")
	}
	pair, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
	if err != nil {
		return nil, fault.Failed("the certificate cannot be loaded: "+err.Error(), "give --tls-cert the chain and --tls-key its key, both as PEM")
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}
