package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/input/repository"
)

const revising = "\n\nWithout a key, one is made from the words. Repeating the command on a key, or on a unique part\nof the wording, revises the entry and keeps the fields that you do not give."

func (c *cli) holdCommands() []*cobra.Command {
	conditional := func(f *draftFlags) {
		f.list(&f.draft.Alternatives, "alt", "another `reading` of the same evidence; give two or more")
		f.claim()
	}
	return []*cobra.Command{
		c.holder(mind.Assumption, func(f *draftFlags) {
			f.list(&f.draft.Alternatives, "alt", "another `reading`; two make it a belief")
			f.watched()
		}, &cobra.Command{
			Use: "assume [KEY] TEXT", Short: "Watch something that you rely on; one sentence is enough",
			Long: "Hold a claim that you have not examined yet. It is watched and judged like a belief, but has\n" +
				"no confidence, and nothing can rest on it. Two alternatives make it a belief." + revising,
			Example: examples("assume 'Our 401k is safe'", "assume 'The card fee stays at 1.9%' --revise-if 'fee over 2.5%'", "assume 401k --alt 'it is frozen' --alt 'it loses half'"),
		}),
		c.holder(mind.Belief, conditional, &cobra.Command{
			Use: "believe [KEY] VALUE", Short: "Hold a belief, beside two or more alternatives",
			Long: "Hold a belief beside two or more alternatives, and watch for what cuts against it." + revising,
			Example: examples(
				"believe runway '14 months of runway' --alt '11 months' --alt '18 months' --revise-if 'burn over 90k'",
				"believe renewal 'Larkspur renews' --alt 'fewer seats' --alt leaves --if-mentions cancel --from larkspur.example",
				"believe runway --confidence 0.4 --because 'November was expensive'"),
		}),
		c.holder(mind.Knowledge, conditional, &cobra.Command{
			Use: "know [KEY] VALUE", Short: "Hold a factual claim, with its source",
			Long:    "Hold a factual claim with its source. It needs alternatives too, but ages more slowly than a belief." + revising,
			Example: examples("know go-version 'We build with Go 1.26' --alt 'Go 1.25' --alt 'Go 1.27' --if-lacks 'go.mod:go 1.26' --project"),
		}),
		c.holder(mind.Decision, func(f *draftFlags) {
			f.list(&f.draft.Alternatives, "over", "an `option` that you rejected; give two or more")
			f.text(&f.draft.Next, "next", "the `step` after this one")
			f.claim()
		}, &cobra.Command{
			Use: "decide [KEY] CHOICE", Short: "Record a decision, with what would reverse it",
			Long:    "Record a decision. It needs two rejected options, a trigger or tripwire, and the step after it." + revising,
			Example: examples("decide payments 'Use Paybridge' --over Coinlane --over 'build in-house' --if-number 'fee > 2.5%' --next 'sign the order form'"),
		}),
		c.holder(mind.Question, func(f *draftFlags) {
			f.text(&f.draft.RoutedTo, "routed-to", "`who` should answer: firehose (watch what arrives; the default), hands or human")
			f.tripwires()
		}, &cobra.Command{
			Use: "ask TEXT", Short: "Hold an open question",
			Example: examples("ask 'Why are Tuesdays so quiet?'", "ask 'Do I want to raise money?' --routed-to human"),
		}),
		c.holder(mind.Interest, nil, &cobra.Command{
			Use: "notice TEXT", Short: "Note something odd; it fades unless you notice it again",
			Example: examples("notice 'Support tickets fell while sign-ups rose'"),
		}),
		c.holder(mind.Curiosity, nil, &cobra.Command{
			Use: "wonder TEXT", Short: "Note something to follow up",
			Example: examples("wonder 'How do market stalls take orders?'"),
		}),
		c.holder(mind.Opportunity, func(f *draftFlags) {
			f.text(&f.draft.Enables, "enables", "`text` that says what it would make possible")
		}, &cobra.Command{
			Use: "opportunity TEXT", Short: "Note an opening, and what it enables",
			Example: examples("opportunity 'The mill has an ordering API' --enables 'automatic restocking'"),
		}),
		c.holder(mind.Idea, func(f *draftFlags) {
			f.list(&f.draft.Connects, "connects", "a `thing` that it links; give two or more")
		}, &cobra.Command{
			Use: "idea TEXT", Short: "Note a link between two or more things",
			Example: examples("idea 'Sell oven slots like seats' --connects airlines --connects 'baking schedules'"),
		}),
	}
}

