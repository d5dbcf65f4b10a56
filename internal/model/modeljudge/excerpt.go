package modeljudge

import "strings"

// Bytes of the author's words on each side of a quote.
const (
	judgesReach    = 250
	verifiersReach = 400
)

const (
	longestQuote = 1000 // bytes
	gap          = "…"
)

// oneLine saves the tokens that line breaks and indents would cost.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// bodyOf joins an item's own words, less the title, which is shown apart.
func bodyOf(own []string, title string) string {
	if len(own) > 1 && own[0] == strings.TrimSpace(title) {
		own = own[1:]
	}
	return oneLine(strings.Join(own, " "+gap+" "))
}

// excerpt returns a quote among the words around it. For a quote from the title, that is the body's opening.
func excerpt(body, quote string, reach int) string {
	quote = oneLine(quote)
	from, to := 0, 2*reach
	if at := strings.Index(body, quote); at >= 0 {
		from, to = max(0, at-reach), at+min(len(quote), longestQuote)+reach
	}
	text := body[from:min(to, len(body))]
	// A word or number that is cut in two could read as another.
	if from > 0 {
		text = gap + text[strings.IndexByte(text[:reach], ' ')+1:]
	}
	if to < len(body) {
		if space := strings.LastIndexByte(text, ' '); space >= max(0, len(text)-reach) {
			text = text[:space]
		}
		text += gap
	}
	return strings.ToValidUTF8(text, "")
}
