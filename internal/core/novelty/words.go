package novelty

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// fillerWords turn up in correspondence whatever its subject. The list is a
// language model's recollection of general English, counted from no corpus.
const fillerWords = `hello hi hey dear regards cheers sincerely thank thanks please sorry welcome appreciate wish hope
yes yeah yep ok okay oh wow sure glad happy love like enjoy fun nice good great best better bad fine cool awesome
amazing wonderful lovely super totally definitely absolutely actually probably maybe possible possibly especially
able add agree allow answer appear ask attach become begin believe bring call change check come consider continue
expect feel find follow get give go guess happen hear help include keep know leave let look make mean mention
need note put read remember remind run say see seem send set share show sound start stay suggest take talk tell
think try turn understand update use want wonder work write
bit case example fact idea issue kind lot matter part people person place point problem question reason sort stuff
thing way time moment day week month year today tomorrow yesterday tonight morning afternoon evening ago soon now
monday tuesday wednesday thursday friday saturday sunday weekend mon tue wed thu fri
january february march april june july august september october november december
jan feb mar apr jun jul aug sep oct nov dec
one two three four five first second last next new old recent recently current currently early late later
always sometimes away back down big small little long short important different similar right well real whole
enough far instead together less least several available email mail message`

var filler = sync.OnceValue(func() map[uint32]bool {
	terms := map[uint32]bool{}
	for _, term := range text.Terms(fillerWords) {
		terms[termHash(term)] = true
	}
	return terms
})

// isWord tells a word from a number, an initial, or a piece of an address or of code.
func isWord(line string, t text.Token) bool {
	const joiners = "/@_=\\"
	if first := line[t.Start]; t.End-t.Start < 3 && !isCapital(line[t.End-1]) || t.End-t.Start < 2 || first <= '9' {
		return false
	}
	if t.Start > 0 {
		before := line[t.Start-1]
		if before != ' ' && (strings.IndexByte(joiners, before) >= 0 || before == '.' && !isCapital(line[t.Start])) {
			return false
		}
	}
	if rest := line[t.End:]; len(rest) > 1 && rest[0] != ' ' {
		return strings.IndexByte(joiners, rest[0]) < 0 && !strings.HasPrefix(rest, ":/") && (rest[0] != '.' || rest[1]-'a' >= 26)
	}
	return true
}

func isCapital(c byte) bool { return c-'A' < 26 }

// isGreeting recognises lines such as "Hi Ana," and "Best regards,".
func isGreeting(line string) bool {
	const longest = 30
	line = strings.TrimSpace(line)
	return len(line) <= longest && strings.HasSuffix(line, ",")
}

// subject returns a title without its list tags and prefixes such as "Re:".
func subject(title string) string {
	const longestPrefix = len("Fwd")
	for {
		title = strings.TrimSpace(title)
		if end := strings.IndexByte(title, ']'); end > 0 && title[0] == '[' {
			title = title[end+1:]
		} else if end := strings.IndexByte(title, ':'); end > 0 && end <= longestPrefix {
			title = title[end+1:]
		} else {
			return title
		}
	}
}

// cut shortens s to at most size bytes, at a space if it has one.
func cut(s string, size int) string {
	if len(s) <= size {
		return s
	}
	if space := strings.LastIndexByte(s[:size+1], ' '); space >= 0 {
		return s[:space]
	}
	for size > 0 && !utf8.RuneStart(s[size]) {
		size--
	}
	return s[:size]
}
