package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

// A promptFolder lets a model that has no API answer the real prompts. Each is written to a
// file that is named by its digest, and a later run finds the answer beside it. The verifier's
// prompts depend on the judge's answers, so the third run is the first with every answer.
type promptFolder string

func (f promptFolder) answer(r llm.Request) (any, error) {
	prompt := []byte(r.System + "\n\n" + r.Prompt + "\n")
	digest := sha256.Sum256(prompt)
	name := filepath.Join(string(f), fmt.Sprintf("%s-%x", r.Role, digest[:4]))
	answer, err := os.ReadFile(name + ".json")
	if !errors.Is(err, fs.ErrNotExist) {
		return string(answer), err
	}
	harmless, err := replyTo(r, func(askedEntry, askedPassage) string { return "" })
	return harmless, cmp.Or(err, os.WriteFile(name+".txt", prompt, 0o600), errUnanswered)
}
