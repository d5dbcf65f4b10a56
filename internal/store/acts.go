package store

import "github.com/mindful-harness/mindful-harness/internal/core/mind"

// Repeats counts the acts identical to act, from the last approved one on.
func (t *Tx) Repeats(act mind.Act) (int, error) {
	const identical = "FROM acts WHERE mind_id = $1 AND signature = $2 AND context = $3"
	// The + 0 keeps the planner from walking all acts by seq.
	return one[int](t, "SELECT COUNT(*) "+identical+" AND seq + 0 >= (SELECT COALESCE(MAX(seq + 0), 0) "+identical+" AND approved)",
		act.Signature, act.Context)
}

// AddAct records an act.
func (t *Tx) AddAct(act mind.Act) error {
	return t.exec("INSERT INTO acts (mind_id, seq, signature, context, approved, actor, at) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		t.Mark().Seq, act.Signature, act.Context, act.Approved, act.Actor, act.At.UnixMicro())
}
