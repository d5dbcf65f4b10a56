package web_test

import (
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/mind"
)

func TestMembersAreNamed(t *testing.T) {
	r := newReader(t)
	as := func(name string) reader {
		made, err := r.app.CreateToken(t.Context(), name, app.Member)
		r.ok(nil, err)
		member := r
		member.app, err = r.app.Admit(t.Context(), made.Secret)
		r.ok(nil, err)
		return member
	}
	ana, bo := as("ana"), as("bo")
	ana.believe("fee", "The fee is 2%", mind.Draft{})
	bo.believe("fee", "The fee is 3%", mind.Draft{})
	r.receive("A surcharge applies.")
	r.ok(ana.app.Judge(t.Context(), app.Judgement{Key: "fee", Item: "1", Label: mind.Challenged, Quote: "A surcharge applies."}))
	r.open(r.link(r.open("/", "By others", "bo revised:", "ana added:"), "/entry"), "by a person (ana)", "by a person (bo)", "The fee is 2%", "said a person (ana)")
}
