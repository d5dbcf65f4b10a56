package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// A Token says who holds a secret, and what they may do in one Mind.
type Token struct {
	ID      string    `json:"id"`
	Mind    string    `json:"mind"`
	Name    string    `json:"name"`
	Role    string    `json:"role"`
	Created time.Time `json:"created"`
	Revoked time.Time `json:"revoked,omitzero"`
}

// AddToken stores a token under the digests of its secret and of its cookie.
func (t *Tx) AddToken(token Token, digest, login string) error {
	return t.exec("INSERT INTO tokens (mind_id, id, digest, login, name, role, created) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		token.ID, digest, login, token.Name, token.Role, token.Created.UnixMicro())
}

// Tokens returns the Mind's tokens, oldest first.
func (t *Tx) Tokens() ([]Token, error) {
	return list(t, func(rows *sql.Rows) (token Token, err error) {
		var created, revoked int64
		err = rows.Scan(&token.ID, &token.Mind, &token.Name, &token.Role, &created, &revoked)
		if token.Created = t.timeAt(created); revoked != 0 {
			token.Revoked = t.timeAt(revoked)
		}
		return token, err
	}, `SELECT t.id, m.name, t.name, t.role, t.created, t.revoked FROM tokens t JOIN minds m ON m.id = t.mind_id
		WHERE t.mind_id = $1 ORDER BY t.created, t.name, t.id`)
}

// RevokeToken ends a token, and keeps the record of it.
func (t *Tx) RevokeToken(id string) error {
	return t.exec("UPDATE tokens SET revoked = $3 WHERE mind_id = $1 AND id = $2 AND revoked = 0", id, t.Now.UnixMicro())
}

// LiveToken returns the unrevoked token with a digest, in whichever Mind, or nil.
func (s *Store) LiveToken(ctx context.Context, digest string, ofCookie bool) (*Token, error) {
	column := "digest"
	if ofCookie {
		column = "login"
	}
	var token Token
	err := s.db.QueryRowContext(ctx, "SELECT t.id, m.name, t.name, t.role FROM tokens t JOIN minds m ON m.id = t.mind_id WHERE t.revoked = 0 AND t."+column+" = $1", digest).
		Scan(&token.ID, &token.Mind, &token.Name, &token.Role)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &token, s.explain(err)
}
