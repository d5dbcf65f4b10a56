package rhythm

var bodyKeys = []Key{}

func bodyRules() []Rule { return nil }
