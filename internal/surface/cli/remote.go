package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// errMisused is errReported for a command that a server found wrongly used.
var errMisused = errors.New("misused")

// A relay is one command on its way to a server.
type relay struct {
	*cli
	client  *remote.Client
	flags   *pflag.FlagSet
	words   []string // the command and the flags that the server takes
	command remote.Command
	zone    *time.Location
}

// divert sends a command to the server that holds the Mind, if one does, in place of running it.
func (c *cli) divert(cmd *cobra.Command, line []string) {
	if app.ServerIn(c.state) == "" || (placeOf(cmd).local && nameOf(cmd) != "import") {
		return
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, err := c.relay(cmd, line)
		if err != nil {
			return err
		}
		halves := map[string]func(context.Context, []string) error{
			"ingest": r.ingest, "export": r.export, "import": r.importFile, "show": r.show,
			"source add": r.addSource, "doctor": r.doctor,
		}
		if half, ok := halves[nameOf(cmd)]; ok {
			return half(cmd.Context(), args)
		}
		return r.run(cmd.Context(), args)
	}
}

// connect returns the client of the server that --state names.
func (c *cli) connect() (*remote.Client, error) {
	name, err := app.GivenMind(c.mind) // if none is, the token says which
	if err != nil {
		return nil, err
	}
	return remote.New(app.ServerIn(c.state), os.Getenv(gate.TokenVariable), name)
}

func (c *cli) relay(cmd *cobra.Command, line []string) (r *relay, err error) {
	place := placeOf(cmd)
	if err := place.check(cmd); err != nil && !place.local {
		return nil, err
	}
	r = &relay{cli: c, flags: cmd.Flags(), words: strings.Fields(nameOf(cmd))}
	var refused error
	_, rest, _ := cmd.Root().Find(line) // it has been found and parsed once already
	_ = cmd.Flags().ParseAll(rest, func(flag *pflag.Flag, value string) error {
		if !place.keeps(flag.Name) {
			r.words, refused = append(r.words, "--"+flag.Name+"="+value), cmp.Or(refused, place.checkFlag(flag.Name))
		}
		return nil
	})
	if refused != nil {
		return nil, refused
	}
	if r.client, err = c.connect(); err != nil {
		return nil, err
	}
	now, err := app.Clock()
	if err != nil {
		return nil, err
	}
	r.command = remote.Command{Width: c.style.Width, Height: c.style.Height, Colour: c.style.Colour, Server: r.client.String(), Asks: c.interactive()}
	r.command.Where, r.zone = remote.ZoneOf(now()), now().Location()
	return r, nil
}

// run is for a command whose output is for the person.
func (r *relay) run(ctx context.Context, args []string) error {
	stdout := &remote.Terminal{To: r.stdout, Colour: r.style.Colour}
	return cmp.Or(r.send(ctx, args, stdout, nil), stdout.Flush())
}

// send runs the command on the server, and puts its questions to the person. result may be nil.
func (r *relay) send(ctx context.Context, args []string, stdout io.Writer, result any) error {
	command := r.command
	command.Args = slices.Concat(r.words, []string{"--"}, args)
	for {
		stderr := &remote.Terminal{To: r.stderr}
		outcome, err := r.client.Run(ctx, command, stdout, stderr)
		if err = cmp.Or(err, stderr.Flush()); err != nil {
			return err
		}
		if outcome.Question == "" || !command.Asks {
			return r.conclude(outcome, result)
		}
		answer, err := r.put(outcome)
		if err != nil {
			return err
		}
		command.Resume, command.Answers = outcome.Resume, slices.Concat(outcome.Answers, []string{answer})
	}
}

// put asks the person the server's question.
func (r *relay) put(asked remote.Outcome) (string, error) {
	if asked.Choices == nil {
		return r.ask(display.Line(asked.Question))
	}
	for i, choice := range asked.Choices {
		asked.Choices[i] = display.Line(choice)
	}
	return r.choose(asked.Choices...)
}

func (r *relay) conclude(outcome remote.Outcome, result any) error {
	switch {
	case outcome.Failure != "":
		return errors.New(outcome.Failure)
	case outcome.Status == exitUsage:
		return errMisused
	case outcome.Status != exitOK:
		return errReported
	case result != nil && json.Unmarshal(outcome.Result, result) != nil:
		return r.client.Foreign("an answer without its result")
	}
	return nil
}

func (r *relay) text(flag string) string {
	value, _ := r.flags.GetString(flag) // the command has it
	return value
}

func (r *relay) on(flag string) bool {
	value, _ := r.flags.GetBool(flag) // the command has it
	return value
}

// A server keeps nothing between requests. So a question ends the run, and the
// next run goes over the same ground in silence, with the answers so far. A
// command must therefore pause between a change and its next question.

var errAsked = errors.New("the caller has been asked")

// A tour is how far a review has come.
type tour struct {
	Keys     []string `json:"keys,omitempty"`     // of the alerts
	Passages []int64  `json:"passages,omitempty"` // or else their Seq
	At       int      `json:"at"`
	Answered []int    `json:"answered,omitempty"`
	Seen     string   `json:"seen"` // changes if what is on show does
}

