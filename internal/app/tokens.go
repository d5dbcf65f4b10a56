package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/store"
)

// TokenPrefix starts every token that CreateToken makes.
const TokenPrefix = "mht_"

// A Token is the record of one, without its secret.
type Token = store.Token

// A NewToken has the secret, which is shown once and never stored.
type NewToken struct {
	Token
	Secret string `json:"token"`
}

// tokenDigest needs no salt or stretching, since a token is 130 random bits.
func tokenDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// CookieFor returns what a browser keeps in place of a token. It opens pages, and never the API.
func CookieFor(token string) string { return tokenDigest("browser " + token) }

const longestTokenName = 40

// checkTokenName allows no space, so that a name cannot pass for words of ours, such as "the operator".
// It does not repeat the name, since a secret is easily typed in its place.
func checkTokenName(name string) error {
	letters := []rune(name)
	alphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	unfit := func(r rune) bool { return !alphanumeric(r) && !unicode.IsMark(r) && !strings.ContainsRune("._-@", r) }
	if len(letters) == 0 || len(letters) > longestTokenName || !alphanumeric(letters[0]) || slices.ContainsFunc(letters, unfit) || secret.Mask(name) != name {
		return fault.Invalid("that cannot be a token's name", "use up to 40 letters, digits and . _ - @, starting with a letter or a digit, as in ana.lopez")
	}
	return nil
}

// CreateToken makes a token for this Mind. Tokens that share a name are one holder's.
func (a *App) CreateToken(ctx context.Context, name string, role Role) (NewToken, error) {
	name = strings.TrimSpace(name)
	if err := cmp.Or(a.caller.Needs(ManageTokens), checkTokenName(name)); err != nil {
		return NewToken{}, err
	}
	if !slices.Contains(TokenRoles, role) {
		return NewToken{}, fault.Invalid("no token can have that role", "use reader, agent, member or admin")
	}
	return write(ctx, a, func(tx *store.Tx) (NewToken, error) {
		made := NewToken{Token{ID: strings.ToLower(rand.Text()[:8]), Mind: a.MindName(), Name: name, Role: role.String(), Created: tx.Now}, TokenPrefix + rand.Text()}
		return made, tx.AddToken(made.Token, tokenDigest(made.Secret), tokenDigest(CookieFor(made.Secret)))
	})
}

// Tokens returns this Mind's tokens, revoked ones too.
func (a *App) Tokens(ctx context.Context) ([]Token, error) {
	if err := a.caller.Needs(ManageTokens); err != nil {
		return nil, err
	}
	return read(ctx, a, (*store.Tx).Tokens)
}

// RevokeToken ends the token with an id or a secret or, failing that, all those with that name, and returns them.
func (a *App) RevokeToken(ctx context.Context, id string) ([]Token, error) {
	if err := a.caller.Needs(ManageTokens); err != nil {
		return nil, err
	}
	id = strings.TrimSpace(id)
	leaked, err := a.store.LiveToken(ctx, tokenDigest(id), false)
	if err != nil {
		return nil, err
	}
	if leaked != nil && leaked.Mind == a.MindName() {
		id = leaked.ID
	}
	return write(ctx, a, func(tx *store.Tx) ([]Token, error) {
		all, err := tx.Tokens()
		if err != nil {
			return nil, err
		}
		meant := without(all, func(t Token) bool { return !strings.EqualFold(t.ID, id) })
		if len(meant) == 0 {
			meant = without(all, func(t Token) bool { return !strings.EqualFold(t.Name, id) })
		}
		if len(meant) == 0 {
			return nil, fault.NotFound("the Mind "+strconv.Quote(a.MindName())+" has no token with that id or name", "`token list` shows them")
		}
		for i, t := range meant {
			if err := tx.RevokeToken(t.ID); err != nil {
				return nil, err
			}
			meant[i].Revoked = cmp.Or(t.Revoked, tx.Now)
		}
		return meant, nil
	})
}

// Admit returns a token's own Mind as its holder uses it, or nil if the token is
// unknown or revoked. It asks the store each time, so that a revoked token stops at once.
func (a *App) Admit(ctx context.Context, token string) (*App, error) {
	return a.admit(ctx, token, false)
}

// AdmitBrowser is Admit for what CookieFor gave.
func (a *App) AdmitBrowser(ctx context.Context, cookie string) (*App, error) {
	return a.admit(ctx, cookie, true)
}

func (a *App) admit(ctx context.Context, text string, isCookie bool) (*App, error) {
	if err := a.caller.Needs(RunServer); err != nil {
		return nil, err
	}
	token, err := a.store.LiveToken(ctx, tokenDigest(text), isCookie)
	if token == nil || err != nil {
		return nil, err
	}
	role, err := TokenRole(token.Role)
	if err != nil {
		return nil, err
	}
	held, err := a.Beside(ctx, token.Mind)
	if err != nil {
		return nil, err
	}
	held.store = held.store.Discreet()
	held.caller = Caller{Role: role, Token: token.ID, Name: token.Name, Origin: mind.Origin{Kind: mind.Human, Name: token.Name}}
	if role == Agent {
		held.caller.Origin.Kind = mind.Agent
	}
	return held, nil
}
