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

	quarter  int64
	reserved Cost
}

// quarter is a quarter of an hour in microseconds, which is what a row of call_tallies covers.
const quarter = 900_000_000

// AddCall records a call as starting now, and gives it its id.
func (t *Tx) AddCall(c *Call) (err error) {
	if c.ID, err = t.ticket(); err != nil {
		return err
	}
	c.quarter, c.reserved = t.Now.UnixMicro()/quarter, c.Cost
	err = t.exec(`INSERT INTO call_tallies (mind_id, quarter, calls, cost) VALUES ($1, $2, 1, $3)
		ON CONFLICT (mind_id, quarter) DO UPDATE SET calls = call_tallies.calls + 1, cost = call_tallies.cost + $3`, c.quarter, c.Cost)
	if err != nil {
		return err
	}
	return t.exec("INSERT INTO calls (mind_id, id, at, role, model, outcome, cost) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		c.ID, t.Now.UnixMicro(), c.Role, c.Model, c.Outcome, c.Cost)
}

// SettleCall records how a call ended. It can be done Aside.
func (t *Tx) SettleCall(c Call) error {
	found, err := one[bool](t, `UPDATE calls SET model = $3, outcome = $4, input_tokens = $5, output_tokens = $6, cost = $7
		WHERE mind_id = $1 AND id = $2 RETURNING TRUE`, c.ID, c.Model, c.Outcome, c.InputTokens, c.OutputTokens, c.Cost)
	if !found || c.Cost == c.reserved {
		return err
	}
	return t.exec("UPDATE call_tallies SET cost = cost + $3 WHERE mind_id = $1 AND quarter = $2", c.quarter, c.Cost-c.reserved)
}

// Spent adds up the calls that started from one midnight until the next, without reading them.
func (t *Tx) Spent(from, until time.Time) (calls int, cost Cost, err error) {
	err = t.scan("SELECT COALESCE(SUM(calls), 0), COALESCE(SUM(cost), 0) FROM call_tallies WHERE mind_id = $1 AND quarter >= $2 AND quarter < $3",
		[]any{from.UnixMicro() / quarter, until.UnixMicro() / quarter}, &calls, &cost)
	return calls, cost, err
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
