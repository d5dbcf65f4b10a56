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
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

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
		if info, err := os.Stat(e.Dir); e.Dir != "" && (err != nil || !info.IsDir()) {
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
	broken, err := sourceShelf.In(tx, sourceBroken)
	var names []string
	for _, s := range broken {
		names = append(names, s.Name)
	}
	if names != nil {
		return doubtful("broken: "+firstFew(names), "`source test` says why"), err
	}
	return healthy("none is broken"), err
}
