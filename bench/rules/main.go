// Command rules times the hook after an edit against `version`, and `check` against one
// `git grep`, in an invented repository with shared rules. It does so with and without a Mind.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/bench/internal/rig"
)

type bench struct {
	rig.Rig
	files, rules int
}

const packages = 500

func main() {
	var b bench
	flag.IntVar(&b.files, "files", 50_000, "files in the repository")
	flag.IntVar(&b.rules, "rules", 200, "rules, each in an entry of its own")
	flag.StringVar(&b.Dir, "keep", "", "work in this `folder`, and reuse its repository")
	flag.StringVar(&b.Binary, "binary", "", "time this `program`, and not a fresh build")
	flag.Parse()
	b.Main(b.run)
}

func source(n int) string { return fmt.Sprintf("src/p%03d/f%05d.go", n%packages, n) }

func (b *bench) git(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "git", append([]string{"-C", b.Path("repository"), "-c", "user.name=bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0"}, args...)...)
}

// fill writes files of about 2 KB. Of ten rules, six forbid something anywhere or in one folder, three want something, and one watches some lines.
func (b *bench) fill(ctx context.Context) error {
	files, random := map[string]string{}, rand.New(rand.NewPCG(1, 2))
	for n := range b.files {
		text := fmt.Sprintf("package p%03d\n\nimport \"example.org/lib%d\"\n", n%packages, n%40)
		for range 25 {
			text += fmt.Sprintf("\nfunc Step%d(value int) int {\n\treturn value*%d + offset%d // adjusted\n}\n", random.IntN(1e6), random.IntN(99), random.IntN(99))
		}
		files[source(n)] = text
	}
	for n := range b.rules {
		rule := []string{
			`if_contains = '**/*.go:"example.org/banned%[1]d"'`, `if_contains = '**/*.go:legacy%[1]d.Open('`, `if_contains = 'src/**/*.go:re:\bunsafe%[1]d\.\w+'`,
			`if_contains = 'src/p%03[1]d/**:net/http'`, `if_contains = '**/p%03[1]d/*.go:database/sql'`, `if_contains = 'src/p%03[1]d/*.go:re:time\.(Now|Since)'`,
			`if_lacks = 'src/p%03[1]d/*.go:package p%03[1]d'`, `if_lacks = 'src/p%03[1]d/f%05[1]d.go:import'`, `if_lacks = 'src/p%03[1]d/**:func Step'`,
			`if_changed = 'src/p%03[1]d/*.go:import'`,
		}[n%10]
		files[fmt.Sprintf(".assumptions/rule-%d.toml", n)] = fmt.Sprintf("kind = 'belief'\nvalue = 'Rule %[1]d holds'\nalternatives = ['it is relaxed', 'it is dropped']\n"+rule+"\n", n%packages)
	}
	for name, text := range files {
		path := filepath.Join(b.Path("repository"), name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	return cmp.Or(b.git(ctx, "init", "-q").Run(), b.git(ctx, "add", ".").Run(), b.git(ctx, "commit", "-qm", "Start").Run())
}

func (b *bench) run(ctx context.Context) error {
	if _, err := os.Stat(b.Path("repository")); err != nil {
		if err := b.fill(ctx); err != nil {
			return err
		}
	}
	state := b.Path("mind.db")
	program := func(input string, args ...string) func() *exec.Cmd {
		return func() *exec.Cmd {
			cmd := b.Command(ctx, state, args...)
			cmd.Dir, cmd.Stdin = b.Path("repository"), strings.NewReader(input)
			return cmd
		}
	}
	edit := fmt.Sprintf(`{"hook_event_name":"PostToolUse","session_id":"s","tool_name":"Edit","tool_input":{"file_path":%q}}`, filepath.Join(b.Path("repository"), source(3)))
	grep := func() *exec.Cmd { return b.git(ctx, "grep", "-c", "example.org/lib7\"") }
	if err := rig.Remove(state); err != nil {
		return err
	}
	for _, with := range []string{"no Mind", "a Mind"} {
		if err := cmp.Or(
			b.compare("the hook, "+with, 2, 41, program(edit, "hook"), program("", "version")),
			b.compare("check, "+with, 3, 5, program("", "check"), grep),
			program("", "list")().Run(), // which makes the Mind
		); err != nil {
			return err
		}
	}
	return nil
}

// compare runs two commands by turns, and sets their median times against a ratio.
func (b *bench) compare(what string, most float64, runs int, commands ...func() *exec.Cmd) error {
	times := make([][]time.Duration, len(commands))
	for range runs {
		for i, command := range commands {
			cmd, start := command(), time.Now()
			if out, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%s: %w: %s", cmd, err, out)
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[runs/2].Seconds() * 1000 }
	ratio := median(0) / median(1)
	fmt.Printf("%-18s %7.1f ms against %6.1f: %.2f times, at most %v: %s\n", what, median(0), median(1), ratio, most, b.Verdict(ratio <= most))
	return nil
}
