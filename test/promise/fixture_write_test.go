//go:build unix

package promise

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"flag"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

var (
	writing = flag.String("write", "", "first write the fixtures of this `name`, in place of any that have it")
	writer  = flag.String("program", "", "write them with this `binary` of an earlier release")
	itsTree = flag.String("source", checkout, "the `folder` with that binary's source")
)

const firstOnPostgres = 2

func writeFixtures(t *testing.T) {
	if writeFixture(t, *writing+"-sqlite", false) >= firstOnPostgres {
		writeFixture(t, *writing+"-postgres", true)
	}
}

// writeFixture plays the story, takes the fixture, and keeps the answers to what follows.
func writeFixture(t *testing.T, name string, postgres bool) (format int) {
	story, err := txtar.ParseFile("testdata/story.txtar")
	must(t, err)
	files, err := txtar.FS(story)
	must(t, err)
	u, folder := newUser(t), filepath.Join(fixtures, name)
	u.program = cmp.Or(*writer, u.program)
	state, site := u.withFile(), siteOf(t, files)
	if postgres {
		state = u.withPostgres()
	}
	u.withModel()
	u.set("INVENTED_WEBHOOK=" + site + "/hook")
	m := manifest{Note: "Invented data, from story.txtar. The token opens nothing else.", Migrations: migrationsIn(t, *itsTree)}
	must(t, json.Unmarshal(u.run("", "--json", "version"), &m))
	var at string
	var taken bool
	for line := range strings.Lines(strings.ReplaceAll(string(story.Comment), "$SITE", site)) {
		line, unpromised, _ := strings.Cut(line, " # without ")
		switch e := exchangeIn(t, line, files, m.Format); {
		case e.Args == nil:
		case e.Args[0] == "at":
			at = e.Args[1]
		case e.Args[0] == "fixture":
			u.take(folder, state, postgres)
			taken = true
		case taken:
			e.At = at
			e.Answer = without(u.ask(e), strings.Fields(unpromised))
			m.Exchanges = append(m.Exchanges, e)
		default:
			e.At = at
			if token, made := u.ask(e).(map[string]any)["token"].(string); made {
				m.Token = token
			}
		}
	}
	text, err := json.MarshalIndent(m, "", " ")
	must(t, err)
	u.keep(filepath.Join(folder, manifestFile), append(text, '\n'))
	return m.Format
}

// siteOf serves the story's files on loopback, and takes any webhook.
func siteOf(t *testing.T, files fs.FS) string {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("POST /hook", func(http.ResponseWriter, *http.Request) {})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// exchangeIn gives no arguments for a comment, or a command of a later format.
func exchangeIn(t *testing.T, line string, files fs.FS, format int) (e exchange) {
	prefix, rest, _ := strings.Cut(line, ": ")
	since, err := strconv.Atoi(prefix)
	if err == nil {
		line = rest
	}
	if since > format || strings.HasPrefix(line, "#") {
		return e
	}
	line, file, redirected := strings.Cut(line, " < ")
	if redirected {
		input, err := fs.ReadFile(files, strings.TrimSpace(file))
		must(t, err)
		e.Input = string(input)
	}
	for _, word := range regexp.MustCompile(`'[^']*'|\S+`).FindAllString(line, -1) {
		e.Args = append(e.Args, strings.Trim(word, "'"))
	}
	return e
}

// without takes fields out of an answer, at any depth.
func without(answer any, names []string) any {
	fields, _ := answer.(map[string]any)
	for _, name := range names {
		delete(fields, name)
	}
	list, _ := answer.([]any)
	for _, inner := range slices.AppendSeq(list, maps.Values(fields)) {
		without(inner, names)
	}
	return answer
}

func (u *user) take(folder, state string, postgres bool) {
	must(u.t, os.RemoveAll(folder))
	must(u.t, os.CopyFS(filepath.Join(folder, rhythmFolder), os.DirFS(filepath.Join(u.home, "."+rhythmFolder))))
	u.keep(filepath.Join(folder, exportFile), u.run("", "export"))
	if !postgres {
		u.keep(filepath.Join(folder, sqliteFile), []byte(read(u.t, state)))
		return
	}
	dump, err := exec.Command("pg_dump", "--inserts", "--no-owner", "--no-privileges", "--schema", "mindful_harness", state).Output()
	must(u.t, err)
	u.keep(filepath.Join(folder, postgresFile), regexp.MustCompile(`(?m)^\\(un)?restrict .*\n`).ReplaceAll(dump, nil)) // only psql reads those lines
}

func (u *user) keep(file string, data []byte) {
	if bytes.Contains(data, []byte(u.home)) {
		u.t.Fatalf("%s would name a folder of this machine", file)
	}
	if filepath.Ext(file) == ".gz" {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		_, err := w.Write(data)
		must(u.t, cmp.Or(err, w.Close()))
		data = zipped.Bytes()
	}
	must(u.t, os.WriteFile(file, data, 0o644))
}
