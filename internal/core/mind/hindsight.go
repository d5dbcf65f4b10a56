package mind

import "fmt"

// Counterfactuals returns three questions that keep an outcome from looking inevitable.
func Counterfactuals(kind Kind, c Content, cameTrue bool) []string {
	forms := []string{
		`What is the least that would have had to differ for "%s" to be how it came out?`,
		`Had it come out as "%s", which signs would you now say had been there all along?`,
	}
	if kind == Decision {
		forms = []string{
			`Had you chosen "%s", what is the likeliest way that it would have gone better?`,
			`Had you chosen "%s" and it had gone well, which signs would you now say had pointed to it?`,
		}
	}
	var questions []string
	for i, form := range forms {
		other := "something else" // an imported entry may lack alternatives
		if i < len(c.Alternatives) {
			other = c.Alternatives[i]
		}
		questions = append(questions, fmt.Sprintf(form, other))
	}
	last := `With what luck would "%s" have turned out right, and would you then have doubted your reasons?`
	if cameTrue {
		last = `What could have made "%s" turn out wrong, and was it judgement or luck that it did not?`
	}
	return append(questions, fmt.Sprintf(last, c.Value))
}
