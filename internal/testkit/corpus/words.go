package corpus

import (
	"math/rand/v2"
	"strings"
)

// functionWords take the top ranks, in about their order of frequency in English.
const functionWords = `the to of and a in I is that for it you we on this be with have as are not at
will if or but can from by was an so our they would all there about do your has what my up out one more
some which when me been just any no also should than them then he she were had their into could only
these other how us after before over because very may here now most where who those such each both`

// officeWords are spread over the middle ranks, so that a benchmark can hold
// beliefs in plain English that share words with the mail.
const officeWords = `time week team meeting plan customer project report price order month office
budget review contract product invoice schedule supplier market launch payment support release
quarter sales account delivery design revenue proposal partner hiring fee forecast deadline
discount renewal warehouse survey audit lease margin shipment refund outage trial cancel churn runway`

// VocabularySize is how many distinct words the mail draws on.
const VocabularySize = 100_000

// vocabulary returns the words by rank. It is the same for every seed.
func vocabulary() []string {
	words, office := strings.Fields(functionWords), strings.Fields(officeWords)
	taken := make(map[string]bool, VocabularySize)
	for _, word := range strings.Fields(functionWords + " " + officeWords) {
		taken[word] = true
	}
	random := rand.New(rand.NewPCG(0, 0))
	for nextOffice := len(words); len(words) < VocabularySize; {
		if len(office) > 0 && len(words) == nextOffice {
			words, office = append(words, office[0]), office[1:]
			nextOffice += nextOffice / 12
		} else if word := invent(random); !taken[word] {
			words, taken[word] = append(words, word), true
		}
	}
	return words
}

// ContentWords returns the words other than function words, the commonest first.
func ContentWords() []string { return vocabulary()[len(strings.Fields(functionWords)):] }

// invent makes a word of two or three syllables. None has a q, x or y.
func invent(random *rand.Rand) string {
	const onsets, vowels, codas = "bcdfghjklmnprstvwz", "aeiou", "klmnprt"
	var word []byte
	for range 2 + random.IntN(2) {
		word = append(word, onsets[random.IntN(len(onsets))], vowels[random.IntN(len(vowels))])
		if random.IntN(2) == 0 {
			word = append(word, codas[random.IntN(len(codas))])
		}
	}
	return string(word)
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
