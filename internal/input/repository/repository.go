// Package repository says which git repository a folder is in, and asks git about its files.
package repository

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Root returns the top of the checkout that holds dir.
func Root(dir string) (string, error) {
	root, err := filepath.EvalSymlinks(dir)
	for ; err == nil; root = filepath.Dir(root) {
		if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return root, nil
		}
		if root == filepath.Dir(root) {
			break
		}
	}
	return "", fault.Invalid(dir+" is not in a git repository", "run this inside the project, or leave the project out")
}

// Holds reports whether dir is in a checkout that git can be asked about.
func Holds(dir string) bool {
	root, err := Root(dir)
	if err == nil {
		_, err = os.Stat(filepath.Join(gitFolder(root), "HEAD"))
	}
	return err == nil
}

// A Checkout tells the other worktrees and clones of its repository from strangers. It runs no
// program, since hooks ask it. It is for one goroutine.
type Checkout struct {
	Root       string // empty outside a repository
	identities map[string]string
}

// CheckoutOf returns the checkout that holds a folder.
func CheckoutOf(folder string) Checkout {
	c := Checkout{identities: map[string]string{}}
	if folder != "" {
		c.Root, _ = Root(folder)
	}
	return c
}

// Is reports whether another root is a checkout of the same repository.
func (c Checkout) Is(root string) bool {
	return c.Root != "" && root != "" && (root == c.Root || c.identity(root) == c.identity(c.Root))
}

// Own returns the folder of this checkout that stands for a folder of another one. Any other folder is returned as it is.
func (c Checkout) Own(dir string) string {
	if c.Root == "" || dir == "" || dir == c.Root {
		return dir
	}
	root, err := Root(dir)
	if err != nil || root == c.Root || !c.Is(root) {
		return dir
	}
	resolved, _ := filepath.EvalSymlinks(dir) // Root has just done so
	rest, _ := filepath.Rel(root, resolved)
	return filepath.Join(c.Root, rest)
}

func (c Checkout) identity(root string) string {
	if _, known := c.identities[root]; !known {
		c.identities[root] = identity(root)
	}
	return c.identities[root]
}

var (
	originURL = compiled(`(?m)^\[remote "origin"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+)`)
	// hostAndPath reads both scheme://user@host:port/path and user@host:path.
	hostAndPath = compiled(`^(?:\w+://)?(?:[^@/]+@)?([^/:\\]{2,})(?::\d+/|[:/])/?(.+?)(?:\.git)?/?$`)
)

// identity follows a checkout's origin as far as it stays on this machine.
func identity(root string) string {
	const mostHops = 5
	for range mostHops {
		folder := gitFolder(root)
		config, _ := os.ReadFile(filepath.Join(folder, "config")) // without one there is no origin
		found := originURL().FindSubmatch(config)
		if found == nil {
			return folder
		}
		origin := strings.TrimPrefix(strings.TrimSpace(string(found[1])), "file://")
		if parts := hostAndPath().FindStringSubmatch(origin); parts != nil && !strings.HasPrefix(origin, ".") {
			return strings.ToLower(parts[1] + "/" + parts[2])
		}
		root = from(root, origin)
	}
	return root
}

// gitFolder returns the folder that all the worktrees of a repository share.
func gitFolder(root string) string {
	folder := filepath.Join(root, ".git")
	if _, err := os.Stat(folder); err != nil {
		folder = root // a bare repository, or the .git folder itself
	} else if link, err := os.ReadFile(folder); err == nil {
		folder = from(root, strings.TrimPrefix(string(link), "gitdir:"))
	}
	if common, err := os.ReadFile(filepath.Join(folder, "commondir")); err == nil {
		folder = from(folder, string(common))
	}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		return resolved
	}
	return folder
}

func from(folder, path string) string {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// compiled puts off the cost, which every start of the program would pay.
func compiled(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
