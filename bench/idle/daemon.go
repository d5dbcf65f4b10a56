package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/testkit/measure"
)

// A daemon is the product, serving a Mind in dir.
type daemon struct {
	binary, dir string
	token, url  string
	process     *exec.Cmd
}

func (d *daemon) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, d.binary, append([]string{"--json", "--state", filepath.Join(d.dir, "mind.db")}, args...)...)
	cmd.Env = []string{"HOME=" + d.dir, passwordVariable + "=" + mailPassword, "MINDFUL_HARNESS_TOKEN=" + d.token}
	return cmd
}

func (d *daemon) do(ctx context.Context, args ...string) error {
	if out, err := d.command(ctx, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%q: %w: %s", args, err, out)
	}
	return nil
}

func (d *daemon) start(ctx context.Context) error {
	d.token = rand.Text()
	d.process = d.command(ctx, "serve", "--listen", "127.0.0.1:0")
	d.process.Stderr = measure.Warnings{}
	out, err := d.process.StdoutPipe()
	if err == nil {
		err = d.process.Start()
	}
	var started struct{ URL string }
	if err == nil {
		err = json.NewDecoder(out).Decode(&started)
	}
	d.url = started.URL
	return err
}

func (d *daemon) stop() {
	_ = d.process.Process.Signal(os.Interrupt) // it may have ended
	_ = d.process.Wait()
}

func (d *daemon) usage() (measure.Usage, error) { return measure.Running(d.process.Process.Pid) }

// A sample adds what the daemon says of itself.
type sample struct {
	measure.Usage
	heapMB, goroutines, items, up float64
}

func (d *daemon) sample(ctx context.Context) (sample, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.url+"/metrics", nil)
	if err != nil {
		return sample{}, err
	}
	request.Header.Set("Authorization", "Bearer "+d.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return sample{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return sample{}, cmp.Or(err, fmt.Errorf("/metrics answered %s", response.Status))
	}
	sums := map[string]float64{}
	for line := range strings.Lines(string(body)) {
		words := strings.Fields(line)
		name, _, _ := strings.Cut(words[0], "{")
		value, _ := strconv.ParseFloat(words[len(words)-1], 64) // a comment adds nothing
		sums[name] += value
	}
	u, err := d.usage()
	return sample{u, sums["go_memstats_heap_alloc_bytes"] / 1e6, sums["go_goroutines"], sums["mindful_items"], sums["mindful_source_up"]}, err
}

func (d *daemon) await(ctx context.Context, ready func(sample) bool) (err error) {
	var s sample
	late := until(ctx, func() bool {
		time.Sleep(time.Second)
		s, err = d.sample(ctx)
		return err != nil || ready(s)
	})
	if late != nil {
		return fmt.Errorf("%w, with %v items and %v sources up", late, s.items, s.up)
	}
	return err
}
