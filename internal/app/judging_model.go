package app

import (
	"context"

	"github.com/mindful-harness/mindful-harness/internal/core/mind"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
)

// worthAModel is the Likelihood from which a pair is sent to the person's model.
const worthAModel = 0.002

// allPassages is the run of the one judging job that a Mind can have.
const allPassages = "passages"

// modelJudges reports whether the person has turned their model on as a judge.
func modelJudges(settings config.Values) bool { return settings.Text(config.ModelJudge) == "on" }

// Consulted counts the passages that the person's model judged, and those that it has left.
type Consulted struct {
	Judged int `json:"judged"`
	Left   int `json:"left"`
}

// consultModel has the person's model judge the waiting pairs, if they have turned it on or asked for it.
// A cap or a failed call is among the failures, and leaves the pairs waiting.
func (r *judgingRun) consultModel(ctx context.Context, asked bool) (failures []string, err error) {
	if wanted, err := read(ctx, r.App, func(tx *store.Tx) (bool, error) { return modelIsWanted(tx, asked) }); !wanted || err != nil {
		return nil, err
	}
	before, err := write(ctx, r.App, func(tx *store.Tx) (int, error) {
		if err := r.queueJudging(tx, asked); err != nil {
			return 0, err
		}
		return countForModel(tx)
	})
	if err != nil {
		return nil, err
	}
	w := r.newShift(store.Round{Run: allPassages, DueOnly: !asked}, nil)
	if err := w.work(ctx); err != nil {
		return w.Errors, err
	}
	left, err := read(ctx, r.App, countForModel)
	r.consulted = Consulted{Judged: max(0, before-left), Left: left}
	return w.Errors, err
}

func countForModel(tx *store.Tx) (int, error) {
	return tx.CountPairsBefore(mind.JudgedByModel, worthAModel)
}

// modelIsWanted reports whether a pair waits for the model, and the model may be called.
func modelIsWanted(tx *store.Tx, asked bool) (bool, error) {
	settings, err := tx.Settings()
	if err != nil || !asked && !modelJudges(settings) {
		return false, err
	}
	pairs, err := tx.PairsBefore(mind.JudgedByModel, worthAModel, 1)
	return len(pairs) > 0, err
}

// queueJudging adds the job. One that is there keeps its back-off, unless the person
// has asked: that makes it urgent, and gives a parked job its attempts back.
func (a *App) queueJudging(tx *store.Tx, asked bool) error {
	queued, err := tx.JobOfRun(judgeJob, allPassages)
	if err != nil || queued != nil && !asked {
		return err
	}
	if queued != nil && queued.State == store.JobParked {
		if err := tx.DeleteJob(queued.ID); err != nil {
			return err
		}
	}
	j := job{Kind: judgeJob, Run: allPassages, Why: config.ModelJudge + " is on"}
	if asked {
		j.Why, j.Urgent = "it was asked for", true
		if a.distiller != nil {
			j.Model = *a.distiller
		}
	}
	return enqueue(tx, j)
}

// retireJudging deletes the job if it has nothing to do. That is one write, so pairs
// that are stored meanwhile are either seen here, or find no job and add a new one.
func retireJudging(tx *store.Tx, asked bool) (retired bool, err error) {
	if wanted, err := modelIsWanted(tx, asked); wanted || err != nil {
		return false, err
	}
	queued, err := tx.JobOfRun(judgeJob, allPassages)
	if queued != nil {
		err = tx.DeleteJob(queued.ID)
	}
	return true, err
}