// holder completes the command that makes or revises one kind of entry.
func (c *cli) holder(kind mind.Kind, addFlags func(*draftFlags), cmd *cobra.Command) *cobra.Command {
	holding := app.Holding{Kind: kind}
	var suggested, shared bool
	var model string
	flags := &draftFlags{set: cmd.Flags(), clear: map[string]func(){}}
	cmd.Flags().SortFlags = false
	if addFlags != nil {
		addFlags(flags)
	}
	flags.common()
	cmd.Flags().BoolVar(&shared, "shared", false, "also write it to a file in this repository, for everyone who works there")
	cmd.Flags().StringVar(&holding.Reason, "because", "", "the `reason` for this revision")
	if cmd.Args = takes(1, 2); !kind.Claims() {
		cmd.Args = takes(1, 1)
		cmd.Flags().StringVar(&holding.Key, "key", "", "a `key` of your own, in place of a generated one")
	} else {
		cmd.Flags().BoolVar(&suggested, "suggest", false, "have a model propose alternatives, cues and tripwires")
		cmd.Flags().StringVar(&model, "model", "", "the `model` for --suggest")
	}
	cmd.RunE = c.withMind(func(ctx context.Context, a *app.App, args []string) (err error) {
		if c.caller == nil {
			debug.SetGCPercent(200) // the process ends too soon for a collection to pay
		}
		if holding.Draft, err = flags.build(a.Now()); err != nil {
			return err
		}
		if holding.Share, err = sharedRoot(shared); err != nil {
			return err
		}
		switch {
		case len(args) == 2 && args[0] == "": // such as a script's unset variable
			return fault.Invalid("the key is blank", "give the entry a short name, or leave the key out")
		case len(args) == 2:
			holding.Key, holding.Draft.Value = args[0], &args[1]
		case !kind.Claims():
			holding.Draft.Value = &args[0]
		default:
			if err := keyOrSentence(ctx, a, &holding, args[0]); err != nil {
				return err
			}
		}
		if suggested {
			return c.holdSuggested(ctx, a, cmd.Name(), holding, model)
		}
		return c.holdAndPrint(ctx, a, holding)
	})
	return cmd
}

// keyOrSentence takes a lone argument for the entry that it names or, if it has several words and names none, for a new one's text.
func keyOrSentence(ctx context.Context, a *app.App, h *app.Holding, typed string) error {
	e, err := a.Find(ctx, typed)
	saysMore := !reflect.ValueOf(h.Draft).IsZero() || validate.Fold(e.Value) == validate.Fold(typed)
	isSentence := strings.ContainsFunc(strings.TrimSpace(typed), func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Han, r) })
	switch {
	case err == nil && (e.Key == typed || !isSentence || saysMore && e.Status == mind.Open && e.Kind.Becomes(h.Kind)):
		h.Key = e.Key
	case isSentence && (err == nil || fault.CodeOf(err) == fault.CodeNotFound):
		h.Draft.Value = &typed
	case err.Error() == mind.NoSuchEntry(typed).Error():
		h.Key = typed // the locks then say what is missing
	default:
		return err
	}
	return nil
}

func (c *cli) holdAndPrint(ctx context.Context, a *app.App, h app.Holding) error {
	finish := func() {}
	if h.Kind.Claims() {
		ctx = c.offerModels(ctx, a)
		h.Progress, finish = c.judgingProgress()
	}
	changed, err := c.hold(ctx, a, h)
	finish()
	if h.Draft.Value == nil && slices.Contains(fault.MissingFrom(err), "value") {
		return fault.Invalid(fmt.Sprintf("no entry has the key %q", h.Key), "to make one, give a whole sentence in quotes, or a key and then the text")
	}
	if err != nil {
		return err
	}
	return c.result(changed, func(p *page) {
		p.held(changed, a.Now())
		p.adages(changed.Adages)
	})
}

// draftFlags turns flags into a draft. A flag that is not given leaves its field nil.
type draftFlags struct {
	set   *pflag.FlagSet
	draft mind.Draft
	// clear has, for each flag that --drop can name, how to empty its field.
	clear map[string]func()

	confidence, reviewBy *string
	parties, deadlines   []string
	drop                 []string
	project              bool
}

