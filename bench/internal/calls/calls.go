// Package calls makes the same MCP calls on the product and on npm's
// @modelcontextprotocol/server-memory, and times them.
package calls

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/testkit/corpus"
)

// How many calls are timed.
const (
	Many = 40
	Few  = 5 // of those that can take seconds
)

// Peer is the usual name of server-memory's program.
const Peer = "mcp-server-memory"

// FindPeer says how to get server-memory, if it is not there.
func FindPeer(program string) error {
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("%w; install it with: npm install -g @modelcontextprotocol/server-memory", err)
	}
	return nil
}

// PeerOn returns the command that serves a graph.
func PeerOn(ctx context.Context, program, graph string) *exec.Cmd {
	server := exec.CommandContext(ctx, program)
	server.Env = append(os.Environ(), "MEMORY_FILE_PATH="+graph)
	return server
}

type object = map[string]any

// A Call gives the nth use of a tool, and a text that its answer must have.
type Call func(n int) (tool string, arguments object, want string)

// After waits before each use. The wait is not timed.
func (next Call) After(pause time.Duration) Call {
	return func(n int) (string, object, string) {
		time.Sleep(pause)
		return next(n)
	}
}

// Queries are runs of words from the stored mail, since server-memory finds only exact text.
type Queries []string

// On searches with mind_recall or search_nodes.
func (q Queries) On(tool string) Call {
	want := map[string]string{"mind_recall": `"quote"`, "search_nodes": `"observations"`}[tool]
	return func(n int) (string, object, string) { return tool, object{"query": q[n%len(q)]}, want }
}

func note(round string, n int) string {
	return fmt.Sprintf("Build %s-%d passed, and the release waits for the changelog.", round, n)
}

// OurItem stores a note that is new in each round.
func OurItem(round string) Call {
	return func(n int) (string, object, string) {
		return "mind_ingest", object{"text": note(round, n)}, `"added":1`
	}
}

// OurBelief uses the mail's own words, so that checking it against the store has work to do.
func OurBelief(round string, q Queries) Call {
	return func(n int) (string, object, string) {
		return "mind_believe", object{"key": fmt.Sprint(round, n), "value": q[n%len(q)], "alternatives": []string{"sooner", "later"}}, `"create"`
	}
}

// TheirWrite stores such a note in server-memory.
func TheirWrite(n int) (string, map[string]any, string) {
	return "create_entities", object{"entities": []object{entity(fmt.Sprint("note ", n), note("theirs", n))}}, "changelog"
}

func entity(name string, observations ...string) object {
	return object{"name": name, "entityType": "message", "observations": observations}
}

// WriteGraph writes the mail as server-memory's file, and picks queries from all through it.
func WriteGraph(path string, seed uint64, items int) (q Queries, err error) {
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
		if len(q)*items >= n*(Many+1) {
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
