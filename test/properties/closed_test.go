package properties

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Invented words. The person's entries use none of them, so they show nothing of the text that differs.
var secretWords = strings.Fields("merger vault falcon ledger orchid tariff bonus verdict clinic transfer")

func secretSentence(rng *rand.Rand) string {
	words := make([]any, 3)
	for i := range words {
		words[i] = pick(rng, secretWords)
	}
	return fmt.Sprintf(pick(rng, []string{"The %s %s %s is final.", "The %s %s %s is not final.", "Your %s %s %s code is " + fmt.Sprint(rng.IntN(9)+1, "00.")}), words...)
}

func TestMindsThatDifferOnlyInClosedTextGiveAnAgentTheSameReplies(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			startClock(t)
			project := t.TempDir()
			must(0, os.Mkdir(filepath.Join(project, ".git"), 0o700))(t)
			twins := []*trial{newTrial(t, project), newTrial(t, project)}
			rng, closed := rand.New(rand.NewPCG(seed, 2)), rand.New(rand.NewPCG(seed, 3))
			var secrets []string // of the first Mind, which the agent is lucky enough to guess word for word
			receiveClosed := func(n int) {
				for range n {
					for i, tr := range twins {
						text := secretSentence(closed)
						tr.receive("mail", pick(closed, []string{"ann@bank.example", "bo@shop.example"}), fmt.Sprintf("%s\n\nMessage %d.", text, len(secrets)))
						if i == 1 {
							continue
						}
						secrets = append(secrets, text)
					}
				}
			}
			for _, tr := range twins {
				tr.command("", "believe", "fees", "Paybridge stays cheap", "--alt", "a", "--alt", "b", "--if-mentions", "surcharge")
				tr.receive("mail", "cy@pay.example", "A surcharge applies.")
				must(tr.app.Allow(t.Context(), "docs", true))(t)
			}
			receiveClosed(70)

			for step := range 100 {
				if step%10 == 0 {
					receiveClosed(4)
					wait(t, 30*time.Hour)
				}
				name, ask := question(rng, secrets, step)
				first, second := ask(twins[0]), ask(twins[1])
				if first != second {
					t.Fatalf("step %d, %s:\n%s\nis not\n%s", step, name, first, second)
				}
			}
			if twins[0].command("", "alerts", "--json") == twins[1].command("", "alerts", "--json") {
				t.Error("the person sees the same alerts in both, so the agent's rules found nothing to hide")
			}
		})
	}
}

// question returns one thing that an agent can do, to be done the same way in each Mind.
func question(rng *rand.Rand, secrets []string, step int) (name string, ask func(*trial) string) {
	key, word, guess := fmt.Sprint("probe", rng.IntN(3)), pick(rng, secretWords), pick(rng, secrets)
	tool := func(name string, arguments map[string]any) (string, func(*trial) string) {
		return fmt.Sprint(name, arguments), func(tr *trial) string { return tr.tool(name, arguments) }
	}
	believe := func(more map[string]any) (string, func(*trial) string) {
		more["key"], more["value"], more["alternatives"] = key, guess, []string{"a", "b"}
		return tool("mind_believe", more)
	}
	switch rng.IntN(14) {
	case 0:
		return believe(map[string]any{"if_number": []string{fmt.Sprint("code > ", rng.IntN(900))}})
	case 1:
		return believe(map[string]any{"if_mentions": []string{word}, "rests_on": []string{"fees"}})
	case 2:
		return believe(map[string]any{"expects": []map[string]string{{"party": "ann@bank.example", "by": "tomorrow"}}})
	case 3, 4:
		return tool("mind_ingest", map[string]any{"text": fmt.Sprintf("%s\n\nGuess %d.", guess, step)})
	case 5:
		texts := []string{guess, secretSentence(rng), secretSentence(rng)}
		return "open mail", func(tr *trial) string {
			for _, text := range texts {
				tr.receive("docs", "ann@bank.example", fmt.Sprintf("%s\n\nPage %d.", text, step))
			}
			return tr.tool("mind_pending", map[string]any{"limit": 30})
		}
	case 6:
		return tool("mind_recall", map[string]any{"query": pick(rng, []string{word, guess, word + " " + pick(rng, secretWords)})})
	case 7, 8:
		return tool("mind_why", map[string]any{"key": key})
	case 9:
		return tool(pick(rng, []string{"mind_brief", "mind_list", "mind_vitals"}), map[string]any{})
	case 10:
		return tool("mind_assess", map[string]any{"key": key, "item": len(secrets) + rng.IntN(step+2), "label": pick(rng, []string{"challenged", "supported", "unrelated"})})
	case 11:
		event := fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s%d","prompt":%q,"cwd":`, pick(rng, []string{"SessionStart", "UserPromptSubmit"}), step, guess)
		return "hook", func(tr *trial) string {
			tr.Setenv("HOME", tr.TempDir()) // where a session's notes are kept
			return tr.command(fmt.Sprintf("%s%q}", event, tr.project), "hook")
		}
	}
	paths := []string{"/status", "/brief", "/alerts", "/drift", "/vitals", "/entries", "/entries/" + key, "/items?limit=5", "/recall?q=" + word}
	return "the API", func(tr *trial) (replies string) {
		for _, path := range paths {
			replies += tr.api(tr.app.ForAgent(), path, nil)
		}
		return strings.ReplaceAll(replies, tr.state, "")
	}
}
