package app

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/mindful-harness/mindful-harness/internal/store"
)

// start gives a run its id, stores it and queues it.
func (r *handRecord) start(tx *store.Tx, model string) error {
	r.State, r.Started = HandWaiting, tx.Now
	for r.ID == "" {
		id := "h-" + digestOf(r.Key, tx.Mark())[:6]
		taken, err := handShelf.Get(tx, id)
		if err != nil {
			return err
		}
		if taken == nil {
			r.ID = id
		}
	}
	if err := r.put(tx); err != nil {
		return err
	}
	return r.enqueue(tx, model)
}

// enqueue also gives a parked job its attempts back.
func (r *handRecord) enqueue(tx *store.Tx, model string) error {
	j, err := r.job(tx)
	if j != nil && j.State == store.JobParked {
		err = tx.DeleteJob(j.ID)
	}
	if err != nil {
		return err
	}
	return enqueue(tx, job{Kind: handJob, Run: r.ID, Model: model, Why: string(r.Cause), Urgent: r.Requested})
}

func (r *handRecord) job(tx *store.Tx) (*store.Job, error) {
	return tx.JobOfRun(handJob, r.ID)
}

func (r *handRecord) noteCancelled(tx *store.Tx) error {
	if r.State != HandWaiting {
		return nil
	}
	j, err := r.job(tx)
	if j == nil {
		r.State = HandCancelled
	}
	return err
}

func digestOf(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:8])
}
