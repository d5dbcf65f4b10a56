package vibe

import "github.com/mindful-harness/mindful-harness/internal/rhythm"

func (v *Vibe) pastFacts() []rhythm.Fact { return nil }