func (f *draftFlags) list(field *[]string, name, usage string) {
	f.set.StringArrayVar(field, name, nil, usage)
	f.clear[name] = func() { *field = []string{} }
}

func (f *draftFlags) text(field **string, name, usage string) {
	f.set.Func(name, usage, func(value string) error {
		*field = &value
		return nil
	})
	f.clear[name] = func() { *field = new("") }
}

func (f *draftFlags) claim() {
	f.text(&f.confidence, "confidence", "how sure you are, as a `number` such as 0.7 or 70% (0.5 at first)")
	delete(f.clear, "confidence")
	f.watched()
}

func (f *draftFlags) watched() {
	f.text(&f.draft.Framing, "framing", "the point of view, as `text`, from which this seems right")
	f.list(&f.draft.ReviseIf, "revise-if", "`text` that says what would change your mind; a plain comparison becomes a tripwire")
	f.list(&f.draft.Cites, "cite", "a `source`: URL, DOI or item; a DOI trips if it is retracted")
	f.tripwires()
}

func (f *draftFlags) tripwires() {
	d := &f.draft
	for kind, list := range d.Listed {
		f.list(list, kind.Flag(), kind.Usage)
	}
	f.list(&d.From, "from", "narrow phrase and number tripwires to this `party`: an address, domain or name")
	f.list(&f.parties, "expect-from", "trip if nothing comes from this `party` by the --by date")
	f.set.StringArrayVar(&f.deadlines, "by", nil, "the `date` for --expect-from: one for all, or one each")
	f.list(&d.Cues, "cue", "other `words` for the same thing; they also set off phrase and number tripwires")
	f.text(&f.reviewBy, "review-by", "come up for review on this `date`")
}

func (f *draftFlags) common() {
	f.list(&f.draft.RestsOn, "rests-on", "the `key` of an entry that this one depends on")
	f.list(&f.draft.Stakes, "stakes", "how much being wrong matters: high, low, or `axes` such as money=high,people=low")
	f.set.BoolVar(&f.project, "project", false, "tie it to the current git repository")
	f.clear["project"] = func() { f.draft.Project = new("") }
	f.set.StringArrayVar(&f.drop, "drop", nil, "when revising, remove what this `flag` set, such as if-number")
}

// build finishes the draft.
func (f *draftFlags) build(now time.Time) (mind.Draft, error) {
	for _, name := range f.drop {
		name = strings.TrimLeft(name, "-")
		empty, ok := f.clear[name]
		if !ok || f.set.Changed(name) {
			return f.draft, fault.Invalid(fmt.Sprintf("--drop cannot remove %q", name), "name one of this command's flags that you have not also given")
		}
		empty()
	}
	for _, step := range []func(time.Time) error{f.parseConfidence, f.parseReviewBy, f.parseExpectations, f.locate} {
		if err := step(now); err != nil {
			return f.draft, err
		}
	}
	return f.draft, nil
}

func (f *draftFlags) parseConfidence(time.Time) (err error) {
	if f.confidence != nil {
		f.draft.Confidence, err = validate.ParseConfidence(*f.confidence)
	}
	return err
}

func (f *draftFlags) parseReviewBy(now time.Time) (err error) {
	if f.reviewBy != nil {
		f.draft.ReviewBy, err = mind.ParseReviewBy(*f.reviewBy, now)
	}
	return err
}

func (f *draftFlags) parseExpectations(now time.Time) (err error) {
	if f.parties != nil || f.deadlines != nil {
		f.draft.Expects, err = mind.ParseExpectations(f.parties, f.deadlines, now)
	}
	if errors.Is(err, mind.ErrUnpairedExpectation) {
		return fault.Invalid("--expect-from and --by go together", "give both, such as --expect-from ana@example.org --by 2027-01-15")
	}
	return err
}

// locate records the project, and the folder that file tripwires are relative to.
func (f *draftFlags) locate(time.Time) error {
	onFiles := f.draft.ReadsFiles()
	if !f.project && !onFiles {
		return nil
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	if onFiles {
		f.draft.Dir = &here
	}
	if f.project {
		f.draft.Project = new("")
		*f.draft.Project, err = repository.Root(here)
	}
	return err
}
