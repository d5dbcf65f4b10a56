package llm

// New returns the model that c describes.
func New(Config) (Model, error) { return nil, Fail(Unavailable, "") }
