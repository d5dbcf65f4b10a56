package setup

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Program returns the absolute path of the running binary. It prefers the name
// it was started by, since a package manager's link outlives the version behind it.
func Program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if started, err := exec.LookPath(os.Args[0]); err == nil {
		a, errA := os.Stat(started)
		b, errB := os.Stat(self)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			self = started
		}
	}
	return filepath.Abs(self)
}

// Temporary reports whether a binary is where `go run` builds it, or in Go's build cache.
func Temporary(program string) bool {
	return regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{64}-d)/[^/]+$`).MatchString(filepath.ToSlash(program))
}

// shellLine is for settings that a shell reads. On Windows that is Git Bash.
func (p *plan) shellLine(command string) string {
	words := append([]string{p.Program}, p.args(command)...)
	for i, word := range words {
		words[i] = quote(filepath.ToSlash(word))
	}
	return strings.Join(words, " ")
}

func quote(word string) string {
	if regexp.MustCompile(`^[\w@:./-]+$`).MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// runs reports whether a shell line is our command and nothing more. A line
// that the user has built around it is theirs.
func runs(line string, programs []string, command string) bool {
	const word = `(?:'[^']*'|\\'|[\w@:./~-])+`
	match := regexp.MustCompile(`^(` + word + `) ` + command + `(?: --state ` + word + `)?(?: --mind ` + word + `)?$`).FindStringSubmatch(line)
	if match == nil {
		return false
	}
	return strings.TrimSuffix(path.Base(strings.Trim(match[1], "'")), ".exe") == name ||
		slices.ContainsFunc(programs, func(program string) bool { return quote(filepath.ToSlash(program)) == match[1] })
}
