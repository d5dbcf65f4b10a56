package vibe

import "github.com/mindful-harness/mindful-harness/internal/rhythm"

func (v *Vibe) bodyFacts() []rhythm.Fact { return nil }

// eraseBody deletes all heart data.
func (v *Vibe) eraseBody() error { return nil }
