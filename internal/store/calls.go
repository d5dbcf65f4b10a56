package store

import (
	"database/sql"
	"time"
)

// A Cost is an amount in millionths of a US dollar.
type Cost int64

// A Call is one call to a model.
type Call struct {
	ID                        int64
	Role, Model, Outcome      string
	InputTokens, OutputTokens int
	Cost                      Cost
}

// AddCall records a call as starting now, and gives it its id.
func (t *Tx) AddCall(c *Call) (err error) {
	if c.ID, err = t.ticket(); err != nil {
		return err
	}
	return t.exec("INSERT INTO calls (mind_id, id, at, role, model, outcome, cost) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		c.ID, t.Now.UnixMicro(), c.Role, c.Model, c.Outcome, c.Cost)
}

// SettleCall records how a call ended.
func (t *Tx) SettleCall(c Call) error {
	return t.exec("UPDATE calls SET model = $3, outcome = $4, input_tokens = $5, output_tokens = $6, cost = $7 WHERE mind_id = $1 AND id = $2",
		c.ID, c.Model, c.Outcome, c.InputTokens, c.OutputTokens, c.Cost)
}

// A CallTotal adds up the calls that share a role, model and outcome.
type CallTotal struct {
	Call
	Calls int
}

// CallTotals adds up the calls that started from one moment until before another.
func (t *Tx) CallTotals(from, until time.Time) ([]CallTotal, error) {
	return list(t, func(rows *sql.Rows) (c CallTotal, err error) {
		err = rows.Scan(&c.Role, &c.Model, &c.Outcome, &c.Calls, &c.InputTokens, &c.OutputTokens, &c.Cost)
		return c, err
	}, `SELECT role, model, outcome, COUNT(*), SUM(input_tokens), SUM(output_tokens), SUM(cost) FROM calls
		WHERE mind_id = $1 AND at >= $2 AND at < $3 GROUP BY role, model, outcome ORDER BY role, model, outcome`,
		from.UnixMicro(), until.UnixMicro())
}
