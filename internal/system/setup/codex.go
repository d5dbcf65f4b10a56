package setup

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	codexServers = "mcp_servers"
	codexTable   = codexServers + "." + name
)

// A codexEntry is the part of our table that setup writes.
type codexEntry struct {
	Command string   `toml:"command"`
	Args    []string `toml:"args"`
	EnvVars []any    `toml:"env_vars"` // Codex passes on no others
}

// passedOn are the variables that say which Mind to open, and how.
var passedOn = []string{"MINDFUL_HARNESS_STATE", "MINDFUL_HARNESS_MIND", "MINDFUL_HARNESS_TOKEN", "MINDFUL_HARNESS_MEANING", "MINDFUL_HARNESS_MODELS", "PGPASSWORD"}

// readCodex returns our entry, if there is one, and every other setting in a form to compare.
func readCodex(text []byte) (entry *codexEntry, others string, err error) {
	var all map[string]any
	var typed struct {
		Servers struct {
			Ours *codexEntry `toml:"mindful-harness"`
		} `toml:"mcp_servers"`
	}
	if err = toml.Unmarshal(text, &all); err == nil {
		err = toml.Unmarshal(text, &typed)
	}
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := e.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	servers, _ := all[codexServers].(map[string]any)
	if delete(servers, name); len(servers) == 0 {
		delete(all, codexServers)
	}
	return typed.Servers.Ours, fmt.Sprint(all), err
}

// codex edits the lines of our table, since no TOML library writes a file back as it found it.
func (p *plan) codex(path string) error {
	f, err := load(path)
	if err != nil {
		return err
	}
	mark, text := f.text()
	former, others, err := readCodex(text)
	if err != nil {
		return f.unparsed(err)
	}
	var wanted *codexEntry
	if !p.Remove {
		wanted = &codexEntry{Command: p.Program, Args: p.args("mcp")}
		if former != nil {
			wanted.Args, wanted.EnvVars = p.serverArgs(former.Args), slices.Clone(former.EnvVars)
		}
		for _, variable := range passedOn {
			if !slices.Contains(wanted.EnvVars, any(variable)) {
				wanted.EnvVars = append(wanted.EnvVars, variable)
			}
		}
	}
	if wanted.equal(former) {
		return nil
	}
	details := []string{"remove " + codexTable}
	if p.Remove {
		text = withoutTable(text, f.newline())
	} else {
		encoded, err := toml.Marshal(wanted)
		if err != nil {
			return err
		}
		lines := strings.Split(strings.TrimSpace(string(encoded)), "\n")
		details = []string{"set in [" + codexTable + "] " + strings.Join(lines, ", ")}
		text = withTable(text, lines, f.newline())
	}
	if got, rest, err := readCodex(text); err != nil || rest != others || !wanted.equal(got) {
		return f.refuse("lists its servers in a form that setup cannot edit safely", "give each its own [mcp_servers.NAME] table, and run setup again")
	}
	return p.change(f, append([]byte{}, append(mark, text...)...), details...)
}

func (e *codexEntry) equal(other *codexEntry) bool {
	if e == nil || other == nil {
		return e == other
	}
	return e.Command == other.Command && slices.Equal(e.Args, other.Args) && reflect.DeepEqual(e.EnvVars, other.EnvVars)
}

// A statement is a header or a setting in our table.
type statement struct {
	key        string // below our table, so empty for its header
	header     bool
	start, end int // of a setting, without its comment; of a header, its last key
}

func ourStatements(text []byte) (found []statement) {
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		var key []string
		at, header := expression.Raw, expression.Kind != unstable.KeyValue
		for parts := expression.Key(); parts.Next(); {
			if key = append(key, string(parts.Node().Data)); header {
				at = parts.Node().Raw
			}
		}
		if header {
			table = key
		} else {
			key = slices.Concat(table, key)
		}
		if len(key) >= 2 && key[0] == codexServers && key[1] == name {
			found = append(found, statement{strings.Join(key[2:], "."), header, int(at.Offset), int(at.Offset + at.Length)})
		}
	}
	return found
}

// lines widens a statement to whole lines.
func (s statement) lines(text []byte) (start, end int) {
	rest, _, broken := bytes.Cut(text[s.end:], []byte("\n"))
	if end = s.end + len(rest); broken {
		end++
	}
	return bytes.LastIndexByte(text[:s.start], '\n') + 1, end
}

func withTable(text []byte, settings []string, newline string) []byte {
	if !slices.ContainsFunc(ourStatements(text), statement.opensTable) {
		header := "[" + codexTable + "]"
		if len(text) > 0 {
			header = newline + header
		}
		text = slices.Concat(text, []byte(header+newline))
	}
	for _, setting := range slices.Backward(settings) {
		key, _, _ := strings.Cut(setting, " ")
		ours := ourStatements(text)
		if i := slices.IndexFunc(ours, func(s statement) bool { return s.key == key }); i >= 0 {
			text = slices.Concat(text[:ours[i].start], []byte(setting), text[ours[i].end:])
		} else if i := slices.IndexFunc(ours, statement.opensTable); i >= 0 {
			_, end := ours[i].lines(text)
			text = slices.Concat(text[:end], []byte(setting+newline), text[end:])
		}
	}
	return text
}

func (s statement) opensTable() bool { return s.header && s.key == "" }

func withoutTable(text []byte, newline string) []byte {
	for _, s := range slices.Backward(ourStatements(text)) {
		start, end := s.lines(text)
		if s.header && bytes.HasSuffix(text[:start], []byte(newline+newline)) {
			start -= len(newline)
		}
		text = slices.Concat(text[:start], text[end:])
	}
	return text
}
