package gate

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// TokenVariable is the environment variable that takes the place of the token's file.
const TokenVariable = "MINDFUL_HARNESS_TOKEN"

const shortestSafeToken = 16

// A Token is the owner's, and opens the gate to the operator. It keeps only a digest, so it is safe to print.
type Token struct {
	From string // the file or the variable, or empty if nobody has it
	Weak bool   // short enough to guess

	digest [sha256.Size]byte
}

func newToken(text, from string) Token {
	return Token{From: from, Weak: len(text) < shortestSafeToken, digest: sha256.Sum256([]byte(text))}
}

// LoadToken returns the environment's token, or else the one at path, which it makes on first use.
// With no path it makes one that nobody has. A stored token is never the owner's.
func LoadToken(path string) (Token, error) {
	if text := strings.TrimSpace(os.Getenv(TokenVariable)); text != "" && !strings.HasPrefix(text, app.TokenPrefix) {
		return newToken(text, TokenVariable), nil
	}
	if path == "" {
		return newToken(rand.Text(), ""), nil
	}
	const remedy = "delete it, and a new one is made"
	info, err := private.Inspect(path)
	switch {
	case err != nil:
		return Token{}, err
	case info == nil:
		text := rand.Text()
		return newToken(text, path), private.Write(path, func(w io.Writer) error {
			_, err := fmt.Fprintln(w, text)
			return err
		})
	case runtime.GOOS != "windows" && info.Mode().Perm()&^private.FolderMode != 0:
		return Token{}, fault.Failed("the token in "+path+" is open to other users", remedy)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Token{}, private.Explain(err)
	}
	text := strings.TrimSpace(string(data))
	if text == "" {
		return Token{}, fault.Failed(path+" holds no token", remedy)
	}
	if strings.HasPrefix(text, app.TokenPrefix) {
		return Token{}, fault.Failed(path+" holds a token from `token create`, which cannot be the owner's", remedy)
	}
	return newToken(text, path), nil
}

// OwnersToken is LoadToken for a Mind. One in PostgreSQL has no file to keep a token beside.
func OwnersToken(a *app.App) (Token, error) {
	if a.Postgres() {
		return LoadToken("")
	}
	return LoadToken(a.Path() + ".token")
}

// is compares digests, so that not even the token's length shows in the time taken.
func (t Token) is(text string) bool {
	given := sha256.Sum256([]byte(strings.TrimSpace(text)))
	return subtle.ConstantTimeCompare(given[:], t.digest[:]) == 1
}