// resume takes up a caller's tour, if they are on one.
func (c *cli) resume(t *tour) error {
	if c.caller == nil || c.caller.Resume == nil {
		return nil
	}
	*t = tour{}
	if json.Unmarshal(c.caller.Resume, t) != nil || t.At < 0 || slices.ContainsFunc(t.Answered, func(i int) bool { return i < 0 }) {
		return fault.Invalid("the review's place cannot be read", "start it again")
	}
	return nil
}

// pause marks where the next run starts. Answers that were given to anything else are dropped.
func (c *cli) pause(t tour) {
	if who := c.caller; who != nil {
		who.outcome.Resume, _ = json.Marshal(t) // it is plain data
		if who.outcome.Answers = nil; !bytes.Equal(who.outcome.Resume, who.Resume) {
			who.Answers = nil
			c.mute(false)
		}
	}
}

func (c *cli) mute(silent bool) {
	if c.stdout, c.stderr = c.caller.stdout, c.caller.stderr; silent {
		c.stdout, c.stderr = io.Discard, io.Discard
	}
}

// askCaller gives the next of the caller's answers or, after the last, ends the
// run with the question. With choices, the answer is one of their keys.
func (c *cli) askCaller(question string, choices ...string) (string, error) {
	who := c.caller
	if len(who.Answers) == 0 {
		who.outcome.Question, who.outcome.Choices = question, choices
		c.mute(true)
		return "", errAsked
	}
	answer := who.Answers[0]
	who.Answers, who.outcome.Answers = who.Answers[1:], append(who.outcome.Answers, answer)
	c.mute(len(who.Answers) > 0)
	if choices != nil && (len(answer) != 1 || !strings.Contains(question, "["+answer+"]")) {
		return "", fault.Invalid("that is not one of the choices", "start again")
	}
	return answer, nil
}

func (r *relay) export(ctx context.Context, args []string) error {
	format := r.text("format")
	path, err := exportPath(args, r.text("output"), format)
	if err != nil {
		return err
	}
	var done exported
	var text strings.Builder
	download := func(w io.Writer) (archive.Counts, error) {
		err := r.send(ctx, nil, w, &done)
		return done.Counts, err
	}
	switch _, seen := terminal(r.stdout); {
	case path != "-":
		_, err = app.SaveExport(path, download)
	case seen && !r.json:
		screen := &remote.Terminal{To: r.stdout, Colour: r.style.Colour}
		_, err = download(screen)
		err = cmp.Or(err, screen.Flush())
	default:
		_, err = download(r.exportStream(&text))
	}
	if err != nil {
		return err
	}
	return r.reportExport(done, path, format, text.String())
}

func (r *relay) importFile(ctx context.Context, args []string) error {
	return r.importFrom(args[0], func(in io.Reader) (imported app.Imported, err error) {
		err = private.Spool(func(w io.Writer) error { return pack(&upTo{w: w}, in) }, func(file *io.SectionReader) error {
			outcome, err := r.client.Import(ctx, file)
			if err != nil {
				return err
			}
			return r.conclude(outcome, &imported)
		})
		return imported, err
	})
}

// pack copies a file for sending, and gzips it if it is not.
func pack(out io.Writer, file io.Reader) error {
	in := bufio.NewReader(file)
	switch magic, _ := in.Peek(2); string(magic) {
	case "":
		return nil // the server has the words for a file that is empty or unreadable
	case "\x1f\x8b":
		_, err := io.Copy(out, in)
		return err
	}
	zip := gzip.NewWriter(out)
	if _, err := io.Copy(zip, in); err != nil {
		return err
	}
	return zip.Close()
}

// upTo passes on as much as an import may be.
type upTo struct {
	w    io.Writer
	size int
}

func (u *upTo) Write(p []byte) (int, error) {
	if u.size += len(p); u.size > remote.MostImport {
		return 0, fault.TooLarge(fmt.Sprintf("gzipped, it is larger than the %d MiB that a server takes", remote.MostImport>>20), "ask the operator to import it there")
	}
	return u.w.Write(p)
}

func (r *relay) show(ctx context.Context, _ []string) error {
	if r.json {
		return r.run(ctx, nil)
	}
	path, err := app.PageFile(r.text("output"))
	if err != nil {
		return err
	}
	return r.writePage(path, r.on("open"), func(w io.Writer) error { return r.send(ctx, nil, w, nil) })
}

// addSource reads a list of feeds here, and adds them one by one. Each is named after its host.
func (r *relay) addSource(ctx context.Context, args []string) error {
	if !strings.EqualFold(args[0], string(source.Feed)) {
		return r.run(ctx, args)
	}
	feeds, isList, err := source.FeedsIn(args[1])
	if err != nil {
		return err
	}
	if !isList {
		return r.run(ctx, args)
	}
	all := []app.Source{}
	for _, feed := range feeds {
		var added []app.Source
		if err := r.send(ctx, []string{args[0], feed.Location}, io.Discard, &added); err != nil {
			r.warn(fmt.Sprintf("stopped at %s, after %d of %d feeds; adding the list again is safe", feed.Location, len(all), len(feeds)))
			return err
		}
		all = append(all, added...)
	}
	return r.result(map[string]any{"sources": all}, func(p *page) { p.sourcesAdded(all, time.Time{}) })
}

