package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// shellWords splits an example as a shell would, up to any redirection.
func shellWords(line string) []string {
	line, _, _ = strings.Cut(line, " < ")
	words := regexp.MustCompile(`'[^']*'|\S+`).FindAllString(line, -1)
	for i, word := range words {
		words[i] = strings.Trim(word, "'")
	}
	return words
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	root := new(cli).root()
	for _, cmd := range append(root.Commands(), root) {
		t.Run(cmd.Name(), func(t *testing.T) {
			shown := cmd == root
			for line := range strings.Lines(cmd.Example) {
				// With --json, which every command takes.
				args := slices.Insert(shellWords(line)[1:], 0, "--json")
				example, rest, err := new(cli).root().Find(args)
				if err == nil {
					err = example.ParseFlags(rest)
				}
				if err == nil {
					err = example.ValidateArgs(example.Flags().Args())
				}
				if err != nil {
					t.Fatalf("%s: %v", line, err)
				}
				shown = shown || strings.HasPrefix(example.CommandPath()+" ", cmd.CommandPath()+" ")
			}
			var help, complaint strings.Builder
			args := strings.Fields(cmd.CommandPath() + " --help")[1:]
			status := Main(t.Context(), args, nil, &help, &complaint)
			if status != exitOK || !shown || cmd.Short == "" || !strings.Contains(help.String(), "Examples:") {
				t.Errorf("want help with a summary and an example of this command; got status %d:\n%s%s", status, &help, &complaint)
			}
		})
	}
}
