package rhythm

var talkKeys = []Key{}

func talkRules() []Rule { return nil }
