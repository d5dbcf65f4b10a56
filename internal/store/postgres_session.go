package store

import (
	"cmp"
	"context"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/core/text"
)

// The driver sends any option that it does not know to the server, which refuses libpq's.
const (
	// tuningOptions change nothing that a Mind depends on. Go keeps connections alive by itself.
	tuningOptions = "keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout sslcompression load_balance_hosts " +
		"fallback_application_name client_encoding gsslib gssdelegation ssl_max_protocol_version"
	// safetyOptions must not be ignored.
	safetyOptions = "sslcrl sslcrldir requirepeer requiressl replication"
)

// adoptLibpqOptions takes those options out of a configuration, and does what they ask where that matters.
func adoptLibpqOptions(config *pgx.ConnConfig) error {
	params := config.RuntimeParams
	params["application_name"] = cmp.Or(params["application_name"], params["fallback_application_name"], "mindful-harness")
	for name, value := range params {
		switch {
		case text.Among(name, safetyOptions), name == "gssencmode" && value == "require", name == "ssl_min_protocol_version" && value == "TLSv1.3":
			return fault.Invalid("the PostgreSQL option "+name+" is not supported", "leave it out of the address")
		case name == "hostaddr":
			if net.ParseIP(value) == nil {
				return fault.Invalid("hostaddr is not one numeric address", "mend the PostgreSQL address")
			}
			if strings.HasPrefix(config.Host, "/") { // the default, where no host was named
				config.Host = value
			}
			config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{value}, nil }
		case !text.Among(name, tuningOptions+" gssencmode ssl_min_protocol_version"):
			continue
		}
		delete(params, name)
	}
	return nil
}

// sessionSettings moves a configuration's settings out of its start-up message, since a pooler refuses or drops them there.
func sessionSettings(config *pgx.ConnConfig) map[string]string {
	settings := maps.Clone(config.RuntimeParams)
	maps.DeleteFunc(settings, func(name, _ string) bool { return name == "application_name" || name == "options" })
	maps.DeleteFunc(config.RuntimeParams, func(name, _ string) bool { return name != "application_name" && name != "options" })
	return settings
}

var errSharedSessions = fault.Failed("this address is a pooler in transaction mode, which loses a session's settings and locks",
	"use a pool in session mode, or connect to PostgreSQL directly")

// setUpSession returns what prepares each new connection.
func setUpSession(config *pgx.ConnConfig, settings map[string]string) func(context.Context, *pgx.Conn) error {
	names := slices.Sorted(maps.Keys(settings))
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = settings[name]
	}
	var checked atomic.Bool
	return func(ctx context.Context, conn *pgx.Conn) error {
		if !checked.Load() {
			if err := checkOwnSession(ctx, conn.PgConn(), config); err != nil {
				return err
			}
			checked.Store(true)
		}
		_, err := conn.Exec(ctx, "SELECT set_config(name, value, false) FROM unnest($1::text[], $2::text[]) AS setting (name, value)", pgx.QueryExecModeExec, names, values)
		return err
	}
}

// checkOwnSession refuses a pooler that lends a session to others between transactions, before anything is set in it.
func checkOwnSession(ctx context.Context, conn *pgconn.PgConn, config *pgx.ConnConfig) error {
	first, err := backendOf(ctx, conn)
	if err != nil || first == strconv.Itoa(int(conn.PID())) { // a pooler makes up its own
		return err
	}
	other, err := pgconn.ConnectConfig(ctx, &config.Config)
	if err != nil {
		return err
	}
	defer other.Close(ctx)
	// While the other holds a transaction, a shared pool must give one of the two a session that it has not had.
	if err := other.Exec(ctx, "BEGIN").Close(); err != nil {
		return err
	}
	others, otherErr := backendOf(ctx, other)
	if otherErr == nil && others == first {
		return errSharedSessions
	}
	again, err := backendOf(ctx, conn)
	if err = cmp.Or(otherErr, err); err == nil && again != first {
		return errSharedSessions
	}
	return err
}

func backendOf(ctx context.Context, conn *pgconn.PgConn) (string, error) {
	results, err := conn.Exec(ctx, "SELECT pg_backend_pid()").ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[0].Rows[0][0]), nil
}
