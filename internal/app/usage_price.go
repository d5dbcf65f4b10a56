package app

import "github.com/mindful-harness/mindful-harness/internal/llm"

func reservationFor(llm.Config, llm.Request) float64 { return 0.25 }
