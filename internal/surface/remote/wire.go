// Package remote is the client of a server that holds the Mind, and what the two say to each other.
package remote

import (
	"encoding/json"
	"time"
)

// The limits on what one request carries.
const (
	MostCommand = 16 << 20
	MostBatch   = 32 << 20
	MostImport  = 256 << 20
	MostItems   = 1000
)

// Heartbeat is the longest that a server at work stays silent.
const Heartbeat = 10 * time.Second

// A Command is a command line, with what the server cannot know of where it was typed.
type Command struct {
	Args  []string `json:"args" jsonschema:"The words after mindful-harness, without --state and --mind"`
	Stdin []byte   `json:"stdin,omitempty"`
	Where
	Width   int             `json:"width,omitempty" jsonschema:"Where to wrap; 0 for a pipe"`
	Height  int             `json:"height,omitempty" jsonschema:"The lines that the screen has; 0 if not known"`
	Colour  bool            `json:"colour,omitempty"`
	Server  string          `json:"server,omitempty" jsonschema:"What to call the server"`
	Asks    bool            `json:"asks,omitempty" jsonschema:"A person is there to answer questions"`
	Answers []string        `json:"answers,omitempty" jsonschema:"To the questions so far, in order"`
	Resume  json.RawMessage `json:"resume,omitempty" jsonschema:"As the last outcome gave it"`
	Stored  json.RawMessage `json:"stored,omitempty" jsonschema:"For ingest with paths: the sum of what its batches stored"`
}

// A Batch is items that were read from the sender's files.
type Batch struct {
	Where
	Items   []json.RawMessage `json:"items" jsonschema:"Each as an export has it"`
	Whole   bool              `json:"whole,omitempty" jsonschema:"They are all of the input"`
	WithLLM bool              `json:"with_llm,omitempty" jsonschema:"Queue those that are worth a model"`
}

// A Chunk is one write to standard output or standard error.
type Chunk struct {
	Stdout []byte `json:"stdout,omitempty"`
	Stderr []byte `json:"stderr,omitempty"`
}

// An Outcome is how a run ended.
type Outcome struct {
	Status   int             `json:"status" jsonschema:"The exit status"`
	Failure  string          `json:"failure,omitempty" jsonschema:"Why, if the output does not say"`
	Question string          `json:"question,omitempty" jsonschema:"Send the command again with resume, these answers and one more"`
	Choices  []string        `json:"choices,omitempty" jsonschema:"Each has its key in brackets"`
	Answers  []string        `json:"answers,omitempty"`
	Resume   json.RawMessage `json:"resume,omitempty"`
	Result   json.RawMessage `json:"result,omitempty" jsonschema:"For the half of the command that the sender does"`
}

// A Transcript is the answer to a run. It is sent as it happens, with spaces for a heartbeat.
type Transcript struct {
	Output  []Chunk `json:"output"`
	Outcome Outcome `json:"outcome"`
}
