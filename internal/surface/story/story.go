// Package story turns an example folder into the timed commands that replay it.
//
// A folder has story.txt and, optionally, mail/*.eml. Each line of story.txt is
// a time and a command's arguments, split by tabs; a line that starts with ">"
// introduces the story, one with "<" is a command for the reader to try, and "#"
// starts a comment. $DIR in an argument is the folder. The arguments after a lone "|" are
// rules that stand in for a judge, where there is none. Each message is ingested at its own date.
package story

import (
	"fmt"
	"io/fs"
	"net/mail"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Story is an example, ready to replay.
type Story struct {
	Intro string
	Try   []string
	Steps []Step // in the order of their times
}

// A Step is one command and the time at which it runs.
type Step struct {
	Time  time.Time
	Args  []string
	Rules []string // more arguments, for a Mind without a judge
}

// Load copies the named example from files into dir, and reads it there.
func Load(files fs.FS, name, dir string) (s Story, err error) {
	example, err := fs.Sub(files, name)
	if err != nil {
		return s, err
	}
	if err := os.CopyFS(dir, example); err != nil {
		return s, err
	}
	script, err := fs.ReadFile(example, "story.txt")
	if err != nil {
		return s, err
	}
	if s, err = parse(string(script), dir); err != nil {
		return s, err
	}
	for _, step := range s.Steps { // a document is dated by its file
		if len(step.Args) == 2 && step.Args[0] == "ingest" {
			if err := os.Chtimes(step.Args[1], step.Time, step.Time); err != nil {
				return s, err
			}
		}
	}
	messages, _ := fs.Glob(example, "mail/*.eml") // the pattern is valid
	for _, name := range messages {
		path := filepath.Join(dir, name)
		sent, err := dateOf(path)
		if err != nil {
			return s, fmt.Errorf("%s: %w", name, err)
		}
		s.Steps = append(s.Steps, Step{Time: sent, Args: []string{"ingest", path}})
	}
	slices.SortStableFunc(s.Steps, func(a, b Step) int { return a.Time.Compare(b.Time) })
	return s, nil
}

func parse(script, dir string) (s Story, err error) {
	for line := range strings.Lines(script) {
		line = strings.TrimSpace(line)
		if intro, ok := strings.CutPrefix(line, ">"); ok {
			s.Intro = strings.TrimSpace(s.Intro + intro)
		} else if command, ok := strings.CutPrefix(line, "< "); ok {
			s.Try = append(s.Try, command)
		} else if line != "" && line[0] != '#' {
			line, rules, _ := strings.Cut(line, "\t|\t")
			fields := strings.Split(strings.ReplaceAll(line, "$DIR", dir), "\t")
			at, err := time.Parse(time.RFC3339, fields[0])
			if err != nil {
				return s, fmt.Errorf("story.txt: %w", err)
			}
			s.Steps = append(s.Steps, Step{Time: at, Args: fields[1:], Rules: strings.FieldsFunc(rules, func(r rune) bool { return r == '\t' })})
		}
	}
	return s, nil
}

func dateOf(path string) (time.Time, error) {
	file, err := os.Open(path)
	if err != nil {
		return time.Time{}, err
	}
	defer file.Close()
	message, err := mail.ReadMessage(file)
	if err != nil {
		return time.Time{}, err
	}
	return message.Header.Date()
}
