package english

import "github.com/mindful-harness/mindful-harness/internal/core/text"

// Initials is the first two letters of the terms that a caller is looking for:
// for each first letter, the set of second ones.
type Initials [26]uint32

// Add adds the start of a term.
func (in *Initials) Add(term string) {
	if term == "" || !text.IsLower(term[0]) {
		return
	}
	seconds := ^uint32(0)
	if len(term) > 2 && text.IsLower(term[1]) && term[:2] != "sk" { // "sceptic" is respelled
		seconds = 1<<(term[1]-'a') | 1<<('y'-'a') // "dying" comes from "die"
	}
	in[term[0]-'a'] |= seconds
}

// AppendTokens is the package's AppendTokens, but leaves Word and Term empty
// where the term cannot be a wanted one. That saves stemming most words.
func (in *Initials) AppendTokens(tokens []text.Token, s string) []text.Token {
	return cutter.AppendWanted(tokens, s, in.rulesOut)
}

func (in *Initials) rulesOut(spelling string) bool {
	const shortest = 4 // shorter words are nearly all common, and so cached
	if len(spelling) < shortest || len(spelling) > text.LongestWord {
		return false
	}
	for i := range len(spelling) {
		if !text.IsLower(spelling[i]) {
			return false
		}
	}
	return in[spelling[0]-'a']&(1<<(spelling[1]-'a')) == 0 && !stopWords()[spelling] && irregularForms()[spelling] == ""
}
