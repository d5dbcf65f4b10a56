package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// Run has the server run a command. What is written is untrusted: see Terminal.
func (c *Client) Run(ctx context.Context, command Command, stdout, stderr io.Writer) (Outcome, error) {
	body, err := json.Marshal(command)
	if err != nil {
		return Outcome{}, err
	}
	if len(body) > MostCommand {
		return Outcome{}, fault.TooLarge(fmt.Sprintf("the command and its input come to more than %d MiB", MostCommand>>20), "give `ingest` a file, or send less")
	}
	return c.follow(ctx, "/commands", nil, inMemory(body), stdout, stderr)
}

// Ingest has the server store a batch.
func (c *Client) Ingest(ctx context.Context, batch Batch) (Outcome, error) {
	body, err := json.Marshal(batch)
	if err != nil {
		return Outcome{}, err
	}
	return c.follow(ctx, "/batches", nil, inMemory(body), io.Discard, io.Discard)
}

// Import sends an export, which may be gzipped.
func (c *Client) Import(ctx context.Context, file *io.SectionReader) (Outcome, error) {
	return c.follow(ctx, "/import", http.Header{"Content-Type": {"application/octet-stream"}}, file, io.Discard, io.Discard)
}

// follow passes on a Transcript as it arrives. One that stops short is an error.
func (c *Client) follow(ctx context.Context, path string, header http.Header, body *io.SectionReader, stdout, stderr io.Writer) (outcome Outcome, err error) {
	err = c.post(ctx, "/api/v1"+path, header, body, func(answer io.Reader) error {
		in := json.NewDecoder(answer)
		if err := expect(in, json.Delim('{'), "output", json.Delim('[')); err != nil {
			return c.Foreign("other JSON")
		}
		for in.More() {
			var chunk Chunk
			if in.Decode(&chunk) != nil {
				return c.cutOff()
			}
			if err := errors.Join(pass(stdout, chunk.Stdout), pass(stderr, chunk.Stderr)); err != nil {
				return err
			}
		}
		if expect(in, json.Delim(']'), "outcome") != nil || in.Decode(&outcome) != nil {
			return c.cutOff()
		}
		return nil
	})
	return outcome, err
}

func pass(w io.Writer, data []byte) (err error) {
	if len(data) > 0 {
		_, err = w.Write(data)
	}
	return err
}

func expect(in *json.Decoder, tokens ...json.Token) error {
	for _, want := range tokens {
		if got, err := in.Token(); err != nil || got != want {
			return io.ErrUnexpectedEOF
		}
	}
	return nil
}
