package source

func settleGit(s Spec) (Spec, error) { return s, nil }

func openGit(s Spec, around Surroundings) Reader { return nil }
