package dialogue

import (
	"slices"
	"strings"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

type wordList func() map[string]bool

func listOf(words string) wordList {
	return sync.OnceValue(func() map[string]bool {
		set := make(map[string]bool, len(words)/5)
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}

// has finds any inflection of a listed word. A stem may have lost a final e.
func (l wordList) has(word text.Token) bool {
	set := l()
	return set[word.Word] || set[word.Term] || set[word.Term+"e"]
}

var (
	assent = listOf(`yes y yeah yea yep yup ya ok okay k kk sure fine good great nice cool perfect right alright correct
		lgtm sgtm go continue proceed carry keep next approve agree accept confirm do ship merge apply works
		thanks thank thx ty awesome excellent absolutely definitely`)
	aroundAssent = listOf(`on ahead it that this thats please pls look sound seem to me for going all with then and so
		you is be just lets let us s one too very also again whatever think thing them those these both`)
	// everyday words turn up whatever the subject is.
	everyday = listOf(`add make use get set put take give let lets need want try like look see show tell say know think
		feel seem sound mean guess wonder maybe actually honestly basically probably exactly instead now new old one two
		three first last way thing stuff bit lot little well back come work change update fix check run start done
		please ahead better best bad wait hmm hm oh ugh im ive id ill youre weve thats whats theres would help call
		file code line time case point idea question answer real whole truly precisely totally find move write
		sorry today earlier before mention suggest recommend depend either pass fail`)
	chores = listOf(`test changelog release deploy commit merge push tag version bump lint ci pr review staging
		production prod rollback publish ship`)
	// widening words rework what already works, or open a new enquiry.
	widening = listOf(`refactor rewrite redesign restructure reorganize rename migrate convert replace switch upgrade modernize
		overhaul brainstorm explore experiment prototype sketch compare research explain wonder imagine idea someday curious`)
)

func namesSubject(word text.Token) bool {
	return !word.Stop && len(word.Word) > 1 && !everyday.has(word) && !assent.has(word)
}

func namesChore(words []text.Token) bool { return slices.ContainsFunc(words, chores.has) }

// approves reports whether a prompt says yes and nothing else.
func approves(prompt string, words []text.Token) bool {
	const longest = 60
	if len(prompt) > longest || strings.Contains(prompt, "?") {
		return false
	}
	if strings.TrimSpace(prompt) == "+1" || len(words) == 0 && strings.ContainsAny(prompt, "👍👌✅") {
		return true
	}
	return slices.ContainsFunc(words, assent.has) &&
		!slices.ContainsFunc(words, func(word text.Token) bool { return !assent.has(word) && !aroundAssent.has(word) })
}

// widens reports whether a prompt is worded as more scope, and not as a step toward finishing.
func widens(words []text.Token) bool {
	return slices.ContainsFunc(words, widening.has) || opensWith(words,
		" could we ", " can we ", " should we ", " what about ", " what if we ", " how about ", " why not ", " would be ", " might as well ", " also ")
}

// turnsAside reports whether a prompt opens the way that people announce another subject.
func turnsAside(words []text.Token) bool {
	return opensWith(words,
		" by the way ", " btw ", " unrelated ", " side note ", " off topic ", " tangent ", " reminds me ", " speaking of ",
		" while we", " while you", " while i ", " while im ", " while i'm ", " random thought ", " separately ")
}

func opensWith(words []text.Token, phrases ...string) bool {
	opening := " "
	for _, word := range words[:min(len(words), 10)] {
		opening += word.Word + " "
	}
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(opening, phrase) })
}
