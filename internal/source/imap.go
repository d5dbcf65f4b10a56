package source

func settleIMAP(s Spec) (Spec, error) { return s, nil }

func openIMAP(s Spec, around Surroundings) Reader { return nil }
