package item

// Own returns the stretches of the item that can be evidence, each a verbatim
// substring of its title, its text or an attachment's text.
func (it Item) Own() []string {
	return []string{it.Title, it.Text}
}
