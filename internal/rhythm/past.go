package rhythm

var pastKeys = []Key{}

func pastRules() []Rule { return nil }
