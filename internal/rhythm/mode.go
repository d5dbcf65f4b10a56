// Package rhythm models one person's working state: modes, active time, and
// the rules that say when a nudge is due.
package rhythm

import (
	"fmt"
	"strings"

	"github.com/mindful-harness/mindful-harness/internal/core/display"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// A Mode is a way of working, which the agent adapts to.
type Mode string

// The modes. Each session starts in Off, which asks nothing of the agent.
const (
	Off       Mode = "off"
	Explore   Mode = "explore"
	Build     Mode = "build"
	ThinkWith Mode = "think-with"
	Ship      Mode = "ship"
	CoolOff   Mode = "cool-off"
)

// Modes lists every mode.
var Modes = []Mode{Explore, Build, ThinkWith, Ship, CoolOff, Off}

// ParseMode reads a mode's name in any letter case, with any separator or none.
func ParseMode(name string) (Mode, error) {
	squeezed := strings.NewReplacer("-", "", "_", "", " ", "")
	for _, mode := range Modes {
		if strings.EqualFold(squeezed.Replace(name), squeezed.Replace(string(mode))) {
			return mode, nil
		}
	}
	return "", fault.Invalid(fmt.Sprintf("there is no mode %q", display.Short(name, 40)), "use explore, build, think-with, ship, cool-off or off")
}

// Alerts says which of the Mind's alerts a mode lets through. The zero value lets none.
type Alerts struct {
	Tripped      bool `json:"tripped"`      // tripped ones for this project
	All          bool `json:"all"`          // every other alert too
	Curiosities  bool `json:"curiosities"`  // with curiosities and ideas
	Alternatives bool `json:"alternatives"` // each with its entry's alternatives
}

// A Profile is what a mode asks of the agent.
type Profile struct {
	Summary  string
	Guidance []string
	Alerts   Alerts
}

// Profile returns what the mode asks of the agent.
func (m Mode) Profile() Profile {
	switch m {
	case Off:
		return Profile{Summary: "Work as usual.", Guidance: []string{}, Alerts: Alerts{Tripped: true, All: true}}
	case Build:
		return Profile{
			Summary: "Be brief, lead with code, act.",
			Guidance: []string{
				"Put the code or the command first, and explain in two sentences at most.",
				"Make routine choices yourself; ask only when a wrong one would be costly.",
				"Keep to the task. Note a side idea in one line, and do not pursue it.",
			},
			Alerts: Alerts{Tripped: true},
		}
	case ThinkWith:
		return Profile{
			Summary: "Reflect, and keep tensions open.",
			Guidance: []string{
				"Say back what you heard, and name the assumption beneath it.",
				"Give the strongest opposing view, and leave the choice with the person.",
				"Ask one question at a time. Write no code unless asked.",
			},
			Alerts: Alerts{Tripped: true, All: true, Alternatives: true},
		}
	case Ship:
		return Profile{
			Summary: "Decide, and call out added scope.",
			Guidance: []string{
				"Recommend one option, not a list.",
				"When a request adds scope, say so, and offer to leave it until after the release.",
				"Run the checks, and end each reply with what still blocks the release.",
			},
			Alerts: Alerts{Tripped: true},
		}
	case CoolOff:
		return Profile{
			Summary: "Say little, and help to wind down.",
			Guidance: []string{
				"Answer in a few lines, and raise no new work or problem.",
				"Offer to save the work and to write down the next step.",
				"If a large task comes up, suggest leaving it for next time.",
			},
		}
	}
	return Profile{
		Summary: "Range widely and follow side threads.",
		Guidance: []string{
			"Offer two or three different approaches before favouring one.",
			"Point out related ideas and surprises, even off the direct path.",
			"Prefer a quick sketch to finished code, and do not press for a decision.",
		},
		Alerts: Alerts{Tripped: true, All: true, Curiosities: true},
	}
}
