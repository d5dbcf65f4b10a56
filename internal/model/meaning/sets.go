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

// A model is one revision of a repository on Hugging Face.
type model struct {
	owner, name, revision      string
	config, tokenizer, weights pin
}

// A pin is what a file must be.
type pin struct {
	size   int64
	sha256 string
}

var (
	miniLM = model{
		owner: "sentence-transformers", name: "all-MiniLM-L6-v2",
		revision:  "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
		config:    pin{612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
		tokenizer: pin{466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
		weights:   pin{90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	}
	debertaLarge = model{
		owner: "MoritzLaurer", name: "DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
		revision:  "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
		config:    pin{1056, "7f9d420b616691c5b575bab8839719aefbddc656d8e1316519414b097ce43e3d"},
		tokenizer: pin{8648889, "7aa118770f066a74530d161c7d0b994d0629cc0ff3a0df213f184192773f960a"},
		weights:   pin{870182606, "c03cd208bf920b4fbbb182a0535859a566e8acc3477d2b536bf87b769978524b"},
	}
	multilingualMiniLM = model{
		owner: "sentence-transformers", name: "paraphrase-multilingual-MiniLM-L12-v2",
		revision:  "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
		config:    pin{645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
		tokenizer: pin{9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
		weights:   pin{470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
	}
	multilingualDeberta = model{
		owner: "MoritzLaurer", name: "mDeBERTa-v3-base-mnli-xnli",
		revision:  "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
		config:    pin{1066, "4e4430c95100d613df80fa01276f231931e1b535557cf62fbb3cc50323e50cca"},
		tokenizer: pin{16331396, "3aca3ce69a0a35aeb144a52c4f1d41c4246b8785f8f398315cc8fb6b24057810"},
		weights:   pin{557652046, "65af59b1ff4450b09ecbf13ca35c840dbf038b26ff8e10e5ea89ca724828ed1e"},
	}
)

// id also names the model's folder.
func (m model) id() string { return m.name + "@" + m.revision[:7] }

// A file is one of a model's three.
type file struct {
	model model
	name  string
	pin
}

func (m model) configFile() file    { return file{m, "config.json", m.config} }
func (m model) tokenizerFile() file { return file{m, "tokenizer.json", m.tokenizer} }
func (m model) weightsFile() file   { return file{m, "model.safetensors", m.weights} }

func (m model) files() []file { return []file{m.configFile(), m.tokenizerFile(), m.weightsFile()} }

func (f file) String() string { return f.name + " of " + f.model.name }
