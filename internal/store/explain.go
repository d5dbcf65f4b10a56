package store

import (
	"errors"
	"fmt"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// errUnreadable marks a stored value that does not decode.
var errUnreadable = errors.New("a stored record cannot be read")

// explain turns a database error into a cause and a remedy.
func (s *Store) explain(err error) error {
	if s.postgres {
		return s.told(s.explainPostgres(err))
	}
	return s.told(s.explainSQLite(err))
}

func (s *Store) explainSQLite(err error) error {
	cause, _ := errors.AsType[*sqlite.Error](err)
	switch code := primaryCode(err); {
	case code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB || errors.Is(err, errUnreadable):
		return fault.Failed(s.path+" is corrupt or is not a Mind, and has been left as it is",
			"restore it from a backup, or move it aside to start afresh")
	case code == codes.SQLITE_FULL:
		return fault.Failed("the disk that holds "+s.path+" is full, so this change was not stored", "free some space and run it again")
	case code == codes.SQLITE_IOERR && (cause.Code() == codes.SQLITE_IOERR_WRITE || cause.Code() == codes.SQLITE_IOERR_SHMSIZE):
		// SQLite reports a quota or a file size limit in the same way as a failing disk.
		return fault.Failed("cannot write to "+s.path+": its disk is full, over a limit or failing", "free some space and run it again")
	case code == codes.SQLITE_BUSY:
		return fault.Failed(s.path+" is locked by another process", "wait for that to finish, and try again")
	case code == codes.SQLITE_IOERR || code == codes.SQLITE_CANTOPEN || code == codes.SQLITE_READONLY:
		return fault.Failed(fmt.Sprintf("cannot read or write %s: %v", s.path, cause), "check its permissions and the free space")
	}
	return private.Explain(err)
}

// isMissingTable is only sound for a statement that is known to be valid.
func isMissingTable(err error) bool { return primaryCode(err) == codes.SQLITE_ERROR }

func primaryCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return codes.SQLITE_OK
}
