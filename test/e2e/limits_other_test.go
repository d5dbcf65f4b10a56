//go:build slow && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/mindful-harness/mindful-harness/internal/testkit/dovecottest"
)

func commandLimits() []limit {
	return []limit{
		{name: "entry", most: 100, try: func(c capped) {
			entry := func(size int) []string {
				return []string{"believe", "key", strings.Repeat("x", size-2), "--alt", "a", "--alt", "b"}
			}
			c.metered(2, nil, entry(64<<10+1)...).says("64 KiB")
			c.has(0, "beliefs")
			c.metered(0, nil, entry(64<<10)...)
		}},
		{name: "hook input", most: 400, try: func(c capped) {
			event := func(size int) io.Reader {
				return framed(`{"hook_event_name":"SessionEnd","session_id":"s","reason":"`, "x", `"}`, size)
			}
			// On a busy machine its deadline comes first.
			if said := c.metered(0, event(16*mib+1), "hook").stderr.String(); !strings.Contains(said, "16 MiB") && !strings.Contains(said, "gave up") {
				c.t.Errorf("above the limit it said %q", said)
			}
			if said := c.metered(0, event(16*mib), "hook").stderr.String(); said != "" && !strings.Contains(said, "gave up") {
				c.t.Errorf("at the limit it said %q", said)
			}
		}},
		{name: "MCP line", most: 400, try: func(c capped) {
			ping := func(id, size int) io.Reader {
				return framed(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping","params":{"_meta":{"a":"`, id), "x", `"}}}`+"\n", size+1)
			}
			p := c.metered(0, io.MultiReader(ping(1, 16*mib+1), ping(2, 16*mib)), "mcp")
			if p.shows("16 MiB", `"id":2,"result"`); strings.Contains(p.stdout.String(), `"id":1,"result"`) {
				c.t.Error("the long line was answered")
			}
		}},
		{name: "heart file", most: 600, try: func(c capped) {
			const four = "812\n790\n845\n803\n"
			pattern := four + strings.Repeat(" ", 1000) + "\n"
			if inFull() {
				pattern = four
			}
			beats := func(size int) string { return c.save("beats.txt.gz", framed("", pattern, "", size)) }
			c.metered(1, nil, "pulse", "analyze", beats(16*mib+1)).says("beats.txt.gz", "16 MiB")
			c.metered(0, nil, "pulse", "analyze", beats(16*mib))
		}},
		{name: "IMAP message", most: 800, try: func(c capped) {
			d := dovecottest.Start(c.t)
			c.user = c.with("MAIL_PASSWORD=" + d.Password)
			c.watchesQuarry()
			c.addMailbox(d, d.TLS)
			deliver := func(size int) {
				crlf := strings.NewReplacer("\n", "\r\n").Replace // as the server counts them
				message, err := io.ReadAll(framed(crlf(mailHeader+"\n"), crlf(filler("TEXT\n\n")), crlf("\n"+news+"\n"), size))
				must(c.t, err)
				d.Deliver("INBOX", message)
			}
			deliver(64*mib + 1)
			c.metered(0, nil, "sync").shows("64 MiB", `"added": 0,`)
			deliver(64 * mib)
			c.metered(0, nil, "sync").shows(`"added": 1,`, `"trips": 1,`)
		}},
		{name: "fetched feed", most: 1000, try: func(c capped) {
			var size atomic.Int64
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = io.Copy(w, framed(`<rss version="2.0"><channel><title>Diary</title><item><title>`+news+`</title></item>`, " ", "</channel></rss>", int(size.Load())))
			}))
			defer site.Close()
			size.Store(200)
			c.run("source", "add", "feed", site.URL)
			size.Store(64*mib + 1)
			c.metered(1, nil, "sync").shows("64 MiB")
			size.Store(64 * mib)
			c.metered(0, nil, "sync").shows(`"added": 1,`)
		}},
		{name: "mind.json on disk", most: 100, try: func(c capped) {
			path := c.write("old.json", []byte(legacyStart))
			must(c.t, os.Truncate(path, 256*mib+1))
			c.metered(1, nil, "import", path).says("256 MiB")
			c.metered(1, nil, "--state", path, "status").says("256 MiB")
		}},
		{name: "mind.json", most: 800, slow: true, try: func(c capped) {
			file := func(size int) string { return c.save("old.json.gz", framed(legacyStart, " ", "}", size)) }
			c.metered(1, nil, "import", file(256*mib+1)).says("256 MiB")
			c.metered(0, nil, "import", file(256*mib))
		}},
		{name: "export line", most: 1300, slow: true, try: func(c capped) {
			file := func(size int) string {
				return c.save("mind.jsonl.gz", io.MultiReader(strings.NewReader(exportStart), framed("", " ", exportEnd, size)))
			}
			c.metered(1, nil, "import", file(512*mib+1)).says("512 MiB")
			c.metered(0, nil, "import", file(512*mib))
		}},
	}
}

