package mcpserver

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/vibe"
)

func addVibe(*mcp.Server, vibe.Options) {}
