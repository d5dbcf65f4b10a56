package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/corpus"
)

type object = map[string]any

// A call gives the nth use of a tool, and a text that its answer must have.
type call func(n int) (tool string, arguments object, want string)

// queries are runs of words from the stored mail, since server-memory finds only exact text.
type queries []string

func (q queries) on(tool string) call {
	want := map[string]string{"mind_recall": `"quote"`, "search_nodes": `"observations"`}[tool]
	return func(n int) (string, object, string) { return tool, object{"query": q[n%len(q)]}, want }
}

func note(round string, n int) string {
	return fmt.Sprintf("Build %s-%d passed, and the release waits for the changelog.", round, n)
}

func ourItem(round string) call {
	return func(n int) (string, object, string) {
		return "mind_ingest", object{"text": note(round, n)}, `"added":true`
	}
}

// ourBelief uses the mail's own words, so that checking it against the store has work to do.
func ourBelief(round string, q queries) call {
	return func(n int) (string, object, string) {
		return "mind_believe", object{"key": fmt.Sprint(round, n), "value": q[n%len(q)], "alternatives": []string{"sooner", "later"}}, `"create"`
	}
}

func theirWrite(n int) (string, object, string) {
	return "create_entities", object{"entities": []object{entity(fmt.Sprint("note ", n), note("theirs", n))}}, "changelog"
}

func entity(name string, observations ...string) object {
	return object{"name": name, "entityType": "message", "observations": observations}
}

// writeGraph writes the mail as server-memory's file, and picks queries from all through it.
func writeGraph(path string, items int) (q queries, err error) {
	const queryWords = 5
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	out, n := bufio.NewWriter(file), 0
	for m := range corpus.Messages(seed) {
		if n++; n > items || err != nil {
			break
		}
		node := entity(m.ID, m.Author, m.Subject, m.Text)
		node["type"] = "entity"
		err = json.NewEncoder(out).Encode(node)
		if len(q)*items >= n*(manyCalls+1) {
			continue
		}
		for line := range strings.Lines(m.Text) {
			if words := strings.Fields(line); len(words) > 2*queryWords && words[0] != ">" {
				q = append(q, strings.Join(words[:queryWords], " "))
				break
			}
		}
	}
	if len(q) == 0 {
		err = errors.New("too few items to pick a query from")
	}
	return q, errors.Join(err, out.Flush(), file.Close())
}

// times are sorted.
type times []time.Duration

func (t times) median() time.Duration { return t[len(t)/2] }

func (t times) String() string {
	return fmt.Sprintf("median %7.1f ms  slowest %7.1f ms", 1000*t.median().Seconds(), 1000*t[len(t)-1].Seconds())
}

// timeCalls starts a server, and times each call after one use to warm it.
func timeCalls(ctx context.Context, server *exec.Cmd, count int, calls ...call) ([]times, error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	all := make([]times, len(calls))
	for i, next := range calls {
		for n := range count + 1 {
			tool, arguments, want := next(n)
			start := time.Now()
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
			if all[i] = append(all[i], time.Since(start)); err != nil {
				return nil, err
			}
			if answer, _ := json.Marshal(result); result.IsError || !strings.Contains(string(answer), want) {
				return nil, fmt.Errorf("%s gave %.300s", tool, answer)
			}
		}
		all[i] = all[i][1:]
		slices.Sort(all[i])
	}
	return all, nil
}
