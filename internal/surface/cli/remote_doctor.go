package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
)

// An introduction is what a server says to `doctor`.
type introduction struct {
	Version string `json:"version"`
	Mind    string `json:"mind"`
	Name    string `json:"name"`
	Role    string `json:"role"`
}

func (who *caller) introduce(ctx context.Context) error {
	_, err := who.app.Status(ctx) // so that a store which is down is not called sound
	return who.hand(introduction{version(), who.app.MindName(), who.app.Holder().Name, who.app.Role().String()}, err)
}

func (r *relay) doctor(ctx context.Context, _ []string) error {
	var server introduction
	err := r.send(ctx, nil, io.Discard, &server)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		failed := app.Diagnosis{Check: "server", Verdict: app.VerdictFailed, Detail: "the server cannot read the Mind", Remedy: "tell its operator"}
		if known, ok := errors.AsType[*fault.Error](err); ok {
			failed.Detail, failed.Remedy = known.Cause, known.Remedy
		}
		return r.reportExam(app.Examination{Checks: []app.Diagnosis{failed}})
	}
	return r.reportExam(app.Examination{OK: true, Checks: []app.Diagnosis{
		{Check: "server", Verdict: app.VerdictOK, Detail: fmt.Sprintf("%s answers, with version %s", r.client, server.Version)},
		{Check: "token", Verdict: app.VerdictOK, Detail: fmt.Sprintf("you are %s, with the role %s in the Mind %s", cmp.Or(server.Name, "the owner"), server.Role, server.Mind)},
		{Check: "store", Verdict: app.VerdictSkipped, Detail: "the operator checks it, with `doctor` on the server"},
		{Check: "hooks", Verdict: app.VerdictSkipped, Detail: hooksStayHere},
	}})
}
