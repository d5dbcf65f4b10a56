package mind

// Restored takes a revision as it was written elsewhere, and applies no lock.
func Restored(r Revision) Applied { return Applied{revision: r} }

// Fault returns the lock that an entry from elsewhere breaks, or nil.
func (e Entry) Fault() error {
	if err := CheckText(e.texts()...); err != nil {
		return err
	}
	_, err := checked(e.Kind, e.Content)
	return err
}

// KeyFault says why a key from elsewhere could not be typed back, or returns nil.
func (e Entry) KeyFault() error { return checkKey(e.Key) }
