package app

import "github.com/mindful-harness/mindful-harness/internal/core/mind"

// A file tripwire tells what a file holds, and any process of the operator's
// may test it later, so no holder may store one, even as a proposal or as history.

func watchesFiles(e *mind.Entry) bool { return e != nil && len(e.IfChanged)+len(e.IfLacks) > 0 }

func (a *App) mayWatchFiles() error {
	return a.needs(Operator, "set file tripwires, which read the server's files")
}

// mayDraft refuses a holder's draft that names a file or a folder.
func (a *App) mayDraft(d *mind.Draft) error {
	if d == nil || len(d.IfChanged)+len(d.IfLacks) == 0 && (d.Dir == nil || *d.Dir == "") {
		return nil
	}
	return a.mayWatchFiles()
}

// mayApply leaves an entry with file tripwires to the operator, since to confirm
// one is to read its files. A snooze or a Hand's examination confirms nothing.
func (a *App) mayApply(before *mind.Entry, r mind.Revision) error {
	switch {
	case r.Action == mind.Snooze || r.Action == mind.Examine:
		return nil
	case watchesFiles(before) && before.Status != mind.Undone:
		return a.needs(Operator, "change an entry that watches the server's files")
	case watchesFiles(&r.Entry):
		return a.mayWatchFiles()
	}
	return nil
}

// mayImport refuses a holder's imported entry that names a file or a folder.
func (a *App) mayImport(e mind.Entry) error {
	if !watchesFiles(&e) && e.Dir == "" {
		return nil
	}
	return a.needs(Operator, "import entries with file tripwires, which read the server's files")
}

// reachable returns the folder that a caller works in. A holder works in none of the server's.
func (a *App) reachable(folder string) string {
	if a.holder != nil {
		return ""
	}
	return folder
}
