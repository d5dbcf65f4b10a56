package main

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

// A database is filled through app, and watched through sql.
type database struct {
	address string
	app     *app.App
	sql     *sql.DB
	drop    func() error
}

// inDatabase runs do in a new database, which is then dropped unless it has a name to be kept under.
func (b *bench) inDatabase(ctx context.Context, keep string, do func(*database) error) (err error) {
	d := &database{drop: func() error { return nil }}
	if keep == "" {
		d.address, d.drop, err = pgtest.Create(b.postgres)
	} else {
		d.address, err = ensureDatabase(ctx, b.postgres, keep)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.drop()) }()
	if d.app, err = app.Open(ctx, app.Options{State: d.address, Mind: "default", Actor: mind.Human}); err != nil {
		return err
	}
	defer d.app.Close()
	if d.sql, err = sql.Open("pgx", d.address); err != nil {
		return err
	}
	defer d.sql.Close()
	return do(d)
}

func ensureDatabase(ctx context.Context, server, name string) (string, error) {
	const exists = "42P04"
	address, err := url.Parse(server)
	if err != nil {
		return "", err
	}
	address.Path = "/" + name
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, "CREATE DATABASE "+pgx.Identifier{name}.Sanitize())
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == exists {
		err = nil
	}
	return address.String(), err
}

func (d *database) number(ctx context.Context, query string) (n float64, err error) {
	err = d.sql.QueryRowContext(ctx, query).Scan(&n)
	return n, err
}

// await polls until a query is true.
func (d *database) await(ctx context.Context, query string) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	for {
		var done bool
		if err := d.sql.QueryRowContext(ctx, query).Scan(&done); done || err != nil {
			return err
		}
		time.Sleep(250 * time.Millisecond)
	}
}
