package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
	"github.com/mindful-harness/mindful-harness/internal/input/sharedentry"
)

func (c *cli) check() *cobra.Command {
	var base, format string
	cmd := &cobra.Command{
		Use: "check", Short: "Test the file tripwires; exit 1 if one is broken", Args: takes(0, 0),
		Long: "Test the rules in this repository's " + sharedentry.Folder + " folder, and those in your Mind that are not\n" +
			"another project's. It needs no Mind. The exit status is 1 while an --if-lacks or --if-contains\n" +
			"rule is broken, a rule cannot be tested, or a shared entry has a mistake.\n\n" +
			"With --base it says what the changes since then break or touch. What was broken before does not fail.",
		Example: examples("check", "check --base origin/main", "check --base origin/main --format github"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, known := checkFormats[strings.ToLower(format)]
			if !known {
				return fault.Invalid(fmt.Sprintf("there is no format %q", format), "use text, json, github or sarif")
			}
			here, err := os.Getwd()
			if err != nil {
				return err
			}
			checked, err := app.CheckFolder(cmd.Context(), app.Options{State: c.state, Mind: c.mind, Actor: mind.Human, Now: c.now}, here, base)
			if err != nil {
				return err
			}
			if len(checked.Checks)+len(checked.Mistakes) == 0 {
				c.warn("warning: no file tripwire applies here, so nothing can fail; make one with --if-contains, --if-lacks or --if-changed")
			}
			if report != nil && !c.json {
				err = report(c.stdout, checked)
			} else {
				c.json = c.json || strings.EqualFold(format, "json")
				err = c.result(checked, func(p *page) { p.checked(checked, base) })
			}
			if err == nil && !checked.OK {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().StringVar(&base, "base", "", "the branch or `commit` that the change started from")
	cmd.Flags().StringVar(&format, "format", "text", "the `format`: text, json, github or sarif")
	return cmd
}

var checkFormats = map[string]func(io.Writer, app.Checked) error{"text": nil, "json": nil, "github": writeAnnotations, "sarif": writeSARIF}

func (p *page) checked(checked app.Checked, base string) {
	counts := map[app.Impact]int{}
	for _, check := range slices.Concat(checked.Checks, checked.Edited) {
		if counts[check.Effect]++; check.Effect == "" {
			continue
		}
		wrong, now, _ := strings.Cut(check.Quote, "\n")
		p.heading(check.Key, wrong)
		p.detail("Now:", now)
		p.detail("It says:", check.Value)
		if check.Effect == app.AlreadyBroken {
			p.detail("", "It was broken before this change.")
		}
		p.detail("Resting on it:", check.Resting...)
		p.detail("Kept in:", check.KeptIn)
	}
	for _, mistake := range checked.Mistakes {
		p.line("%s", mistake)
	}
	tested := display.Count(len(checked.Checks), "file tripwire")
	if base == "" {
		p.line("%s tested, %d tripped.", tested, counts[app.Broken]+counts[app.Touched])
	} else {
		p.line("%s tested. Since %s: %d broken, %d touched.", tested, base, counts[app.Broken], counts[app.Touched])
	}
}

// A remark is one line of a check for a code host to show.
type remark struct {
	level, rule, file, message string
	line                       int
}

func remarksOn(checked app.Checked) (remarks []remark) {
	levels := map[app.Impact]string{app.Broken: "error", app.AlreadyBroken: "warning", app.Touched: "note"}
	for _, c := range slices.Concat(checked.Checks, checked.Edited) {
		if c.Effect == "" {
			continue
		}
		message := strings.TrimSpace(display.Line(c.Value) + "\n" + c.Quote)
		if c.Resting != nil {
			message += "\nResting on it: " + strings.Join(c.Resting, ", ")
		}
		remarks = append(remarks, remark{levels[c.Effect], c.Key, cmp.Or(c.File, c.KeptIn), message, max(c.Line, 1)})
	}
	for _, m := range checked.Mistakes {
		remarks = append(remarks, remark{"error", "mistake", m.File, m.Message, m.Line})
	}
	return remarks
}

// writeAnnotations writes GitHub's workflow commands. The escapes keep a file's text from ending one and starting another.
func writeAnnotations(w io.Writer, checked app.Checked) error {
	text := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := func(s string) string {
		return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(text.Replace(display.Line(s)))
	}
	for _, r := range remarksOn(checked) {
		place := ""
		if r.file != "" {
			place = fmt.Sprintf("file=%s,line=%d,", property(r.file), r.line)
		}
		if _, err := fmt.Fprintf(w, "::%s %stitle=%s::%s\n", strings.Replace(r.level, "note", "notice", 1), place, property(r.rule), text.Replace(display.Lines(r.message))); err != nil {
			return err
		}
	}
	return nil
}

func writeSARIF(w io.Writer, checked app.Checked) error {
	type object = map[string]any
	results := []object{}
	for _, r := range remarksOn(checked) {
		result := object{"ruleId": r.rule, "level": r.level, "message": object{"text": strings.NewReplacer("[", `\[`, "]", `\]`).Replace(r.message)}} // brackets make links
		if r.file != "" {
			result["locations"] = []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": (&url.URL{Path: filepath.ToSlash(r.file)}).String()}, "region": object{"startLine": r.line},
			}}}
		}
		results = append(results, result)
	}
	return writeJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": object{"name": "mindful-harness", "version": version()}}, "results": results}},
	})
}

func currentProject() (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return repository.Root(here)
}

// sharedRoot returns the repository that --shared writes to, if it is given.
func sharedRoot(shared bool) (string, error) {
	if !shared {
		return "", nil
	}
	root, err := currentProject()
	if err != nil {
		return "", fault.Invalid("--shared needs a git repository, and this folder is not in one", "run this inside the project")
	}
	return root, nil
}

// follow has the Mind watch the shared entries of the repository that a command runs in.
func (c *cli) follow(cmd *cobra.Command, a *app.App) error {
	if cmd.GroupID == upkeep || cmd.Name() == "undo" || cmd.Name() == "init" || c.apart {
		return nil
	}
	here, _ := os.Getwd() // without one there is no repository
	done, err := a.Follow(cmd.Context(), here)
	if done.Added > 0 {
		c.warn(fmt.Sprintf("now watching %s from this repository's %s folder", display.Count(done.Added, "entry"), sharedentry.Folder))
	}
	for _, mistake := range done.Mistakes {
		c.warn("warning: " + mistake.Error())
	}
	return err
}
