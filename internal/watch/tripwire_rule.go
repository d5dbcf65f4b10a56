package watch

import "github.com/mindful-harness/mindful-harness/internal/text"

type sentence struct {
	text   string
	tokens []text.Token
}
type rule struct{}

func compile(t Tripwire, cues []string) (rule, bool)                         { return rule{}, false }
func (r rule) needs() [][]string                                             { return nil }
func (r rule) fires(title string, sentences []sentence) (index int, ok bool) { return 0, false }
func (t Tripwire) Check() error                                              { return nil }
func (t Tripwire) String() string                                            { return t.Arg }
func Comparison(s string) (Tripwire, bool)                                   { return Tripwire{}, false }
func DOI(cite string) (string, bool)                                         { return "", false }
