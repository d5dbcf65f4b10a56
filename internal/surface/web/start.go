package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os"
	"sync"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/core/fault"
	"github.com/mindful-harness/mindful-harness/internal/input/source"
	"github.com/mindful-harness/mindful-harness/internal/model/meaning"
	"github.com/mindful-harness/mindful-harness/internal/system/config"
	"github.com/mindful-harness/mindful-harness/internal/system/discover"
)

type startView struct {
	Judge       judgeView
	Account     accountView
	Found       discover.Found
	Offer       string
	ModelJudges bool
	Held        []app.Entry
	Items       int
}

// startPage has the steps of `init`. It uses nothing that it finds until a button says so.
func (s *server) startPage(w http.ResponseWriter, r *http.Request) {
	const heldShown = 8
	ctx, a := r.Context(), mine(r.Context())
	v := startView{Offer: app.ModelOffer}
	status, statusErr := a.Status(ctx)
	held, _, heldErr := a.Browse(ctx, app.Filter{OpenOnly: true}, 0, heldShown)
	judge, judgeErr := s.judgeNow(ctx, "/start")
	if err := cmp.Or(statusErr, heldErr, judgeErr); err != nil {
		s.fail(w, r, err)
		return
	}
	v.Judge, v.Held, v.Items = judge, held, status.Counts["items"]
	if settings, err := a.Settings(ctx); err == nil && a.Caller().IsOperator() {
		here, _ := os.Getwd() // without one, no records are found
		v.Found, v.Account, v.ModelJudges = discover.Look(here), s.signIn.view("/start"), settings.Text(config.ModelJudge) == "on"
	}
	s.render(w, r, http.StatusOK, "start.html", "Start", v)
}

func (s *server) readFoundMail(ctx context.Context, form url.Values) (string, error) {
	kind, err := source.KindFor(form.Get("path"))
	if err != nil {
		return "", err
	}
	read, err := mine(ctx).ReadRecent(ctx, source.Spec{Kind: kind, Location: form.Get("path")})
	return readNotice(read), err
}

// A download is the server's one fetch of the local models.
type download struct {
	sync.Mutex
	running bool
	done    int64
	problem string
}

type judgeView struct {
	On, Installed, Running bool
	DoneMB, TotalMB        int64
	Problem, Back          string
}

func (s *server) judgeNow(ctx context.Context, back string) (judgeView, error) {
	set, on, err := mine(ctx).MeaningSet(ctx)
	if !on {
		return judgeView{}, err
	}
	s.download.Lock()
	defer s.download.Unlock()
	v := judgeView{On: true, Installed: set.Installed(), Running: s.download.running, DoneMB: s.download.done / 1e6, TotalMB: set.Size() / 1e6, Back: back}
	if mine(ctx).Caller().IsOperator() { // it may name the server's folders
		v.Problem = s.download.problem
	}
	return v, err
}

func (s *server) startDownload(ctx context.Context, _ url.Values) (string, error) {
	a, d := mine(ctx), &s.download
	set, on, err := a.MeaningSet(ctx)
	if !on {
		return "", cmp.Or(err, fault.Invalid("the local models are turned off", "choose some in Settings first"))
	}
	d.Lock()
	defer d.Unlock()
	if !d.running {
		d.running, d.problem = true, ""
		go d.fetch(context.WithoutCancel(ctx), a, set)
	}
	return "The download has started. You can carry on meanwhile.", nil
}

func (d *download) fetch(ctx context.Context, a *app.App, set meaning.Set) {
	err := set.Fetch(ctx, "", func(done, _ int64) {
		d.Lock()
		defer d.Unlock()
		d.done = done
	})
	d.Lock()
	if d.running = false; err != nil {
		d.problem = err.Error()
	}
	d.Unlock()
	if err == nil {
		_, _ = a.Notice(ctx, app.Noticing{Within: app.Briefly}) // the brief says what is not judged yet
	}
}
