package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// A Verdict says how a check came out.
type Verdict string

// The verdicts. Only VerdictFailed fails the examination.
const (
	VerdictOK      Verdict = "ok"
	VerdictWarning Verdict = "warning"
	VerdictFailed  Verdict = "failed"
	VerdictSkipped Verdict = "skipped"
)

// A Diagnosis is the result of one check.
type Diagnosis struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	Remedy  string  `json:"remedy,omitempty"`
}

// An Examination is the result of every check.
type Examination struct {
	OK     bool        `json:"ok"`
	Checks []Diagnosis `json:"checks"`
}

// A patient is what the checks so far have reached.
type patient struct {
	options Options
	path    string
	exists  bool
	app     *App // nil until the store has opened
}

// A checkup returns what it found, or an error for a failure.
type checkup struct {
	name string
	run  func(context.Context, *patient) (Diagnosis, error)
}

// checkups run in order. A feature that can be set up wrongly adds its own.
func checkups() []checkup {
	return []checkup{
		{"state", checkStatePath},
		{"modes", checkModes}, // before opening, which mends them
		{"schema", checkSchema},
		{"integrity", checkIntegrity},
		{"search index", inStore(checkSearchIndex)},
		{"totals", inStore(checkTotals)},
		{"entries", inStore(checkRepairs)},
		{"file tripwires", inStore(checkTripwireFolders)},
		{"sources", inStore(checkSources)},
		{"local models", checkLocalModels},
		{"fast path", checkFastPath},
		{"model", checkModel},
	}
}

// Doctor examines a Mind, even one that will not open. It does not create one.
func Doctor(ctx context.Context, o Options) (Examination, error) {
	p, exam := &patient{options: o}, Examination{OK: true}
	for _, c := range checkups() {
		d, err := c.run(ctx, p)
		if err != nil {
			exam.OK, d = false, Diagnosis{Verdict: VerdictFailed, Detail: err.Error(), Remedy: restoreRemedy}
			if known, ok := errors.AsType[*fault.Error](err); ok {
				d.Detail, d.Remedy = known.Cause, known.Remedy
			}
		}
		d.Check = c.name
		exam.Checks = append(exam.Checks, d)
	}
	if p.app != nil {
		_ = p.app.Close() // nothing was written, and the checks have said what is wrong
	}
	return exam, ctx.Err()
}

const (
	restoreRemedy = "restore it from a backup"
	rebuildRemedy = "`export` the Mind, and `import` that into a new --state, which builds this afresh"
)

func healthy(format string, args ...any) Diagnosis {
	return Diagnosis{Verdict: VerdictOK, Detail: fmt.Sprintf(format, args...)}
}

func doubtful(detail, remedy string) Diagnosis {
	return Diagnosis{Verdict: VerdictWarning, Detail: detail, Remedy: remedy}
}

func unexamined(why string) Diagnosis { return Diagnosis{Verdict: VerdictSkipped, Detail: why} }

func inStore(check func(*store.Tx) (Diagnosis, error)) func(context.Context, *patient) (Diagnosis, error) {
	return func(ctx context.Context, p *patient) (Diagnosis, error) {
		if p.app == nil {
			return unexamined("no Mind is open"), nil
		}
		return read(ctx, p.app, check)
	}
}

func checkStatePath(ctx context.Context, p *patient) (d Diagnosis, err error) {
	if p.path, err = StatePath(p.options.State); err != nil {
		return d, err
	}
	var size int64
	if store.IsPostgres(p.path) {
		if size, err = store.Size(ctx, p.path); err != nil {
			return d, err
		}
		p.path = store.Shown(p.path)
	}
	for _, path := range store.Files(p.path) {
		info, err := private.Inspect(path)
		if err != nil {
			return d, err
		}
		if info != nil {
			size += info.Size()
		}
	}
	if p.exists = size > 0; !p.exists {
		return doubtful("there is no Mind at "+p.path+" yet", "the first command that uses it will make one"), nil
	}
	return healthy("%s, %.1f MB", p.path, float64(size)/1e6), nil
}

func checkModes(_ context.Context, p *patient) (Diagnosis, error) {
	if !p.exists || store.IsPostgres(p.path) || runtime.GOOS == "windows" {
		return unexamined("there are no file modes to check"), nil
	}
	for _, path := range store.Files(p.path) {
		if info, err := os.Lstat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			return Diagnosis{}, fault.Failed(fmt.Sprintf("%s had mode %04o, so others could reach it", path, info.Mode().Perm()),
				"opening the Mind mends that; if this recurs, run chmod 600 on it as its owner")
		}
	}
	dir := filepath.Dir(p.path)
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o022 != 0 && info.Mode()&os.ModeSticky == 0 {
		return doubtful("others can replace the files in "+dir, "run chmod go-w on it"), nil
	}
	return healthy("only the owner can read the Mind"), nil
}

func checkSchema(ctx context.Context, p *patient) (d Diagnosis, err error) {
	if !p.exists {
		return unexamined("no Mind is open"), nil
	}
	name, err := ChosenMind(p.options.Mind)
	if err != nil {
		return d, err
	}
	options := p.options
	options.Mind = store.DefaultMind // which is always there
	if p.app, err = Open(ctx, options); err != nil {
		return d, err
	}
	opened := p.app
	if names, err := opened.store.Minds(ctx); err != nil || !slices.Contains(names, name) {
		p.app = nil
		return doubtful("there is no Mind named "+name+" yet", "the first command that uses it will make one"), errors.Join(err, opened.Close())
	}
	if p.app, err = opened.Beside(ctx, name); err != nil {
		return d, errors.Join(err, opened.Close())
	}
	version, err := p.app.store.Version(ctx)
	return healthy("format %d", version), err
}

