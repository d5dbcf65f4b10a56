package calls

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

// Times are sorted.
type Times []time.Duration

// Median returns the middle time.
func (t Times) Median() time.Duration { return t[len(t)/2] }

func (t Times) String() string {
	return fmt.Sprintf("median %7.1f ms  slowest %7.1f ms", 1000*t.Median().Seconds(), 1000*t[len(t)-1].Seconds())
}

// Time starts a server, and times each call after one use to warm it. The cost
// is the whole server's, and its wall time ends with the last answer.
func Time(ctx context.Context, server *exec.Cmd, count int, calls ...Call) ([]Times, measure.Cost, error) {
	start := time.Now()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return nil, measure.Cost{}, err
	}
	all := make([]Times, len(calls))
	for i := 0; i < len(calls) && err == nil; i++ {
		all[i], err = calls[i].repeat(ctx, session, count)
	}
	wall := time.Since(start)
	if err := errors.Join(err, session.Close()); err != nil {
		return nil, measure.Cost{}, err
	}
	return all, measure.Ended(server, wall), nil
}

func (next Call) repeat(ctx context.Context, session *mcp.ClientSession, count int) (all Times, err error) {
	for n := range count + 1 {
		tool, arguments, want := next(n)
		start := time.Now()
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if all = append(all, time.Since(start)); err != nil {
			return nil, err
		}
		if answer, _ := json.Marshal(result); result.IsError || !strings.Contains(string(answer), want) {
			return nil, fmt.Errorf("%s gave %.300s", tool, answer)
		}
	}
	slices.Sort(all[1:])
	return all[1:], nil
}
