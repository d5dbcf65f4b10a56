package web

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/core/validate"
	"github.com/mindful-harness/mindful-harness/internal/core/when"
)

// formTexts writes an entry's content as the form's fields hold it.
func formTexts(c mind.Content, zone *time.Location) map[string]string {
	texts := map[string]string{
		"value": c.Value, "next": c.Next, "enables": c.Enables, "framing": c.Framing, "routed_to": c.RoutedTo,
		"confidence": fmt.Sprintf("%.4g%%", c.Confidence*100), "stakes": strings.Join(c.Stakes, ", "),
	}
	if !c.ReviewBy.IsZero() {
		texts["review_by"] = c.ReviewBy.In(zone).Format(time.DateOnly)
	}
	var parties, dates []string
	for _, rule := range c.Expects {
		parties, dates = append(parties, rule.Arg), append(dates, rule.By.In(zone).Format(time.DateOnly))
	}
	for name, list := range map[string][]string{
		"alternatives": c.Alternatives, "connects": c.Connects, "revise_if": c.ReviseIf, "cites": c.Cites, "rests_on": c.RestsOn, "cues": c.Cues,
		"from": c.From, "if_mentions": c.IfMentions, "if_number": c.IfNumber, "if_event": c.IfEvent, "expect_from": parties, "expect_by": dates,
	} {
		texts[name] = strings.Join(list, "\n")
	}
	return texts
}

// typedLines returns the lines that are not blank, and never nil, since nil keeps a field.
func typedLines(text string) []string {
	lines := []string{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// digest is equal for texts that a browser could have turned into one another.
func (f *formField) digest(text string) string {
	separator := "\n"
	if f.Rows == 0 { // a one-line control drops line breaks
		text, separator = strings.NewReplacer("\r", "", "\n", "").Replace(text), ""
	}
	sum := sha256.Sum256([]byte(strings.Join(typedLines(text), separator)))
	return hex.EncodeToString(sum[:6])
}

// draft has only the fields that differ from what is held, so that the rest
// survive exactly. A field that cannot be read is given its Problem.
func (f *entryForm) draft(now time.Time) (d mind.Draft) {
	texts := map[string]**string{"value": &d.Value, "next": &d.Next, "enables": &d.Enables, "framing": &d.Framing, "routed_to": &d.RoutedTo}
	lists := map[string]*[]string{
		"alternatives": &d.Alternatives, "connects": &d.Connects, "revise_if": &d.ReviseIf, "cites": &d.Cites, "rests_on": &d.RestsOn, "cues": &d.Cues,
		"from": &d.From, "if_mentions": &d.IfMentions, "if_number": &d.IfNumber, "if_event": &d.IfEvent, "stakes": &d.Stakes,
	}
	for field := range f.fields {
		if field.digest(field.Value) == field.digest(f.held[field.Name]) {
			continue
		}
		var err error
		switch name, typed := field.Name, strings.TrimSpace(field.Value); {
		case texts[name] != nil:
			*texts[name] = &typed
		case lists[name] != nil:
			*lists[name] = typedLines(typed)
		case name == "confidence" && typed != "":
			d.Confidence, err = typedConfidence(typed)
		case name == "review_by":
			if d.ReviewBy = new(time.Time); typed != "" {
				*d.ReviewBy, err = when.Start(typed, now, when.Future)
			}
		case name == "expect_from" || name == "expect_by":
			field = f.field("expect_by")
			d.Expects, err = typedExpectations(typedLines(f.field("expect_from").Value), typedLines(field.Value), now)
		}
		if err != nil {
			field.Problem = formSentence(err)
		}
	}
	return d
}

// typedConfidence reads 70%, 70, 0.7 or 0,7.
func typedConfidence(typed string) (*float64, error) {
	number, percent := strings.CutSuffix(typed, "%")
	confidence, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(number), ",", ".", 1), 64)
	if percent || confidence > 1 {
		confidence /= 100
	}
	if err != nil || validate.Confidence(confidence) != nil {
		return nil, fault.Invalid("confidence is a number from 0% to 100%", "write it like 70%")
	}
	return &confidence, nil
}

func typedExpectations(parties, dates []string, now time.Time) ([]mind.Expectation, error) {
	if len(dates) == 1 && len(parties) > 1 {
		dates = slices.Repeat(dates, len(parties))
	}
	if len(dates) != len(parties) {
		return nil, fault.Invalid("who should write and by when go together", "give both, with one date for all or one each")
	}
	expects := []mind.Expectation{}
	for i, party := range parties {
		by, err := when.End(dates[i], now, when.Future)
		if err != nil {
			return nil, err
		}
		expects = append(expects, mind.Expectation{Party: party, By: by})
	}
	return expects, nil
}
