package source

func settleFiles(s Spec) (Spec, error) { return s, nil }

func openFiles(s Spec, around Surroundings) Reader { return nil }
