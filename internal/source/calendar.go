package source

func settleCalendar(s Spec) (Spec, error) { return s, nil }

func openCalendar(s Spec, around Surroundings) Reader { return nil }
