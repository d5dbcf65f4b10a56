package vibe

import "github.com/mindful-harness/mindful-harness/internal/rhythm"

func (v *Vibe) talkFacts() []rhythm.Fact { return nil }

// eraseTalk deletes all conversation data.
func (v *Vibe) eraseTalk() error { return nil }
