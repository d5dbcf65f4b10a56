package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/rhythm"
	"github.com/mindful-harness/mindful-harness/internal/rhythm/vibe"
)

const modeChangesShown = 20

type setModeArguments struct {
	Mode   string `json:"mode" jsonschema:"explore, build, think-with, ship, cool-off or off"`
	Intent string `json:"intent,omitempty" jsonschema:"the person's aim, if they gave one"`
}

type configureArguments struct {
	Setting string       `json:"setting,omitempty" jsonschema:"such as nudges.cooldown_minutes; omit to list all"`
	Value   settingValue `json:"value,omitempty" jsonschema:"a number, true, false or reset; omit to read"`
}

// A settingValue is text, though an agent may well send a bare number or boolean.
type settingValue string

func (s *settingValue) UnmarshalJSON(data []byte) error {
	var value any
	err := json.Unmarshal(data, &value)
	if value != nil {
		*s = settingValue(fmt.Sprint(value))
	}
	return err
}

// addVibe adds the rhythm's tools and resources.
func addVibe(server *mcp.Server, options vibe.Options) {
	addVibeTool(server, options, "vibe_set_mode",
		"Switch the person's working mode when they ask, then follow the guidance returned.",
		setMode)
	addVibeTool(server, options, "vibe_check",
		"Get the working mode, its guidance for you, active and away minutes, and any nudge to pass on. Call at natural pauses.",
		func(v *vibe.Vibe, _ struct{}) (any, error) { return v.Check() })
	addVibeTool(server, options, "vibe_nudge",
		"Whether a nudge is due, and which rules fired. Pass a nudge on once.",
		func(v *vibe.Vibe, _ struct{}) (any, error) {
			check, err := v.Check()
			return check.Explained(), err
		})
	addVibeTool(server, options, "vibe_history",
		"List the latest changes of mode, and this session's minutes in each mode.",
		func(v *vibe.Vibe, _ struct{}) (any, error) { return v.History(modeChangesShown) })
	addVibeTool(server, options, "vibe_session_export",
		"Write the latest working session to a JSON file, and return its path.",
		func(v *vibe.Vibe, _ struct{}) (any, error) { return v.Export() })
	addVibeTool(server, options, "vibe_configure",
		"Show the rhythm's settings, or change one for this working session at the person's request.",
		func(v *vibe.Vibe, in configureArguments) (any, error) {
			return v.ConfigureSession(in.Setting, string(in.Value))
		})

	addVibeResource(server, options, &mcp.Resource{
		URI: "vibe://context", Name: "vibe-context", MIMEType: "text/plain",
		Description: "The person's working mode, and how to work in it",
	}, modeContext)
	addVibeResource(server, options, &mcp.Resource{
		URI: "vibe://status", Name: "vibe-status", MIMEType: "application/json",
		Description: "The working mode, with active and away minutes",
	}, func(status vibe.Status) (string, error) {
		body, err := encode(status)
		return string(body), err
	})
}

func setMode(v *vibe.Vibe, in setModeArguments) (any, error) {
	if in.Mode == "" {
		return nil, fault.Invalid("mode is empty", "use explore, build, think-with, ship, cool-off or off")
	}
	change, err := v.SetMode(in.Mode, in.Intent)
	answer := struct {
		vibe.ModeChange
		Next string `json:"next,omitempty"`
	}{ModeChange: change}
	if change.Awaiting {
		answer.Next = "The mode has not changed. Put the remark to the person, and repeat this call only if they confirm."
	}
	return answer, err
}

func modeContext(status vibe.Status) (string, error) {
	profile := status.Mode.Profile()
	text := fmt.Sprintf("Working mode: %s. %s\n- %s\n", status.Mode, profile.Summary, strings.Join(profile.Guidance, "\n- "))
	if status.Mode == rhythm.Off {
		text = "No working mode is on.\n"
	}
	if status.Intent != "" {
		text += fmt.Sprintf("The person's aim: %q\n", status.Intent)
	}
	if status.Pending != "" {
		text += fmt.Sprintf("A switch to %s awaits the person's confirmation.\n", status.Pending)
	}
	return text + fmt.Sprintf("Active minutes this session: %d\n", status.ActiveMinutes), nil
}

// addVibeTool adds a tool that needs no Mind. Each counts as activity, so none is read-only.
func addVibeTool[In any](server *mcp.Server, options vibe.Options, name, description string, do func(*vibe.Vibe, In) (any, error)) {
	schema := schemaFor[In]()
	run := func(arguments json.RawMessage) (any, error) {
		var in In
		if err := decode(arguments, schema, &in); err != nil {
			return nil, err
		}
		v, err := vibe.Open(options)
		if err != nil {
			return nil, err
		}
		return do(v, in)
	}
	tool := &mcp.Tool{Name: name, Description: description, Annotations: adds(false), InputSchema: schema}
	server.AddTool(tool, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, err := run(request.Params.Arguments)
		if err != nil {
			return failure(err), nil
		}
		body, err := encode(answer)
		return &mcp.CallToolResult{StructuredContent: body, Content: []mcp.Content{&mcp.TextContent{Text: string(body)}}}, err
	})
}

// addVibeResource adds a view of the status. A host may poll it, so reading is not activity.
func addVibeResource(server *mcp.Server, options vibe.Options, resource *mcp.Resource, render func(vibe.Status) (string, error)) {
	server.AddResource(resource, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		v, err := vibe.Open(options)
		if err != nil {
			return nil, err
		}
		status, err := v.Peek()
		if err != nil {
			return nil, err
		}
		text, err := render(status)
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: resource.URI, MIMEType: resource.MIMEType, Text: text}}}, err
	})
}
