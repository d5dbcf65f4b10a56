package text

// Initials is the first letters of the terms that a caller is looking for.
type Initials uint32

// Add adds the first letter of a term.
func (in *Initials) Add(term string) {
	if term != "" && term[0]-'a' < 26 {
		*in |= 1 << (term[0] - 'a')
	}
}

// AppendTokens is the package's AppendTokens, but leaves Word and Term empty
// where the term cannot start with one of the letters. That saves stemming most words.
func (in Initials) AppendTokens(tokens []Token, s string) []Token {
	return appendTokens(tokens, s, in)
}

const everyInitial = ^Initials(0)

func (in Initials) rulesOut(spelling string) bool {
	const longestChanging = len("went") // no longer word has a term with another initial
	if in == everyInitial || len(spelling) <= longestChanging || len(spelling) > longestWord || in&(1<<(spelling[0]-'a')) != 0 {
		return false
	}
	for i := range len(spelling) {
		if spelling[i]-'a' >= 26 {
			return false
		}
	}
	return !stopWords()[spelling] && spelling != "being" && spelling != "having" && spelling != "doing"
}
