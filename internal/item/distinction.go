package item

// A Distinction says how an item stands among those read before it.
type Distinction struct{}
