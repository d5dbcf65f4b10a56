// Package tripwire has the rules that say when an entry needs another look. Each kind has
// a file of its own and a row in table.go, from which every surface takes its flags and fields.
package tripwire

import (
	"fmt"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/english"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// A Name is how a kind of tripwire is stored.
type Name string

// A Tripwire is one rule, in its holder's words.
type Tripwire struct {
	Kind  Name      `json:"kind"`
	Arg   string    `json:"arg"`
	From  string    `json:"from,omitempty"` // the one sender that it listens to
	Since time.Time `json:"since,omitzero"`
	By    time.Time `json:"by,omitzero"`
}

// A Kind is a kind of tripwire. It reads either items or files.
type Kind struct {
	Name Name
	// Field names its list in JSON and in forms, and with dashes is its flag. It is
	// empty for a kind that is not given as a list of texts, and then so is List.
	Field string
	List  func(*Rules) *[]string

	Usage          string // of the flag, with the name of its value in backquotes
	Label, Example string // on a form
	Hint           string // on a form, and for an agent
	Common         bool   // a form shows it without being asked

	Describe func(Tripwire) string
	Check    func(Tripwire) error

	// Compile readies a rule for items, or gives nil if none could set it off. The cues are the entry's other wordings.
	Compile     func(t Tripwire, cues []string) *Matcher
	BySender    bool // --from narrows it
	OneSentence bool // all the terms that it needs stand in one

	// Path returns the file or glob that a rule reads, and TestFiles what is wrong there.
	Path      func(arg string) string
	TestFiles func(t Tripwire, files Files) Finding
	// Standing marks a kind that stays tripped, and fails `check`, until the files are mended. Any other compares them with how they were when last confirmed.
	Standing bool
	Forbids  bool   // one file can break it, whatever the others have
	Tripped  string // ends a sentence that starts with the path, and quotes nothing from the file
}

// Flag returns the kind's flag, without its dashes in front.
func (k Kind) Flag() string { return strings.ReplaceAll(k.Field, "_", "-") }

// ReadsFiles reports whether the kind tells what a file holds, so that a team's server must refuse it.
func (k Kind) ReadsFiles() bool { return k.Path != nil }

// Of returns the tripwire's kind. That of an unknown name does nothing.
func (t Tripwire) Of() *Kind {
	for i := range Kinds {
		if Kinds[i].Name == t.Kind {
			return &Kinds[i]
		}
	}
	return &unknown
}

var unknown = Kind{
	Describe: func(t Tripwire) string { return t.Arg },
	Check: func(t Tripwire) error {
		return fault.Invalid(fmt.Sprintf("%q is no kind of tripwire", t.Kind), "upgrade mindful-harness, or remove the rule")
	},
}

// String says what the tripwire watches for.
func (t Tripwire) String() string {
	if t.From != "" {
		return t.Of().Describe(t) + " from " + t.From
	}
	return t.Of().Describe(t)
}

// Check says why the tripwire could never work, if so.
func (t Tripwire) Check() error { return t.Of().Check(t) }

// Path returns the file or glob of a tripwire that reads files.
func (t Tripwire) Path() string { return t.Of().Path(t.Arg) }

func (t Tripwire) invalid(cause, remedy string) error {
	return fault.Invalid(fmt.Sprintf("%q %s", t.Arg, cause), remedy)
}

// Listed yields the kinds that are given as lists, each with its list.
func (r *Rules) Listed(yield func(*Kind, *[]string) bool) {
	for i := range Kinds {
		if k := &Kinds[i]; k.List != nil && !yield(k, k.List(r)) {
			return
		}
	}
}

// Where returns the rules of the kinds that pass a test.
func (r Rules) Where(passes func(Kind) bool) (all []Tripwire) {
	for kind, list := range r.Listed {
		for _, arg := range *list {
			if passes(*kind) {
				all = append(all, Tripwire{Kind: kind.Name, Arg: arg})
			}
		}
	}
	return all
}

// FileTripwires returns the rules that are tested against files, not items.
func (r Rules) FileTripwires() []Tripwire { return r.Where(Kind.ReadsFiles) }

// OnFiles returns the rules without those that read items.
func (r Rules) OnFiles() Rules {
	for kind, list := range r.Listed {
		if !kind.ReadsFiles() {
			*list = nil
		}
	}
	return r
}

// ReadsFiles reports whether any of the rules does.
func (r Rules) ReadsFiles() bool {
	for kind, list := range r.Listed {
		if kind.ReadsFiles() && len(*list) > 0 {
			return true
		}
	}
	return false
}

// Texts returns the words of every rule.
func (r Rules) Texts() (texts []string) {
	for _, list := range r.Listed {
		texts = append(texts, *list...)
	}
	return texts
}

// An Item is one being read.
type Item interface {
	english.Text
	Item() item.Item
}

// A Matcher is a rule made ready to try on items.
type Matcher struct {
	// Needs has sets of terms. An item that has no whole set cannot set the rule off.
	Needs  [][]string
	Quotes func(Item) []string
	Nearly func(english.Text) (english.NearMiss, bool) // may be nil
	// Awaits says that what it quotes is good news, whose absence trips.
	Awaits bool
}

// saying returns the matcher of the sentences that say a pattern.
func saying(p english.Pattern) *Matcher {
	if p == nil {
		return nil
	}
	return &Matcher{Needs: p.Needs(), Nearly: p.Nearly, Quotes: func(in Item) (quotes []string) {
		for _, i := range p.Find(in) {
			quotes = append(quotes, in.Quote(i, i))
		}
		return quotes
	}}
}
