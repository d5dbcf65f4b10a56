package store

import (
	"database/sql"
	"time"
)

// The states of a job.
const (
	JobWaiting = "waiting"
	JobRunning = "running"
	JobParked  = "parked"
)

// A Job is model work that is not done yet.
type Job struct {
	ID      int64
	Kind    string
	Item    int64
	Version int
	Run     string
	Urgent  bool
	Model   string
	Why     string

	State    string
	Failures int
	Due      time.Time
	Lease    int
	Ticket   int64
	Outcome  string
	Cause    string
}

const jobColumns = "id, kind, item, version, run, urgent, model, why, state, failures, due, desk, ticket, outcome, cause"

func readJob(rows *sql.Rows) (j Job, err error) {
	var due int64
	err = rows.Scan(&j.ID, &j.Kind, &j.Item, &j.Version, &j.Run, &j.Urgent, &j.Model, &j.Why,
		&j.State, &j.Failures, &due, &j.Lease, &j.Ticket, &j.Outcome, &j.Cause)
	j.Due = utc(due)
	return j, err
}

// AddJob stores a job. If the same work is there, that takes its model and reason, and keeps its state.
func (t *Tx) AddJob(j Job) error {
	id, err := one[int64](t, "UPDATE minds SET last_job = last_job + 1 WHERE id = $1 RETURNING last_job")
	if err != nil {
		return err
	}
	j.ID, err = one[int64](t, `INSERT INTO jobs (mind_id, id, kind, item, version, run, urgent, model, why) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (mind_id, item, version, kind, run) DO UPDATE SET urgent = jobs.urgent OR $7, model = $8, why = $9 RETURNING id`,
		id, j.Kind, j.Item, j.Version, j.Run, j.Urgent, j.Model, j.Why)
	if err != nil || j.ID != id && !j.Urgent { // its first offer stands
		return err
	}
	return t.Offer(j, t.Now)
}

// ticket returns a number that is never given twice, even after Clear.
func (t *Tx) ticket() (int64, error) {
	return one[int64](t, "UPDATE minds SET tickets = tickets + 1 WHERE id = $1 RETURNING tickets")
}

// A Round selects jobs, and remembers when it began so as to try each only once.
type Round struct {
	Item    int64  // only this item's jobs,
	Sequels string // and those of this kind that are added during the round
	Run     string // only this run's
	Except  string // none of this kind
	DueOnly bool   // leave those that are waiting out a back-off

	lastJob, lastTicket int64
}

// Begin returns r as beginning now.
func (t *Tx) Begin(r Round) (Round, error) {
	err := t.scan("SELECT last_job, tickets FROM minds WHERE id = $1", nil, &r.lastJob, &r.lastTicket)
	return r, err
}

const inRound = "mind_id = $1 AND (item = $2 OR $2 = 0 OR (kind = $3 AND id > $4)) AND (run = $5 OR $5 = '') AND kind <> $6"

func (r Round) args(more ...any) []any {
	return append([]any{r.Item, r.Sequels, r.lastJob, r.Run, r.Except}, more...)
}

// Sequel reports whether a job was added during the round, and is of the kind that an item's round takes on.
func (r Round) Sequel(j Job) bool { return r.Item != 0 && j.Kind == r.Sequels && j.ID > r.lastJob }

// RoundJobs returns a round's jobs, whatever their state.
func (t *Tx) RoundJobs(r Round) ([]Job, error) {
	return list(t, readJob, "SELECT "+jobColumns+" FROM jobs WHERE "+inRound, r.args()...)
}

// NextJob returns the first waiting job that nobody has tried since the round began, or nil.
func (t *Tx) NextJob(r Round) (*Job, error) {
	return first(list(t, readJob, "SELECT "+jobColumns+" FROM jobs WHERE "+inRound+
		" AND state = 'waiting' AND ticket <= $7 AND (NOT $8 OR due <= $9) ORDER BY urgent DESC, failures, id LIMIT 1",
		r.args(r.lastTicket, r.DueOnly, t.Now.UnixMicro())...))
}

// ClaimJob marks the next job as running under a lease, and returns it, or nil.
func (t *Tx) ClaimJob(r Round, d *Lease) (*Job, error) {
	j, err := t.NextJob(r)
	if j == nil || err != nil {
		return nil, err
	}
	return j, t.Claim(j, d)
}

// Claim marks a job as running under a lease.
func (t *Tx) Claim(j *Job, d *Lease) (err error) {
	j.State, j.Lease = JobRunning, d.number
	if j.Ticket, err = t.ticket(); err != nil {
		return err
	}
	return t.exec("UPDATE jobs SET state = $3, desk = $4, ticket = $5 WHERE mind_id = $1 AND id = $2", j.ID, j.State, j.Lease, j.Ticket)
}

// UpdateJob stores a job's state, unless it has been deleted or tried again since it was read.
func (t *Tx) UpdateJob(j Job) error {
	return t.exec("UPDATE jobs SET state = $4, failures = $5, due = $6, outcome = $7, cause = $8 WHERE mind_id = $1 AND id = $2 AND ticket = $3",
		j.ID, j.Ticket, j.State, j.Failures, j.Due.UnixMicro(), j.Outcome, j.Cause)
}

// DeleteJob removes a job that is done or cancelled.
func (t *Tx) DeleteJob(id int64) error { return t.deleteFrom("id", id, "jobs") }

// Job returns one job, or nil.
func (t *Tx) Job(id int64) (*Job, error) {
	return first(list(t, readJob, "SELECT "+jobColumns+" FROM jobs WHERE mind_id = $1 AND id = $2", id))
}

// JobOfRun returns the job of a kind that has a run and no item, or nil.
func (t *Tx) JobOfRun(kind, run string) (*Job, error) {
	return first(list(t, readJob, "SELECT "+jobColumns+" FROM jobs WHERE mind_id = $1 AND item = 0 AND version = 0 AND kind = $2 AND run = $3", kind, run))
}

// Jobs returns the jobs in one state, in the order of their turns.
func (t *Tx) Jobs(state string) ([]Job, error) {
	return list(t, readJob, "SELECT "+jobColumns+" FROM jobs WHERE mind_id = $1 AND state = $2 ORDER BY urgent DESC, failures, id", state)
}

// CountJobs counts a round's jobs. Those that are running count as waiting.
func (t *Tx) CountJobs(r Round) (waiting, parked int, err error) {
	err = t.scan("SELECT COUNT(*) FILTER (WHERE state <> 'parked'), COUNT(*) FILTER (WHERE state = 'parked') FROM jobs WHERE "+inRound,
		r.args(), &waiting, &parked)
	return waiting, parked, err
}
