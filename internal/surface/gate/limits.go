package gate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

// Limit keeps a request's body within most bytes. One that is announced as longer is refused unread.
func Limit(most int64, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > most {
			RefuseSize(w, most)
			return
		}
		http.MaxBytesHandler(next, most).ServeHTTP(w, r)
	})
}

// RefuseSize answers a request whose body is longer than most bytes.
func RefuseSize(w http.ResponseWriter, most int64) {
	w.Header().Set("Connection", "close") // or the server would read on, to use it again
	Refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than %d MiB", most>>20), "send less at a time")
}

// DefaultRate is how many requests a minute a stored token may send to one process.
const DefaultRate = 3000

// mostRates bounds memory. One that is crowded out starts afresh.
const mostRates = 20_000

// rates give each token, or each address, a minute's worth of requests, which it may spend at once.
type rates struct {
	perMinute int // 0 for no limit
	recent    *lru.Cache[string, *rate.Limiter]
}

func newRates(perMinute int) rates {
	recent, _ := lru.New[string, *rate.Limiter](mostRates) // fails only for a size below 1
	return rates{perMinute, recent}
}

// spend counts a request and returns 0, or else the seconds until there is room for one.
func (r rates) spend(token string, now time.Time) int {
	if r.perMinute == 0 {
		return 0
	}
	limiter, ok := r.recent.Get(token)
	if !ok {
		limiter = rate.NewLimiter(rate.Limit(r.perMinute)/60, r.perMinute)
		if first, raced, _ := r.recent.PeekOrAdd(token, limiter); raced {
			limiter = first
		}
	}
	if limiter.AllowN(now, 1) {
		return 0
	}
	milliseconds := math.Round((1 - limiter.TokensAt(now)) / float64(limiter.Limit()) * 1000)
	return max(1, int(math.Ceil(milliseconds/1000)))
}

// A stranger has no valid token. Members may share a stranger's address, as all do
// behind a proxy, so an address is counted only after its token has been found wanting.

// strangersRate is how many requests a minute one address may send with no valid token.
const strangersRate = 300

// An admitter asks the store about a token or a cookie.
type admitter func(context.Context, string) (*app.App, error)

// A tokenLookups has the tokens that this process has not yet let in take turns at the
// store, so that a flood of wrong ones holds one connection, and members keep the rest.
type tokenLookups struct {
	turn  chan struct{}
	known *lru.Cache[[sha256.Size]byte, struct{}]
}

func newTokenLookups() tokenLookups {
	known, _ := lru.New[[sha256.Size]byte, struct{}](mostRates) // fails only for a size below 1
	return tokenLookups{make(chan struct{}, 1), known}
}

// ask always goes to the store: being known saves only the wait.
func (p tokenLookups) ask(ctx context.Context, admit admitter, text string) (*app.App, error) {
	digest := sha256.Sum256([]byte(text))
	if !p.known.Contains(digest) {
		select {
		case p.turn <- struct{}{}:
			defer func() { <-p.turn }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	held, err := admit(ctx, text)
	if held != nil {
		p.known.Add(digest, struct{}{})
	} else if err == nil {
		p.known.Remove(digest)
	}
	return held, err
}

// refuseStranger answers a request that has no valid token. A browser always gets the form, with the trouble, if any.
func (g *guard) refuseStranger(w http.ResponseWriter, r *http.Request, trouble string) {
	status, cause, remedy := http.StatusUnauthorized, "the token is missing or wrong, or has been revoked", "send it as Authorization: Bearer TOKEN"
	if wait := g.strangers.spend(networkOf(r.RemoteAddr), time.Now()); wait > 0 {
		many := fmt.Sprintf("has sent more than %d requests a minute with no valid token", g.strangers.perMinute)
		status, cause, remedy = http.StatusTooManyRequests, cause+", and this address "+many, "send a valid one, which needs no wait"
		trouble += " This address " + many + ". A valid one still logs you in."
		w.Header().Set("Retry-After", strconv.Itoa(wait))
	}
	w.Header().Set("WWW-Authenticate", challenge)
	if forPrograms(r.URL.Path) {
		Refuse(w, status, cause, remedy)
		return
	}
	showPage(w, status, "Log in", "Log in to Mindful Harness", trouble, loginFormFor(r))
}

// networkOf takes an IPv6 /64 as one address, since one machine has all of it.
func networkOf(remote string) string {
	from, _ := netip.ParseAddrPort(remote) // any that cannot be read count together
	address := from.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network.String()
}
