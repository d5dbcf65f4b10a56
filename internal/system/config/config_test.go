package config

import "testing"

func TestEveryDefaultPassesItsCheck(t *testing.T) {
	for _, s := range table {
		if err := s.Check(s.Default); err != nil {
			t.Errorf("%s: %v", s.Key, err)
		}
	}
}

func TestTheEnvironmentOverridesWhatIsStored(t *testing.T) {
	stored := Values{Provider: "anthropic"}
	for want, given := range map[string]string{"anthropic": "", "openai": " openai "} {
		t.Setenv("MINDFUL_HARNESS_PROVIDER", given)
		if got := stored.Text(Provider); got != want {
			t.Errorf("with %q the provider is %q, want %q", given, got, want)
		}
	}
	if t.Setenv("MINDFUL_HARNESS_PROVIDER", "olama"); CheckEnvironment() == nil {
		t.Error("a misspelt provider passed")
	}
}

func TestUnfitValuesAreRefused(t *testing.T) {
	for key, values := range map[string][]string{
		DailyCost:      {"NaN", "Inf", "-1", "1,50", ""},
		DailyCalls:     {"-1", "2.5", ""},
		BaseURL:        {"localhost:11434", "file:///tmp/x", "https://me:key@example.com", "https://example.com/?key=k"},
		IngestionModel: {"", "--verbose", "two words", "a\x1b[2J"},
	} {
		s, err := Values{}.Find(key)
		for _, value := range values {
			if err != nil || s.Check(value) == nil {
				t.Errorf("%s took %q (%v)", key, value, err)
			}
		}
	}
}