func checkIntegrity(ctx context.Context, p *patient) (Diagnosis, error) {
	if p.app != nil && p.app.Postgres() {
		return unexamined("PostgreSQL's files are checked with pg_amcheck"), nil
	}
	return inStore(checkFile)(ctx, p)
}

func checkFile(tx *store.Tx) (Diagnosis, error) {
	damage, err := tx.Damage()
	if damage != "" {
		err = fault.Failed("the database is damaged: "+damage, restoreRemedy)
	}
	return healthy("SQLite finds no damage"), err
}

func checkSearchIndex(tx *store.Tx) (Diagnosis, error) {
	missing, stray, err := tx.IndexGaps()
	if missing+stray > 0 {
		err = fault.Failed(fmt.Sprintf("it lacks %s, and has %d that are gone", display.Count(missing, "item"), stray), rebuildRemedy)
	}
	return healthy("it has every item, and nothing else"), err
}

func checkTotals(tx *store.Tx) (Diagnosis, error) {
	wrong, err := tx.WrongTotals()
	if wrong != nil {
		err = fault.Failed(strings.Join(wrong, "; "), rebuildRemedy)
	}
	return healthy("%s, as counted", display.Count(tx.Counters().Items, "item")), err
}

func checkRepairs(tx *store.Tx) (Diagnosis, error) {
	entries, err := tx.Entries()
	var keys []string
	for _, e := range entries {
		if e.Repair != "" && e.Status == mind.Open {
			keys = append(keys, e.Key)
		}
	}
	if keys != nil {
		return doubtful("in need of repair: "+firstFew(keys), "`why KEY` says what is missing; revise or retire each"), err
	}
	return healthy("none needs repair"), err
}

func checkTripwireFolders(tx *store.Tx) (Diagnosis, error) {
	entries, err := tx.EntriesOnFiles()
	var lost []string
	for _, e := range entries {
		if info, err := os.Stat(e.Dir); e.Dir != "" && e.Shared == nil && (err != nil || !info.IsDir()) {
			lost = append(lost, e.Key+" ("+e.Dir+")")
		}
	}
	if lost != nil {
		return doubtful("the folder is gone for "+firstFew(lost), "put it back, or give the tripwire again from where the files are now"), err
	}
	return healthy("no folder is missing"), err
}

func firstFew(names []string) string {
	const few = 5
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}

func checkSources(tx *store.Tx) (Diagnosis, error) {
	sources, err := sourceRecords.All(tx)
	var broken, incomplete []string
	for _, s := range sources {
		switch s.state() {
		case sourceBroken:
			broken = append(broken, s.Name)
		case sourceIncomplete:
			incomplete = append(incomplete, s.Name+" ("+s.Gaps()+")")
		}
	}
	switch {
	case broken != nil:
		return doubtful("broken: "+firstFew(broken), "`source test` says why"), err
	case incomplete != nil:
		return doubtful("incomplete: "+firstFew(incomplete), "`source list` names what is missing"), err
	}
	return healthy("none is broken"), err
}

const meaningIsOff = "meaning is off, so only words are matched"

// checkLocalModels loads none. Having none is only a warning, since the Mind works without them.
func checkLocalModels(ctx context.Context, p *patient) (Diagnosis, error) {
	set, on, err := p.meaningSet(ctx)
	if err != nil || !on {
		return unexamined(meaningIsOff), err
	}
	if err = set.Verify(); fault.CodeOf(err) == fault.CodeNotFound {
		return doubtful(fmt.Sprintf("the %s ones are not downloaded, so only words are matched", set.Name),
			fmt.Sprintf("run `mindful-harness meaning fetch` (%.0f MB)", float64(set.Size())/1e6)), nil
	}
	return healthy("%s and %s", set.EmbedderName(), set.JudgeName()), err
}

func checkFastPath(ctx context.Context, p *patient) (Diagnosis, error) {
	if _, on, _ := p.meaningSet(ctx); !on { // the check before reports an error
		return unexamined("no local models are chosen"), nil
	}
	if slow := meaning.Slowness(); slow != nil {
		return doubtful(slow.Cause, slow.Remedy), nil //nolint:nilerr // that is the finding
	}
	return healthy("the local models run with vector instructions"), nil
}

// checkModel makes no call. Having no model is no fault, since the Mind works without one.
func checkModel(ctx context.Context, p *patient) (d Diagnosis, err error) {
	var settings config.Values
	if p.app != nil {
		if settings, err = p.app.Settings(ctx); err != nil {
			return d, err
		}
	}
	c, err := providerFor(ctx, settings)
	if known, ok := errors.AsType[*fault.Error](err); ok && errors.Is(err, llm.ErrUnavailable) {
		return Diagnosis{Verdict: VerdictSkipped, Detail: known.Cause, Remedy: known.Remedy}, nil
	}
	where := c.Provider
	if c.BaseURL != "" && c.Provider != llm.Claude {
		where += " at " + c.BaseURL
	}
	return healthy("%s, with %s for items and %s for the Hands; no call was made", where, c.Model, modelFor(settings, llm.Worker)), err
}
