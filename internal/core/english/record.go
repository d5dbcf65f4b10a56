package english

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// The words of decision records, design documents and risk registers.

// A Section is what a heading says of the text below it.
type Section int

// The sections.
const (
	NoSection Section = iota
	StatusSection
	SuccessorSection // names what has superseded the record
	ContextSection
	MotivationSection
	SummarySection
	DecisionSection
	OptionsSection // the chosen one among them
	ProsAndConsSection
	AlternativesSection
	AssumptionsSection
	RisksSection
	RevisitSection
	NextSection
	OtherSection
)

var sectionNames = sync.OnceValue(func() map[string]Section {
	names := map[string]Section{}
	for section, list := range map[Section]string{
		StatusSection:     "status, state, adr status, decision status, document status",
		SuccessorSection:  "superseded by, superceded by, replaced by, obsoleted by",
		ContextSection:    "context, context and problem statement, background, problem, problem statement, issue",
		MotivationSection: "motivation, why, goals",
		SummarySection:    "summary, abstract, what, how, overview, tl dr, executive summary, proposal, proposed solution, proposed change, proposed design, solution",
		DecisionSection: "decision, decisions, decision outcome, decision made, decision taken, final decision, our decision, proposed decision, decision and rationale, " +
			"chosen option, chosen solution, chosen approach, selected option, recommendation, resolution",
		OptionsSection:     "options, considered options, options considered, candidates, possible solutions, solutions considered, positions, evaluated options",
		ProsAndConsSection: "pros and cons of the options, pros and cons, options analysis, comparison of options",
		AlternativesSection: "other options, other options considered, rejected, rejected options, options rejected, rejected ideas, other approaches, " +
			"other approaches considered, passed over",
		RevisitSection: "revisit, revisit if, revisit when, when to revisit, revisit triggers, revisit criteria, revisit conditions, review triggers, review if, " +
			"reconsider if, reconsider when, when to reconsider, triggers, trigger, early warning, exit criteria, reversal criteria",
		NextSection: "next, next step, next steps, follow up, follow ups, action items, actions, follow up actions, implementation plan",
		OtherSection: "consequences, positive consequences, negative consequences, rationale, decision drivers, drawbacks, references, links, notes, non goals, " +
			"open questions, unresolved questions, more information, detailed design, design, implementation, mitigation, mitigations, date, deciders, constraints, dependencies",
	} {
		for name := range strings.SplitSeq(list, ", ") {
			names[name] = section
		}
	}
	return names
})

func plainWords(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) })
}

// SectionOf reads a heading or a label, whatever its numbering, case and marks.
func SectionOf(heading string) Section {
	words := plainWords(strings.ReplaceAll(heading, "&", " and "))
	if len(words) > 0 && words[0] == "the" {
		words = words[1:]
	}
	if section, known := sectionNames()[strings.Join(words, " ")]; known {
		return section
	}
	// Beyond those, a heading counts only if it is made of these words.
	const beside = "and our key main major known open project business technical planning working underlying top identified considered rejected " +
		"rationale mitigation mitigations constraints dependencies issues unknowns register log list made solutions approaches designs implementations"
	found := NoSection
	for _, word := range words {
		switch word {
		case "assumptions", "assumption":
			found = cmp.Or(found, AssumptionsSection)
		case "risks", "risk":
			found = cmp.Or(found, RisksSection)
		case "alternatives", "alternative":
			found = cmp.Or(found, AlternativesSection)
		default:
			if !text.Among(word, beside) {
				return NoSection
			}
		}
	}
	return found
}

// ColumnOf reads the heading of a column that has the wording of a risk, an assumption or a decision. bare says that
// it is only "Description" or the like, so that the kind must be known from elsewhere.
func ColumnOf(heading string) (section Section, bare bool) {
	const wording = "description statement title name summary text details event"
	for _, word := range plainWords(heading) {
		switch named := SectionOf(word); {
		case text.Among(word, wording):
			bare = true
		case named == RisksSection || named == AssumptionsSection || named == DecisionSection:
			section = named
		case !text.Among(word, "the of key our identified project made what is"):
			return NoSection, false
		}
	}
	return section, bare && section == NoSection
}

// SubjectOf finds risks or assumptions named anywhere in a title, a file's name or a heading such as "Risk ID".
func SubjectOf(title string) Section {
	for _, word := range plainWords(title) {
		if section := SectionOf(word); section == RisksSection || section == AssumptionsSection {
			return section
		}
	}
	return NoSection
}

