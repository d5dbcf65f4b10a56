package source

func settleFeed(s Spec) (Spec, error) { return s, nil }

func openFeed(s Spec, around Surroundings) Reader { return nil }
