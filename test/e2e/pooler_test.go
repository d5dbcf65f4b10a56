//go:build slow && unix

package e2e

import (
	"bytes"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/pgtest"
)

func TestAPoolerAndLibpqsOptions(t *testing.T) {
	u, database := newUser(t), pgtest.Database(t)
	u.state = pgtest.Pooled(t, database, "transaction")
	u.start(believe("fee")...).exits(1).says("transaction mode")
	u.state = pgtest.Pooled(t, database, "session")
	u.run(believe("fee")...)
	if !bytes.Contains(pgtest.Rows(t, database), []byte("the quarry stays open")) {
		t.Error("the belief is not in our schema")
	}
	u.state = database + "?keepalives=1&keepalives_idle=30&gssencmode=disable&hostaddr=127.0.0.1"
	u.run("why", "fee")
}
