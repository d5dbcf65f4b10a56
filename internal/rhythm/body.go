package rhythm

// The settings of the body that code reads.
const (
	PulseStaleSeconds    = "pulse.stale_seconds"
	pulseWindowMinutes   = "pulse.window_minutes"
	pulseBaselineMinutes = "pulse.baseline_minutes"
	pulseTrendMinutes    = "pulse.trend_minutes"
	pulseNoisePercent    = "pulse.noise_percent"
)

// What is personal here shapes the baseline, which outlasts any one project.
var bodyKeys = []Key{
	{Name: PulseStaleSeconds, Default: 60, Least: 5, Personal: true, Meaning: "a heart reading this old gives no facts"},
	{Name: pulseWindowMinutes, Default: 3, Least: 1, Personal: true, Meaning: "minutes of beats in one reading"},
	{Name: pulseBaselineMinutes, Default: 3, Least: 1, Personal: true, Meaning: "clean minutes that make a first baseline"},
	{Name: pulseTrendMinutes, Default: 60, Least: 1, Personal: true, Meaning: "earlier minutes that the trend looks back on"},
	{Name: pulseNoisePercent, Default: 5, Personal: true, Meaning: "percent of rejected beats above which a signal is noisy"},
	{Name: "pulse.trend_percent", Default: 10, Meaning: "a change in variability that counts as a rise or a fall"},
	{Name: "pulse.low_rmssd_percent", Default: 60, Meaning: "percent of baseline variability that is low"},
	{Name: "pulse.dip_rmssd_percent", Default: 75, Meaning: "percent of baseline variability that is a dip to recover from"},
	{Name: "pulse.usual_rmssd_percent", Default: 90, Meaning: "percent of baseline variability that is steady or recovered"},
	{Name: "pulse.usual_rate_percent", Default: 110, Meaning: "percent of baseline heart rate that is still steady or recovered"},
	{Name: "pulse.settled_rmssd_percent", Default: 120, Meaning: "percent of baseline variability that is settled"},
	{Name: "pulse.settled_rate_percent", Default: 95, Meaning: "percent of baseline heart rate that is settled"},
	{Name: "pulse.settled_coherence_percent", Default: 150, Meaning: "percent of baseline coherence that is settled"},
}

func bodyRules() []Rule {
	var (
		rising     = Condition{"rmssd_rise_percent", AtLeast, "pulse.trend_percent"}
		usualRMSSD = Condition{"rmssd_percent", AtLeast, "pulse.usual_rmssd_percent"}
		usualRate  = Condition{"heart_rate_percent", AtMost, "pulse.usual_rate_percent"}
	)
	settling := func(sign Condition) []Condition {
		return []Condition{{"in_explore", Equals, "1"}, {"rmssd_percent", AtLeast, "pulse.settled_rmssd_percent"}, rising, sign}
	}
	return []Rule{{
		Name: "steady_pulse", Priority: 2, Type: TypeSuppress,
		When:       []Condition{usualRMSSD, usualRate, {"rmssd_fall_percent", Under, "pulse.trend_percent"}},
		DefeatedBy: []string{cooldown},
	}, {
		Name: "falling_variability", Priority: 2, Type: TypeNudge,
		When: []Condition{
			{"in_build", Equals, "1"},
			{"rmssd_percent", AtMost, "pulse.low_rmssd_percent"},
			{"rmssd_fall_percent", AtLeast, "pulse.trend_percent"},
		},
		DefeatedBy: []string{cooldown, "session_duration"},
		Message:    "Your heart-rate variability has fallen to {rmssd_percent}% of your baseline. Consider a short break.",
	}, {
		Name: "settling_pulse", Priority: 4, Type: TypeNudge,
		When:       settling(Condition{"heart_rate_percent", AtMost, "pulse.settled_rate_percent"}),
		OrWhen:     [][]Condition{settling(Condition{"coherence_percent", AtLeast, "pulse.settled_coherence_percent"})},
		DefeatedBy: []string{cooldown, "session_duration"},
		Message:    "Your pulse has settled while you explored. Is it time to commit to one thread?",
	}, {
		Name: "recovered_pulse", Priority: 4, Type: TypeNudge,
		When:       []Condition{{"in_cool_off", Equals, "1"}, usualRMSSD, usualRate, rising, {"rmssd_lowest_percent", AtMost, "pulse.dip_rmssd_percent"}},
		DefeatedBy: []string{cooldown, "session_duration"},
		Message:    "Your heart-rate variability is back to {rmssd_percent}% of your baseline. Return to work if you feel ready.",
	}}
}
