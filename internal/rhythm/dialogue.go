package rhythm

// The conversation settings that code reads.
const (
	DialogueEnabled      = "conversation.enabled"
	DialogueStaleMinutes = "conversation.stale_minutes"
)

var dialogueKeys = []Key{
	{Name: DialogueEnabled, Flag: true, Personal: true, Meaning: "notice patterns in conversations, keeping only hashed terms"},
	{Name: DialogueStaleMinutes, Default: 30, Least: 1, Meaning: "after a pause this long, earlier turns no longer count"},
	{Name: "conversation.drift_turns", Default: 4, Least: 1, Meaning: "turns away from the aim that are drift, in ship (12 are kept)"},
	{Name: "conversation.circling_percent", Default: 50, Least: 1, Meaning: "share of repeated terms in prompts that is circling"},
	{Name: "conversation.circling_advances", Default: 1, Meaning: "with more new steps in four prompts, it is not circling"},
	{Name: "conversation.narrowing_percent", Default: 55, Least: 1, Meaning: "share of each other's terms that is narrowing"},
	{Name: "conversation.narrowing_openings", Default: 1, Meaning: "with more new subjects in three turns, it is not narrowing"},
	{Name: "conversation.approval_run", Default: 5, Least: 1, Meaning: "bare approvals in a row before a nudge (12 are kept)"},
}

func dialogueRules() []Rule {
	return []Rule{{
		Name: "intent_drift", Priority: 8, Type: TypeDrift,
		When:       []Condition{{"in_ship", Equals, "1"}, {"turns_off_intent", AtLeast, "conversation.drift_turns"}},
		DefeatedBy: []string{cooldown},
		Message:    "The last {turns_off_intent} turns seem to be about something other than what you set out to ship. Go back to it, or name a new aim?",
	}, {
		Name: "bare_approvals", Priority: 8, Type: TypeNudge,
		When:       []Condition{{"approvals_in_a_row", AtLeast, "conversation.approval_run"}},
		DefeatedBy: []string{cooldown},
		Message:    "That is {approvals_in_a_row} approvals in a row. Is this a good moment to read what has changed?",
	}, {
		Name: "narrowing", Priority: 8, Type: TypeNudge,
		When:       []Condition{{"echo_percent", AtLeast, "conversation.narrowing_percent"}, {"recent_openings", AtMost, "conversation.narrowing_openings"}},
		DefeatedBy: []string{cooldown},
		Message:    "You and the agent are mostly using each other's words. What would someone who disagreed say?",
	}, {
		Name: "circling", Priority: 8, Type: TypeNudge,
		When:       []Condition{{"repeat_percent", AtLeast, "conversation.circling_percent"}, {"recent_advances", AtMost, "conversation.circling_advances"}},
		DefeatedBy: []string{cooldown},
		Message:    "The last few prompts go over the same ground. What new fact would settle it?",
	}}
}