const (
	legacyStart = `{"version":1,"beliefs":{}`
	exportStart = `{"mindful_harness_export":1}` + "\n"
	exportEnd   = `{"end":{"lines":0}}` + "\n"
)

// serving runs use against a server under the cap, and then checks the server's peak.
func (c capped) serving(use func(s served)) {
	s := served{process: withToken(c.user).command("serve", "--listen", "127.0.0.1:0")}
	c.underCap(s.process)
	s.Stdout = nil
	out, err := s.StdoutPipe()
	must(c.t, err)
	must(c.t, s.Start())
	must(c.t, json.NewDecoder(out).Decode(&s.Started))
	use(s)
	_, peak, _ := strings.Cut(string(c.read(fmt.Sprintf("/proc/%d/status", s.Process.Pid))), "VmHWM:")
	c.peaked("serve", peak)
	s.stopsAt(syscall.SIGTERM)
}

// takes posts a body, with its length unless that is 0, and checks the answer.
func (s served) takes(path string, body io.Reader, length, status int, phrase string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL+path, body)
	must(s.t, err)
	request.ContentLength = int64(length)
	request.Header = http.Header{
		"Authorization": {"Bearer " + httpToken}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"}, "Expect": {"100-continue"},
	}
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != status || !strings.Contains(string(answer), phrase) {
		s.t.Errorf("%s: got %d, want %d with %q\n%.300s %v", path, response.StatusCode, status, phrase, answer, err)
	}
}

func serverLimits() []limit {
	route := func(path string, most, size int, head, pattern, tail, answer string) limit {
		return limit{name: "POST " + strings.TrimPrefix(path, "/api/v1"), most: most, try: func(c capped) {
			c.serving(func(s served) {
				for _, length := range []int{size*mib + 1, 0} {
					s.takes(path, framed(head, pattern, tail, size*mib+1), length, http.StatusRequestEntityTooLarge, fmt.Sprint(size, " MiB"))
				}
				s.takes(path, framed(head, pattern, tail, size*mib), size*mib, http.StatusOK, answer)
			})
		}}
	}
	const succeeded = `"status":0`
	text := filler(`TEXT\n\n`)
	return []limit{
		route("/api/v1/entries", 100, 1, `{"kind":"curiosity","value":"tides"`, " ", "}", "tides"),
		route("/api/v1/items", 300, 8, `{"text":"`, text, news+`"}`, `"added":1`),
		route("/api/v1/commands", 400, 16, `{"args":["status"],"server":"`, "x", `"}`, succeeded),
		route("/api/v1/batches", 700, 32, `{"items":[{"identity":"a","digest":"a","source":"a","text":"`, text, news+`"}]}`, succeeded),
		route("/mcp", 500, 16, `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"_meta":{"a":"`, "x", `"}}}`, `"result"`),
		route("/api/v1/import", 100, 256, exportStart, strings.Repeat(" ", 64<<10)+"\n", exportEnd, succeeded),
		{name: "import from afar", most: 100, try: func(c capped) {
			c.serving(func(s served) {
				afar := c
				afar.user = c.afar(s, "ann", "admin")
				// It is taken for gzipped, and so is sent as it is.
				file := func(size int) io.Reader { return framed("\x1f\x8b", "x", "", size) }
				afar.metered(1, file(256*mib+1), "import", "-").says("256 MiB")
				afar.metered(1, file(256*mib), "import", "-").says("its gzip header is damaged")
			})
		}},
	}
}
