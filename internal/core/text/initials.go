package text

// Initials is the first two letters of the terms that a caller is looking for:
// for each first letter, the set of second ones.
type Initials [26]uint32

func lower(c byte) bool { return c-'a' < 26 }

// Add adds the start of a term.
func (in *Initials) Add(term string) {
	if term == "" || !lower(term[0]) {
		return
	}
	seconds := ^uint32(0)
	if len(term) > 2 && lower(term[1]) && term[:2] != "sk" { // "sceptic" is respelled
		seconds = 1<<(term[1]-'a') | 1<<('y'-'a') // "dying" comes from "die"
	}
	in[term[0]-'a'] |= seconds
}

// AppendTokens is the package's AppendTokens, but leaves Word and Term empty
// where the term cannot be a wanted one. That saves stemming most words.
func (in *Initials) AppendTokens(tokens []Token, s string) []Token {
	return appendTokens(tokens, s, in)
}

// token keeps to a corner of the cache: a hook reads few words, and pays for each page that it touches.
func (in *Initials) token(s string, start, end int) Token {
	const cornerBits = 9
	if in.rulesOut(s[start:end]) {
		return Token{Start: start, End: end}
	}
	return formWithin(cornerBits, s[start:end]).token(start, end)
}

func (in *Initials) rulesOut(spelling string) bool {
	const shortest = 4 // shorter words are nearly all common, and so cached
	if len(spelling) < shortest || len(spelling) > longestWord {
		return false
	}
	for i := range len(spelling) {
		if !lower(spelling[i]) {
			return false
		}
	}
	return in[spelling[0]-'a']&(1<<(spelling[1]-'a')) == 0 && !stopWords()[spelling] && irregularForms()[spelling] == ""
}
