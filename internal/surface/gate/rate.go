package gate

import (
	"math"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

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