// NamesType reports whether a column's heading says that it has each row's type.
func NamesType(heading string) bool {
	return text.Among(strings.Join(plainWords(heading), "-"), "type kind raid category")
}

// EndedBy returns the word by which a status says that something is no longer, or never was, in force.
func EndedBy(status string) string {
	const ended = "rejected withdrawn superseded superceded deprecated obsolete obsoleted abandoned declined replaced cancelled canceled retired " +
		"reverted closed invalid invalidated disproved"
	words := plainWords(status)
	for i, word := range words {
		// Further in, as in "Accepted; the other plan was rejected", it is about something else.
		if text.Among(word, ended) && (i < 2 || i+1 < len(words) && words[i+1] == "by") && (i == 0 || words[i-1] != "not") {
			return word
		}
	}
	return ""
}

// IsAgreed reports whether a status says that a decision has been made.
func IsAgreed(status string) bool {
	words := plainWords(status)
	return len(words) > 0 && text.Among(words[0], "accepted decided approved adopted agreed amended amends")
}

// IsPlaceholder reports whether a text only says that there is nothing to say, or not yet.
func IsPlaceholder(s string) bool {
	return len(plainWords(s)) == 0 && !strings.ContainsAny(s, "0123456789") || recordPatterns().placeholder.MatchString(s)
}

var recordPatterns = sync.OnceValue(func() (p struct {
	placeholder, chosen, why, decides, reason, rival, revisit, revisitAfter, assumes, introduction, number, listing, joint, either *regexp.Regexp
},
) {
	const reviews = `(?:revisit|reconsider|re-?evaluat|re-?assess|re-?open|review|revers|revis|rethink)(?:e|ed|ing)?`
	compile := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)` + pattern) }
	p.placeholder = compile(`^\W*(?:n/?a\b|tb[acd]\b|todo\b|none\W*$|none (?:identified|known|considered|yet|at|so)|nothing\W*$|not applicable|not (?:yet )?decided|undecided|to be (?:decided|determined|confirmed)|` +
		`(?:decision (?:is )?)?pending\b|(?:there (?:are|is|were) )?(?:currently )?no (?:\w+ ){0,2}(?:alternatives?|risks?|assumptions?|decision)\b|[{<\[].*[}>\]]\W*$)`)
	p.chosen = compile(`^(?:the )?(?:chosen|selected) (?:option|solution|approach|alternative)(?: is)?:?\s*(?:["“']([^"”]+?)["”'](?:\W|$)|(.+?)(?:,? because\b|, (?:since|as)\b|[.:;]\s|\.?$))`)
	p.why = compile(`\bwe decided (?:for |on |to )(.+?),? (?:and )?(?:neglected|neglecting|against|rejected|rejecting|not) (.+?)(?:,? to achieve\b|,? accepting\b|,? because\b|\.?$)`)
	p.decides = compile(`\b(?:we(?:'ve|’ve|'ll|’ll| have| will| shall| are| now)? (?:propose|decided?|chose|chosen|choose|agreed?|adopt\w*|use|using|going|go|selected?|picked)|we (?:will|shall)|decision (?:is|was|to)|(?:was|is|been) (?:decided|chosen|selected|agreed))\b`)
	p.reason = compile(`,? because\b.*|, (?:since|as it|so that)\b.*`)
	p.rival = compile(`\b(?:instead of|rather than|in preference to|(?:cho[o]?sen?|picked|selected|prefer\w*) [^,;]+? over) (.+?)(?:,? because\b|, we\b| for | since | as |[;:]|\.?$)`)
	p.revisit = compile(`(?:^|\b(?:will|should|must|shall|would|to|be|we|and|we.ll) )` + reviews + `\b(?: (?:this|it|that|the|our))?(?: (?:decision|choice|adr|record|assumption))?,?:? (?:only )?(?:if|when|once|should|as soon as):? (.+)`)
	p.revisitAfter = compile(`^(?:if|when|once|should) (.+?),? (?:then )?(?:we|this|it|the decision)\b[^,]{0,30}\b` + reviews + `\b`)
	p.assumes = compile(`^(?:(?:for now|here),? )?(?:we(?:'re| are)? assum(?:e|ing)|(?:this|the) (?:\w+ )?assumes|it is assumed|our (?:\w+ )?assumption is|assume)(?: that)?:? (.+)`)
	p.introduction = compile(`^(?:the|an|one|another|a) (?:\w+ )?(?:alternative|option|possibility) (?:is|was|would be) (?:to )?`)
	p.number = compile(`^(?:(?:option|alternative|approach|solution) ?#?(\d{1,2}|[a-z])\b[\s:.)–—-]*|(\d{1,2})(?:[.)]\s+|$)|([a-z])\)\s+)`)
	p.listing = compile(`(?:\b(?:including|such as|between|considered|evaluated|compared|looked at|are|were)|:) ([^:;]+(?:,| and | or )[^:;]+?)\.?$`)
	p.joint = compile(`\s*(?:[,;]\s*(?:and |or )?|\s(?:and|or)\s)\s*`)
	p.either = compile(`,? or (?:if |when )|; (?:or )?(?:if |when )?`)
	return p
})

