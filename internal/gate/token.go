package gate

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/fault"
	"github.com/mindful-harness/mindful-harness/internal/private"
)

// TokenVariable is the environment variable that takes the place of the token's file.
const TokenVariable = "MINDFUL_HARNESS_TOKEN"

const shortestSafeToken = 16

// A Token opens the gate. It keeps only a digest, so it is safe to print.
type Token struct {
	From string // the file or the variable
	Weak bool   // short enough to guess

	digest [sha256.Size]byte
}

func newToken(text, from string) Token {
	return Token{From: from, Weak: len(text) < shortestSafeToken, digest: sha256.Sum256([]byte(text))}
}

// LoadToken returns the environment's token, or else the one at path, which it makes on first use.
func LoadToken(path string) (Token, error) {
	if text := strings.TrimSpace(os.Getenv(TokenVariable)); text != "" {
		return newToken(text, TokenVariable), nil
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
	return newToken(text, path), nil
}

func (t Token) opens(r *http.Request) bool {
	scheme, text, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return t.is(text) && strings.EqualFold(scheme, "Bearer")
}

// is compares digests, so that not even the token's length shows in the time taken.
func (t Token) is(text string) bool {
	given := sha256.Sum256([]byte(strings.TrimSpace(text)))
	return subtle.ConstantTimeCompare(given[:], t.digest[:]) == 1
}
