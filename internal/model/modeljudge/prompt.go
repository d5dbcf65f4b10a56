package modeljudge

import (
	_ "embed"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/secret"
	"github.com/mindful-harness/mindful-harness/internal/model/llm"
)

var (
	//go:embed prompts/judge.md
	judgePrompt string
	//go:embed prompts/verifier.md
	verifierPrompt string
)

// Characters of each field.
const (
	valueSize   = 2000
	subjectSize = 120
	senderSize  = 40
)

type shownEntry struct {
	ID           string         `json:"id"`
	Kind         mind.Kind      `json:"kind"`
	Held         string         `json:"held"`
	Since        string         `json:"since"`
	Alternatives []string       `json:"alternatives,omitempty"`
	ReviseIf     []string       `json:"revise_if,omitempty"`
	Passages     []shownPassage `json:"passages"`
}

type shownPassage struct {
	ID      int    `json:"id"`
	Date    string `json:"date,omitempty"`
	Older   bool   `json:"older,omitempty"`
	From    string `json:"from,omitempty"`
	Subject string `json:"subject,omitempty"`
	Quote   string `json:"quote,omitempty"`
	Text    string `json:"text"`
}

// block writes the groups as JSON that no text in them can get out of, one entry to a line.
func block(name string, groups [][]*judgingCall, show func(*judgingCall) shownPassage) string {
	var b strings.Builder
	for i, group := range groups {
		shown := showEntry(group[0].Entry)
		shown.ID = entryID(i)
		for _, h := range group {
			shown.Passages = append(shown.Passages, show(h))
		}
		b.WriteString(llm.Data(shown) + "\n")
	}
	return "<" + name + ">\n" + b.String() + "</" + name + ">\n\n"
}

func entryID(place int) string { return "E" + strconv.Itoa(place+1) }

func showEntry(e mind.Entry) shownEntry {
	return shownEntry{
		Kind: e.Kind, Held: display.Short(e.Value, valueSize), Since: e.HeldSince().Format(time.DateOnly),
		Alternatives: e.Alternatives, ReviseIf: e.ReviseIf,
	}
}

// shownToJudge adds the pair's other sentence, if that stands too far from the first to be shown with it.
func (h *judgingCall) shownToJudge() shownPassage {
	shown := h.shownAround(secret.Mask(h.Pair.Quote), judgesReach)
	if h.Pair.Found == nil {
		return shown
	}
	for i, sentence := range h.Pair.Found.Sentences {
		other := oneLine(secret.Mask(sentence))
		switch {
		case sentence == h.Pair.Quote || strings.Contains(shown.Text, other):
		case i == 0:
			shown.Text = display.Short(other, longestQuote) + " " + shown.Text
		default:
			shown.Text += " " + display.Short(other, longestQuote)
		}
	}
	return shown
}

// shownToVerifier has none of the judge's reasoning.
func (h *judgingCall) shownToVerifier() shownPassage {
	shown := h.shownAround(h.verdict.Quote, verifiersReach)
	shown.Quote = oneLine(h.verdict.Quote)
	return shown
}

func (h *judgingCall) shownAround(quote string, reach int) shownPassage {
	it := h.Item
	shown := shownPassage{
		ID: h.id, From: display.Short(senderName(it.Author), senderSize), Subject: display.Short(it.Title, subjectSize),
		Text: excerpt(bodyOf(h.own, it.Title), quote, reach),
	}
	if !it.Time.IsZero() {
		shown.Date = it.Time.Format("Mon 2006-01-02")
		shown.Older = mind.Evidence{Time: it.Time, OfEvent: it.Event != nil}.Predates(h.Entry)
	}
	return shown
}

// senderName leaves out the address if there is a name.
func senderName(author string) string {
	name, _, _ := strings.Cut(author, " <")
	return name
}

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
