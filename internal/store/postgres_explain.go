package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

const undefinedTable = "42P01"

func sqlState(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

func (s *Store) explainPostgres(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	refusal, _ := errors.AsType[*pgconn.PgError](err)
	connecting, _ := errors.AsType[*pgconn.ConnectError](err)
	switch code := sqlState(err); {
	case code == "28P01" || code == "28000":
		return fault.Failed(s.path+" refused the login: "+refusal.Message, "check the user and the password, in the address, PGPASSWORD or ~/.pgpass")
	case code == "3D000":
		return fault.Failed("there is no database at "+s.path, "make it with createdb, or name another")
	case code == "42501" || code == "3F000": // the second is for a schema that the user cannot see
		return fault.Failed("the user of "+s.path+" lacks a right: "+refusal.Message,
			"grant that user CREATE on the database, or make them the owner of a schema named "+schema)
	case code == "53100":
		return fault.Failed("the disk that holds "+s.path+" is full, so this change was not stored", "free some space and run it again")
	case code == "53300":
		return fault.Failed(s.path+" has no connection to spare", "raise its max_connections, or lower "+poolParameter+" in the address")
	case code == "55P03":
		return fault.Failed("the Mind at "+s.path+" is locked by another process", "wait for that to finish, and try again")
	case code == "25006":
		return fault.Failed(s.path+" is read-only", "name the primary server")
	case strings.HasPrefix(code, "XX") || errors.Is(err, errUnreadable):
		return fault.Failed(s.path+" is corrupt, and has been left as it is", "restore it from a backup")
	case connecting != nil:
		lines := strings.Split(connecting.Unwrap().Error(), "\n") // one for each way that was tried
		return fault.Failed("cannot reach PostgreSQL at "+s.path+": "+strings.TrimSpace(lines[len(lines)-1]), "check that it is running, and the address")
	case strings.HasPrefix(code, "57P") || errors.Is(err, driver.ErrBadConn) || errors.Is(err, errLost):
		return fault.Failed("the connection to PostgreSQL at "+s.path+" was lost", "check that it is running, and try again")
	}
	return private.Explain(err)
}
