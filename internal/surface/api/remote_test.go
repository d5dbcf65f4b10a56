package api

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/surface/remote"
)

func TestARunOutlastsTheServersTimeouts(t *testing.T) {
	const timeout = 200 * time.Millisecond
	heard := make(chan struct{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		run := newTranscript(w, timeout/2)
		defer run.stop()
		run.start()
		<-heard
		_, _ = io.WriteString(run.stdout(), "done")
		run.finish(remote.Outcome{Status: 2}, r.Context().Err())
	}))
	server.Config.ReadTimeout, server.Config.WriteTimeout = timeout, timeout
	server.Start()
	defer server.Close()
	response, err := http.Get(server.URL)
	if err != nil {
		close(heard)
		t.Fatal(err)
	}
	defer response.Body.Close()
	body := bufio.NewReader(response.Body)
	want := `{"output":[` + strings.Repeat(" ", 4)
	beats, _ := body.Peek(len(want))
	if close(heard); string(beats) != want {
		t.Fatalf("it began with %q", beats)
	}
	var got remote.Transcript
	if err := json.NewDecoder(body).Decode(&got); err != nil || got.Outcome.Status != 2 || string(got.Output[0].Stdout) != "done" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestABatchIsCheckedBeforeAnyOfItIsStored(t *testing.T) {
	const sound = `{"identity":"a","digest":"b","source":"email","text":"Hello","id":99,"version":7}`
	c := newClient(t)
	for unfit, phrase := range map[string]string{
		`{"text":"Hello"}`: "needs an identity", `{"identity":"c","digest":"d","source":"email","text":"\u0000"}`: "NUL", `{"time":"soon"}`: "not a time",
	} {
		c.gets(400, "POST /batches", `{"items":[`+sound+`,`+unfit+`]}`, "item 2", phrase)
	}
	c.gets(413, "POST /batches", `{"items":[`+strings.Repeat(sound+",", remote.MostItems)+sound+`]}`, "1000 items")
	c.gets(413, "POST /commands", `{"args":["`+strings.Repeat("a", remote.MostCommand)+`"]}`, "16 MiB")
	c.gets(200, "POST /batches", `{"items":[`+sound+`]}`, `"added":1`)
	c.gets(200, "GET /items/1", "", `"version":1`)
}