func firstGroup(pattern *regexp.Regexp, s string) string {
	if m := pattern.FindStringSubmatch(s); m != nil {
		return strings.TrimRight(strings.TrimSpace(cmp.Or(m[1:]...)), ".")
	}
	return ""
}

// ChosenOption reads `Chosen option: "X", because…`.
func ChosenOption(paragraph string) string { return firstGroup(recordPatterns().chosen, paragraph) }

// YStatement reads "…we decided for X and neglected Y, to achieve…".
func YStatement(sentence string) (chosen string, neglected []string) {
	if m := recordPatterns().why.FindStringSubmatch(sentence); m != nil {
		return m[1], Listed(m[2])
	}
	return "", nil
}

// Decides reports whether a sentence states a choice.
func Decides(sentence string) bool { return recordPatterns().decides.MatchString(sentence) }

// Proposes reports whether a sentence of a design says what its authors are after.
func Proposes(sentence string) bool { return strings.Contains(strings.ToLower(sentence), "we propose") }

// WithoutReason cuts a sentence before its "because".
func WithoutReason(sentence string) string {
	return strings.TrimRight(recordPatterns().reason.ReplaceAllString(sentence, ""), ".:; ")
}

// Rivals returns what a sentence prefers something to.
func Rivals(sentence string) []string { return Listed(firstGroup(recordPatterns().rival, sentence)) }

// Enumerated returns the things that a sentence ends by listing.
func Enumerated(sentence string) []string {
	var list string
	for rest := sentence; firstGroup(recordPatterns().listing, rest) != ""; rest = list { // from the last word that could open it
		list = firstGroup(recordPatterns().listing, rest)
	}
	return Listed(list)
}

// Listed splits "A, B and C". Parts that are too long for names are one thing.
func Listed(list string) []string {
	const longestName = 5 // words
	parts := slices.DeleteFunc(recordPatterns().joint.Split(strings.TrimRight(list, ". "), -1), func(part string) bool { return part == "" })
	if slices.ContainsFunc(parts, func(part string) bool { return len(strings.Fields(part)) > longestName }) {
		return strings.Split(list, "; ")
	}
	return parts
}

// RevisitIf returns the conditions on which a sentence says that a choice is to be looked at again.
func RevisitIf(sentence string) []string {
	if condition := cmp.Or(firstGroup(recordPatterns().revisit, sentence), firstGroup(recordPatterns().revisitAfter, sentence)); condition != "" {
		return Conditions(condition)
	}
	return nil
}

// Conditions splits "A, or if B". A plain "or" parts them only beside a comparison, which can then be a rule.
func Conditions(s string) (conditions []string) {
	for _, condition := range recordPatterns().either.Split(strings.TrimRight(s, ". "), -1) {
		parts := strings.Split(strings.ReplaceAll(condition, ", or ", " or "), " or ")
		if slices.ContainsFunc(parts, func(part string) bool { return len(strings.Fields(part)) < 3 }) || !slices.ContainsFunc(parts, func(part string) bool {
			_, isRule := AsComparison(part)
			return isRule
		}) {
			parts = []string{condition}
		}
		conditions = append(conditions, parts...)
	}
	return conditions
}

// Assumed returns what a sentence such as "We assume that…" takes for granted.
func Assumed(sentence string) string { return firstGroup(recordPatterns().assumes, sentence) }

// OptionNumber splits "Option 2: Lunr" into "2" and "Lunr".
func OptionNumber(option string) (number, name string) {
	return strings.ToLower(firstGroup(recordPatterns().number, option)), recordPatterns().introduction.ReplaceAllString(recordPatterns().number.ReplaceAllString(option, ""), "")
}

// NotHappening words the assumption behind a risk. Of the wordings tried, the local judge took only this one for a denial.
func NotHappening(risk string) string {
	if first, rest, _ := strings.Cut(risk, " "); text.Among(first, "The A An Our We They It There Some") {
		risk = strings.ToLower(first) + " " + rest
	}
	return "It will not happen that " + risk
}
