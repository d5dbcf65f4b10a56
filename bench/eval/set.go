package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A set is a folder's items and the queries labelled against them.
type set struct {
	name    string
	items   []passage
	queries []query
}

type passage struct {
	ID      string `json:"id"`
	Text    string `json:"text"`
	Source  string `json:"source,omitempty"`
	Time    string `json:"time,omitempty"`
	Author  string `json:"author,omitempty"`
	Thread  string `json:"thread,omitempty"`
	Group   string `json:"group,omitempty"`
	Session string `json:"session,omitempty"`
}

type query struct {
	ID, Text, Group string
	Relevant        []string
	Stance          map[string]string // only claims have it
	Neutral         []string

	tuning bool // in the half that settings were chosen on
}

// findSets reads every set at or below root.
func findSets(root string) (sets []set, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || strings.TrimSuffix(entry.Name(), ".gz") != "queries.jsonl" {
			return err
		}
		dir := filepath.Dir(path)
		s := set{name: filepath.Base(dir)}
		if s.items, err = readLines[passage](filepath.Join(dir, "items.jsonl")); err != nil {
			return err
		}
		s.queries, err = readLines[query](filepath.Join(dir, "queries.jsonl"))
		s.markTuning()
		sets = append(sets, s)
		return err
	})
	if err == nil && len(sets) == 0 {
		err = fmt.Errorf("%s has no folder with items.jsonl and queries.jsonl; name one with -data", root)
	}
	return sets, err
}

// markTuning picks the even-numbered groups, or without groups the even-numbered rows, counting from 0.
func (s set) markTuning() {
	groups := map[string]int{}
	for i, q := range s.queries {
		number := i
		if q.Group != "" {
			if _, seen := groups[q.Group]; !seen {
				groups[q.Group] = len(groups)
			}
			number = groups[q.Group]
		}
		s.queries[i].tuning = number%2 == 0
	}
}

// groups splits the set into the parts that are searched apart.
func (s set) groups() (groups []set) {
	at := map[string]int{}
	for _, q := range s.queries {
		if _, seen := at[q.Group]; !seen {
			at[q.Group] = len(groups)
			g := set{name: s.name}
			for _, p := range s.items {
				if q.Group == "" || p.Group == q.Group {
					g.items = append(g.items, p)
				}
			}
			groups = append(groups, g)
		}
		g := &groups[at[q.Group]]
		g.queries = append(g.queries, q)
	}
	return groups
}

// asItem gives a turn of a session its thread, and its speaker as author.
func (p passage) asItem(keepSpeaker bool) passage {
	if p.Session == "" {
		return p
	}
	p.Thread = p.Session
	if speaker, words, ok := strings.Cut(p.Text, ": "); ok && p.Author == "" && len(strings.Fields(speaker)) <= 3 {
		if p.Author = speaker; !keepSpeaker {
			p.Text = words
		}
	}
	return p
}

// readLines reads path, or else its gzipped form.
func readLines[T any](path string) (all []T, err error) {
	if _, err := os.Stat(path + ".gz"); err == nil {
		path += ".gz"
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var r io.Reader = file
	if filepath.Ext(path) == ".gz" {
		if r, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	for lines := json.NewDecoder(r); lines.More(); {
		var line T
		if err := lines.Decode(&line); err != nil {
			return nil, fmt.Errorf("%s: record %d: %w", path, len(all)+1, err)
		}
		all = append(all, line)
	}
	return all, nil
}
