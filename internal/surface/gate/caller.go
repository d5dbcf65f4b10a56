package gate

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
)

const (
	lookUpTimeout = 5 * time.Second
	recheckEvery  = time.Second
)

type callerKey struct{}

// A caller is whoever was let in.
type caller struct {
	app   *app.App
	again lookUp // nil for the owner, whose token cannot be revoked
}

// A lookUp asks the store about a token. It gives nil for one that is unknown or revoked.
type lookUp func(context.Context) (*app.App, error)

// Mind returns the Mind as the sender of a request uses it. It panics outside
// the gate, so that a handler which is mounted wrongly serves nobody.
func Mind(ctx context.Context) *app.App { return ctx.Value(callerKey{}).(caller).app }

// As stands in for the gate: every request to next comes from a's user.
func As(a *app.App, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { caller{app: a}.serve(next, w, r) })
}

// StillAdmitted reports whether the store confirms that the caller's token is still good.
func StillAdmitted(ctx context.Context) bool {
	c := ctx.Value(callerKey{}).(caller)
	if c.again == nil {
		return true
	}
	held, err := c.again(ctx)
	return held != nil && err == nil
}

// serve ends a request that outlasts its token, as a stream may.
func (c caller) serve(next http.Handler, w http.ResponseWriter, r *http.Request) {
	ctx, end := context.WithCancel(context.WithValue(r.Context(), callerKey{}, c))
	defer end()
	if c.again != nil {
		go c.endWhenRevoked(ctx, end)
	}
	next.ServeHTTP(w, r.WithContext(ctx))
}

func (c caller) endWhenRevoked(ctx context.Context, end func()) {
	for tick := time.Tick(recheckEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if held, err := c.again(ctx); held == nil && err == nil { // a failed look-up need not cut work short
				end()
			}
		}
	}
}

// keys know whom a token stands for.
type keys struct {
	owner  Token
	served *app.App
}

// bearer finds who has a token. The caller's app is nil if nobody does.
func (g *guard) bearer(ctx context.Context, token string) (caller, error) {
	switch token = strings.TrimSpace(token); {
	case strings.HasPrefix(token, app.TokenPrefix):
		return g.stored(ctx, g.served.Admit, token)
	case g.owner.is(token):
		return caller{app: g.served}, nil
	}
	return caller{}, nil
}

// browser is bearer for a request's cookies.
func (g *guard) browser(r *http.Request) (caller, error) {
	var held string
	for _, cookie := range r.CookiesNamed(cookieName(r)) {
		if valid(g.owner.digest[:], cookie.Value) {
			return caller{app: g.served}, nil
		}
		held = cookie.Value
	}
	if held == "" {
		return caller{}, nil
	}
	return g.stored(r.Context(), g.served.AdmitBrowser, held)
}

func (g *guard) stored(ctx context.Context, admit admitter, text string) (c caller, err error) {
	c.again = func(ctx context.Context) (*app.App, error) {
		ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
		defer cancel()
		return g.tokenLookups.ask(ctx, admit, text)
	}
	c.app, err = c.again(ctx)
	return c, err
}
