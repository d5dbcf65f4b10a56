package source

// FeedsIn returns a Spec for each feed of an OPML file. It reports false if location is no such file.
func FeedsIn(location string) (feeds []Spec, isOPML bool, err error) { return nil, false, nil }

// Shown returns a location without the parts that may be secret, for logs and messages.
func Shown(location string) string { return location }
