package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/credential"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

const (
	fetchAgent    = "mindful-harness (feed and calendar reader)"
	fetchPatience = time.Minute // for one request, with its redirects and body
	mostRedirects = 10
	mostFetched   = 64 << 20
)

// A fetcher makes the requests of one read.
type fetcher struct {
	Spec
	around   Surroundings
	patience time.Duration
	password string // once it has been needed
	outside  bool   // a public server has answered, so no private one may be asked
}

func newFetcher(s Spec, around Surroundings) fetcher {
	return fetcher{Spec: s, around: around, patience: fetchPatience}
}

type fetchRequest struct {
	method, address, body string
	header                http.Header
}

type webAnswer struct {
	from      *url.URL // nil for a file
	header    http.Header
	body      []byte // unpacked
	unchanged bool
	moved     string // where the address has gone for good, if it may be stored
}

func (f *fetcher) logsIn() bool { return f.Password != (credential.Ref{}) }

// do follows redirects itself, since http.Client would turn a PROPFIND into a GET,
// hand a password to a subdomain, and put the whole address in Referer and in errors.
func (f *fetcher) do(ctx context.Context, r fetchRequest) (webAnswer, error) {
	home, err := webAddress(f.Location)
	if err != nil {
		return webAnswer{}, err
	}
	at, err := webAddress(r.address)
	if err != nil {
		return webAnswer{}, err
	}
	if f.logsIn() && f.password == "" {
		if !keepsSecrets(home) {
			return webAnswer{}, errPlainPassword
		}
		if f.password, err = f.Password.Fetch(ctx); err != nil {
			return webAnswer{}, err
		}
	}
	ctx, stop := context.WithTimeout(ctx, f.patience)
	defer stop()
	moved, lasting := "", true
	for range mostRedirects + 1 {
		trusted := sameServer(at, home)
		got, status, err := f.ask(ctx, r, at, trusted)
		if err != nil {
			return webAnswer{}, unreached(ctx, at, err)
		}
		if !slices.Contains([]int{301, 302, 303, 307, 308}, status) {
			got.moved, got.unchanged = moved, status == http.StatusNotModified && r.conditional()
			if got.unchanged || status/100 == 2 {
				return got, nil
			}
			return webAnswer{}, f.refusal(got, status, trusted, lasting)
		}
		next, err := redirected(at, got.header.Get("Location"))
		if err != nil {
			return webAnswer{}, err
		}
		// A stored move to another server would take the password there at the next read.
		lasting = lasting && (status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect) &&
			(at.Scheme == "http" || next.Scheme == "https") && (!f.logsIn() || sameServer(next, home))
		if at, moved = next, ""; lasting {
			moved, r = at.String(), r.unconditional() // a 304 would not show that the feed is there
		}
	}
	return webAnswer{}, fault.Failed(Shown(r.address)+" redirects more than 10 times", "check the address in a browser")
}

func (r fetchRequest) conditional() bool {
	return r.header.Get("If-None-Match") != "" || r.header.Get("If-Modified-Since") != ""
}

func (r fetchRequest) unconditional() fetchRequest {
	r.header = r.header.Clone()
	r.header.Del("If-None-Match")
	r.header.Del("If-Modified-Since")
	return r
}

func redirected(from *url.URL, location string) (*url.URL, error) {
	next, err := from.Parse(location)
	if err != nil || location == "" || next.Scheme != "http" && next.Scheme != "https" || next.Hostname() == "" {
		return nil, fault.Failed(Shown(from.String())+" redirects to something that is not an http or https address", "check the address in a browser")
	}
	next.User, next.Fragment = nil, ""
	return next, nil
}

// ask makes one request, and reads the body only of a success.
func (f *fetcher) ask(ctx context.Context, r fetchRequest, at *url.URL, trusted bool) (got webAnswer, status int, err error) {
	request, err := http.NewRequestWithContext(ctx, r.method, at.String(), strings.NewReader(r.body))
	if err != nil {
		return got, 0, errors.New("the address cannot be requested")
	}
	maps.Copy(request.Header, r.header)
	request.Header.Set("User-Agent", fetchAgent)
	switch {
	case !trusted || !f.logsIn():
	case f.OAuth:
		request.Header.Set("Authorization", "Bearer "+f.password)
	default:
		request.SetBasicAuth(f.User, f.password)
	}
	response, err := f.send(request)
	if err != nil {
		return got, 0, err
	}
	defer response.Body.Close()
	if got = (webAnswer{from: at, header: response.Header}); response.StatusCode/100 == 2 {
		got.body, err = fetchedBody(Shown(at.String()), response.Body, response.ContentLength)
	}
	return got, response.StatusCode, err
}

func fetchedBody(name string, body io.Reader, claimed int64) ([]byte, error) {
	tooLarge := fault.TooLarge(name+" is larger than the limit of 64 MiB", "check that it is the right one")
	if claimed > mostFetched {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(body, mostFetched+1))
	if err != nil {
		return nil, err
	}
	if len(data) > mostFetched {
		return nil, tooLarge
	}
	if data, err = format.Unpack(name, bytes.NewReader(data)); fault.CodeOf(err) == fault.CodeTooLarge {
		return nil, tooLarge
	}
	return data, err
}