const bytesPerBatch = 4 << 20

// ingest reads the files here, has the server store their items, and then has it report on them all.
func (r *relay) ingest(ctx context.Context, paths []string) (err error) {
	if r.on("from-stdin") {
		if r.command.Stdin, err = io.ReadAll(io.LimitReader(r.stdin, remote.MostCommand)); err != nil {
			return err
		}
	}
	if len(paths) == 0 {
		return r.run(ctx, nil)
	}
	up := upload{relay: r}
	up.Ingested = app.NothingIngested()
	var finish func()
	up.update, finish = r.progress(paths)
	err = up.read(ctx, paths)
	if finish(); err == nil {
		r.command.Stored, err = json.Marshal(up.Receipt)
	}
	if err != nil {
		return stoppedAfter(up.Added, err)
	}
	return r.run(ctx, []string{"."}) // the report needs no path
}

// An upload sends items in batches.
type upload struct {
	*relay
	app.Receipt
	update  func(app.Ingested) // may be nil
	waiting []json.RawMessage
	size    int
	batches int
}

func (u *upload) read(ctx context.Context, paths []string) error {
	for _, path := range paths {
		for part := range format.Walk(path, format.Options{Source: u.text("source"), WithJunk: u.on("with-junk"), Zone: u.zone}) {
			parsed := part.Parse()
			u.Bytes += part.Progress
			for _, it := range parsed.Items {
				if err := u.add(ctx, part.Where, it); err != nil {
					return err
				}
			}
			u.Note(parsed)
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	return u.flush(ctx, u.batches == 0 && u.Failed == 0)
}

func (u *upload) add(ctx context.Context, where string, it item.Item) error {
	const envelope = 100
	encoded, err := json.Marshal(it)
	if len(encoded) > remote.MostBatch-envelope {
		err = fmt.Errorf("its text is larger than the %d MiB that a server takes; split it", remote.MostBatch>>20)
	}
	if err != nil {
		u.Note(format.Result{Err: fmt.Errorf("%s: %w", where, err)})
		return nil
	}
	if len(u.waiting) == remote.MostItems || u.size+len(encoded) > bytesPerBatch {
		if err := u.flush(ctx, false); err != nil {
			return err
		}
	}
	u.waiting, u.size = append(u.waiting, encoded), u.size+len(encoded)
	return nil
}

func (u *upload) flush(ctx context.Context, whole bool) error {
	if len(u.waiting) == 0 {
		return nil
	}
	var stored app.Receipt
	outcome, err := u.client.Ingest(ctx, remote.Batch{Where: u.command.Where, Items: u.waiting, Whole: whole, WithLLM: u.on("with-llm")})
	if err == nil {
		err = u.conclude(outcome, &stored)
	}
	if u.Include(stored); u.update != nil {
		u.update(u.Ingested)
	}
	u.waiting, u.size, u.batches = nil, 0, u.batches+1
	return err
}

// An introduction is what a server says to `doctor`.
type introduction struct {
	Version string `json:"version"`
	Mind    string `json:"mind"`
	Name    string `json:"name"`
	Role    string `json:"role"`
}

func (who *caller) introduce(ctx context.Context) error {
	_, err := who.app.Status(ctx) // so that a store which is down is not called sound
	return who.hand(introduction{version(), who.app.MindName(), who.app.Caller().Name, who.app.Caller().Role.String()}, err)
}

func (r *relay) doctor(ctx context.Context, _ []string) error {
	var server introduction
	err := r.send(ctx, nil, io.Discard, &server)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		failed := app.Diagnosis{Check: "server", Verdict: app.VerdictFailed, Detail: "the server cannot read the Mind", Remedy: "tell its operator"}
		if known, ok := errors.AsType[*fault.Error](err); ok {
			failed.Detail, failed.Remedy = known.Cause, known.Remedy
		}
		return r.reportExam(app.Examination{Checks: []app.Diagnosis{failed}})
	}
	return r.reportExam(app.Examination{OK: true, Checks: []app.Diagnosis{
		{Check: "server", Verdict: app.VerdictOK, Detail: fmt.Sprintf("%s answers, with version %s", r.client, server.Version)},
		{Check: "token", Verdict: app.VerdictOK, Detail: fmt.Sprintf("you are %s, with the role %s in the Mind %s", cmp.Or(server.Name, "the owner"), server.Role, server.Mind)},
		{Check: "store", Verdict: app.VerdictSkipped, Detail: "the operator checks it, with `doctor` on the server"},
		{Check: "hooks", Verdict: app.VerdictSkipped, Detail: hooksStayHere},
	}})
}
