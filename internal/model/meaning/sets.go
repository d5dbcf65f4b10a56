// Package meaning downloads and runs the local models: one that turns a text
// into a vector, and one that says whether one text follows from another.
package meaning

// A Set is an embedder and an entailment model that are used together.
type Set struct {
	Name            string
	embedder, judge model
}

// The sets that there are.
var (
	English      = Set{Name: "english", embedder: miniLM, judge: debertaLarge}
	Multilingual = Set{Name: "multilingual", embedder: multilingualMiniLM, judge: multilingualDeberta}
)

// Sets returns every set, the default first.
func Sets() []Set { return []Set{English, Multilingual} }

// Named returns the set that a setting names.
func Named(name string) (Set, bool) {
	for _, s := range Sets() {
		if s.Name == name {
			return s, true
		}
	}
	return Set{}, false
}

// EmbedderName is stored with vectors. It changes whenever they would.
func (s Set) EmbedderName() string { return s.embedder.id() }

// JudgeName is stored with verdicts. It changes whenever they would.
func (s Set) JudgeName() string { return s.judge.id() }

// Size returns how many bytes the whole download has.
func (s Set) Size() (bytes int64) {
	for _, f := range s.files() {
		bytes += f.size
	}
	return bytes
}

func (s Set) files() []file { return append(s.embedder.files(), s.judge.files()...) }
