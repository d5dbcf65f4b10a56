package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/rhythm"
)

// In this version of the protocol a call stands alone, so there is no session to lose when the server restarts.
const proxyProtocol = "2026-07-28"

// modeKey is where a proxy says which working mode its own machine is in.
const modeKey = "mindful-harness/mode"

func proxysMode(request *mcp.CallToolRequest) rhythm.Mode {
	name, _ := request.Params.Meta[modeKey].(string)
	if mode, err := rhythm.ParseMode(name); err == nil {
		return mode
	}
	return ""
}

// forward passes a call of one of the Mind's tools to the server that holds the Mind.
func (m *mindTools) forward(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	result, err := m.callServer(ctx, request)
	if err != nil {
		return failure(fmt.Errorf("the Mind cannot be used, so tell the person: %w", err)), nil
	}
	return result, nil
}

func (m *mindTools) forwardBrief(ctx context.Context, resource *mcp.Resource) (*mcp.ReadResourceResult, error) {
	result, err := m.callServer(ctx, &mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{Name: "mind_brief"}})
	if err != nil {
		return nil, err
	}
	var body strings.Builder
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			body.WriteString(text.Text)
		}
	}
	if result.IsError {
		return nil, errors.New(body.String())
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: resource.URI, MIMEType: resource.MIMEType, Text: body.String()}}}, nil
}

func (m *mindTools) callServer(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	params, offers := *request.Params, map[string]any{}
	if theirs := request.ClientCapabilities(); theirs != nil && theirs.Elicitation != nil {
		offers["elicitation"] = theirs.Elicitation
	}
	params.Meta = mcp.Meta{mcp.MetaKeyProtocolVersion: proxyProtocol, mcp.MetaKeyClientCapabilities: offers}
	if client := request.ClientInfo(); client != nil {
		params.Meta[mcp.MetaKeyClientInfo] = client
	}
	if params.Name == "mind_brief" {
		params.Meta[modeKey], _ = m.ownMode() // if it cannot be read, every alert is shown
	}
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": &params})
	if err != nil {
		return nil, err
	}
	header := http.Header{
		"Accept":               {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {proxyProtocol}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {params.Name},
	}
	var answer struct {
		Result *mcp.CallToolResult
		Error  *struct{ Message string }
	}
	err = m.Remote.Post(ctx, "/mcp", header, body, func(r io.Reader) error {
		if json.NewDecoder(io.LimitReader(r, maxLineBytes)).Decode(&answer) != nil || (answer.Result == nil && answer.Error == nil) {
			return m.Remote.Foreign("not MCP")
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case answer.Error != nil:
		return nil, errors.New(answer.Error.Message + "; the token's role may not have this tool, or the server may be older")
	}
	theirs := answer.Result // its own _meta and type belong to the other connection
	result := &mcp.CallToolResult{Content: theirs.Content, StructuredContent: theirs.StructuredContent, IsError: theirs.IsError}
	if theirs.NeedsInput() {
		result = &mcp.CallToolResult{RequestState: theirs.RequestState, InputRequests: theirs.InputRequests}
	}
	return result, nil
}
