package daemon

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/app"
	"github.com/mindful-harness/mindful-harness/internal/surface/gate"
)

const healthTimeout = 5 * time.Second

// A tally counts what this process has done.
type tally struct {
	syncs, failedSyncs, sent, undelivered, held atomic.Int64
}

// health needs no token, so requests that come together share one question to the store.
func (d *daemon) health(w http.ResponseWriter, r *http.Request) {
	_, err, _ := d.probes.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), healthTimeout)
		defer cancel()
		return d.app.Version(ctx)
	})
	if err != nil {
		http.Error(w, "the store does not answer", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (d *daemon) metrics(w http.ResponseWriter, r *http.Request) {
	if !gate.Mind(r.Context()).Caller().Can(app.RunServer) {
		gate.Refuse(w, http.StatusForbidden, "only the server's operator can read its metrics", "use the token that `serve` was given in "+gate.TokenVariable)
		return
	}
	status, err := d.app.Status(r.Context())
	var sources []app.Source
	if err == nil {
		sources, err = d.app.Sources(r.Context())
	}
	if err != nil {
		http.Error(w, "the store does not answer", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	for _, m := range []struct {
		name, help string
		value      any
	}{
		{"mindful_items", "Items in the Mind.", status.Counts["items"]},
		{"mindful_alerts", "Open alerts.", status.Alerts},
		{"mindful_jobs_waiting", "Model jobs that are waiting or running.", status.Waiting},
		{"mindful_jobs_parked", "Model jobs that failed too often.", status.Parked},
		{"mindful_syncs_total", "Reads of a source.", d.tally.syncs.Load()},
		{"mindful_sync_failures_total", "Reads of a source that failed.", d.tally.failedSyncs.Load()},
		{"mindful_deliveries_total", "Notifications sent.", d.tally.sent.Load()},
		{"mindful_delivery_failures_total", "Failures to send.", d.tally.undelivered.Load()},
		{"mindful_deliveries_held", "Notifications that are held back.", d.tally.held.Load()},
		{"go_goroutines", "Goroutines.", runtime.NumGoroutine()},
		{"go_memstats_heap_alloc_bytes", "Heap in use.", memory.HeapAlloc},
		{"go_memstats_sys_bytes", "Memory that the runtime has taken from the system.", memory.Sys},
	} {
		describe(w, m.name, m.help)
		fmt.Fprintln(w, m.name, m.value)
	}
	bit := map[bool]int{true: 1}
	perSource(w, sources, "mindful_source_up", "1 unless the last read failed.", func(s app.Source) int { return bit[s.Failures == 0 && !s.Gone] })
	perSource(w, sources, "mindful_source_failures", "Failed reads in a row.", func(s app.Source) int { return s.Failures })
	perSource(w, sources, "mindful_source_paused", "1 if the source is paused.", func(s app.Source) int { return bit[s.Paused] })
}

func describe(w io.Writer, name, help string) {
	kind := "gauge"
	if strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

func perSource(w io.Writer, sources []app.Source, name, help string, value func(app.Source) int) {
	describe(w, name, help)
	label := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, s := range sources {
		fmt.Fprintf(w, "%s{source=\"%s\",kind=\"%s\"} %d\n", name, label.Replace(s.Name), s.Kind, value(s))
	}
}
