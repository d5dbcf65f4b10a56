package api

import (
	"strings"
	"testing"
)

// One more of each is among the refusals of other tests.
func TestCountsAtTheirLimitsAreTaken(t *testing.T) {
	const line, sound = `{"text":"fine"}`, `{"identity":"a","digest":"b","source":"email","text":"Hello"}`
	c := newClient(t)
	c.gets(200, "POST /items", strings.Repeat(line, 1000), `"known":999`)
	c.gets(200, "POST /batches", `{"items":[`+strings.Repeat(sound+",", 999)+sound+`]}`, `"known":999`)
	c.gets(200, "GET /items?limit=200", "", `"id":2`)
}
