package archive

import (
	"bytes"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func rewrite(export []byte) ([]byte, error) {
	var out bytes.Buffer
	w := NewWriter(&out)
	if err := Read(bytes.NewReader(export), func(_ int, line Line) error { return w.Write(line) }); err != nil {
		return nil, err
	}
	err := w.Close()
	return out.Bytes(), err
}

func FuzzExport(f *testing.F) {
	seed := []byte(`{"mindful_harness_export":1}
{"setting":{"name":"a","value":"\u009b"}}
{"item":{"id":1,"version":1,"identity":"i","digest":"d","text":"x","read_at":"2026-12-21T09:00:00+01:00","event":{"start":"2027-01-05T14:00:00"},"attachments":[{"name":"n"}]}}
{"record":{"seq":1,"shelf":"s","body":{"a":[1]}}}
{"counters":{"seq":9}}
{"end":{"lines":4}}`)
	if _, err := rewrite(seed); err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, export []byte) {
		once, err := rewrite(export)
		if err != nil {
			fuzztest.Clear(t, err)
			return
		}
		if twice, err := rewrite(once); err != nil || !bytes.Equal(twice, once) {
			t.Fatalf("%s\nreads back as\n%s\n%v", once, twice, err)
		}
	})
}
