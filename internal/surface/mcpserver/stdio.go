package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxLineBytes = 16 << 20

// Serve speaks for server over a pair of streams until in ends and every call
// that came before its end has been answered.
func Serve(ctx context.Context, server *mcp.Server, in io.Reader, out io.Writer) error {
	s := &stdio{out: out, turns: newTurns()}
	go s.receive(bufio.NewReader(in))
	return server.Run(ctx, s)
}

// stdio is a connection of one JSON-RPC message a line. The SDK's own ends at
// the first bad line, and drops the calls in progress when the input closes.
type stdio struct {
	turns   *turns
	writing sync.Mutex
	out     io.Writer
}

func (s *stdio) Connect(context.Context) (mcp.Connection, error) { return s, nil }

func (s *stdio) SessionID() string { return "" }

func (s *stdio) Close() error {
	s.turns.close()
	return nil
}

func (s *stdio) Read(context.Context) (jsonrpc.Message, error) { return s.turns.next() }

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		s.turns.ask(request.ID)
	}
	err = s.writeLine(line)
	if response, ok := message.(*jsonrpc.Response); ok {
		s.turns.answered(response.ID)
	}
	return err
}

func (s *stdio) writeLine(line []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.out.Write(append(line, '\n'))
	return err
}

func (s *stdio) receive(in *bufio.Reader) {
	defer s.turns.end()
	for {
		line, err := readLine(in)
		if len(line) > maxLineBytes {
			s.refuse(jsonrpc.CodeInvalidRequest, "the line is over the limit of 16 MiB; send less in one call")
		} else if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			s.deliver(line)
		}
		if err != nil {
			return
		}
	}
}

// readLine reads a whole line, but stops keeping it once it is over the limit.
func readLine(in *bufio.Reader) (line []byte, err error) {
	for more := true; more && err == nil; {
		var part []byte
		if part, more, err = in.ReadLine(); len(line) <= maxLineBytes {
			line = append(line, part...)
		}
	}
	return line, err
}

func (s *stdio) deliver(line []byte) {
	message, err := jsonrpc.DecodeMessage(line)
	switch {
	case err == nil:
		s.turns.arrive(message)
	case json.Valid(line):
		s.refuse(jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message; send one a line, without batching")
	default:
		s.refuse(jsonrpc.CodeParseError, "the line is not JSON; send one whole message a line")
	}
}

func (s *stdio) refuse(code int, why string) {
	// If the output is broken, the next answer finds that out and ends the session.
	_ = s.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, why))
}
