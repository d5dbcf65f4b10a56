package recording

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/rhythm/pulse"
)

func TestRealRecordingsAgreeWithAnIndependentReader(t *testing.T) {
	const folder = "../../../../shared/data/heart/"
	expected, err := os.ReadFile(folder + "expected.tsv")
	if err != nil {
		t.Skip("shared data is absent")
	}
	for _, l := range linesOf(string(expected))[1:] {
		want := strings.Split(l.text, "\t")
		r, err := Read(folder + want[0])
		got := pulse.Analyze(r.Intervals)
		if err != nil || float64(got.Intervals) != number(want[2]) || !(math.Abs(got.RawRMSSD-number(want[5])) <= 0.01) {
			t.Errorf("%q: %+v, %v", want, got, err)
		}
	}
	if _, err := Read(folder + "hrv-logger-a60_Features.csv"); err == nil || !strings.Contains(err.Error(), "summary figures") {
		t.Errorf("features: %v", err)
	}
}

func readText(t *testing.T, content string) (Recording, error) {
	path := filepath.Join(t.TempDir(), "beats.txt")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

// Writes to memory cannot fail.
func gzipped(content string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return b.String()
}

func zipped(files map[string]string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for name, content := range files {
		member, _ := w.Create(name)
		_, _ = member.Write([]byte(content))
	}
	_ = w.Close()
	return b.String()
}

const invented = "812\n790\n1004\n950\n"

func TestSpellingsOfOneRecording(t *testing.T) {
	for name, content := range map[string]string{
		"byte order mark":     "\ufeff812\r\n790\r\n\r\n1004\r\n950",
		"UTF-16":              "\xff\xfe" + strings.Join(strings.Split(invented, ""), "\x00") + "\x00",
		"titles and a footer": "Session 12\n2026-01-02\n# 500\nRR interval, ms\n" + invented + "End of export\n",
		"seconds":             "0.812\n0.79\n1.004\n0.95\n",
		"decimal commas":      "RR (s)\n0,812\n0,79\n1,004\n0,95\n",
		"commas in ms":        "812,0\n790,0\n1004,0\n950,0\n",
		"thousands":           "812\n790\n1,004\n950\n",
		"spaced thousands":    "８１２\n790 ms\n1\u00a0004\n950\n",
		"a total":             "t,rr\n1,812\n2,790\n3,1004\n4,950\nTotal,3556\n",
		"one line":            "812, 790, 1004, 950, 812, 790, 1004, 950, 812, 790, 1004, 950\n",
		"semicolons":          "Run 3;;\nZeit;RR;\n0,8;0,812;\n1,6;0,790;\n;;\n2,6;1,004;\n3,5;0,950;\n",
		"spaces":              "Time (s) RR (s)\n0,8 0,812\n1,6 0,790\n2,6 1,004\n3,5 0,950\n",
		"spaced dates":        "time rr\n2026-01-02 10:00:00 812\n2026-01-02 10:00:01 790\n2026-01-02 10:00:02 1004\n2026-01-02 10:00:03 950\n",
		"quotes":              "\"t\",\"rr\"\n\"1\",\"0,812\"\n\"2\",\"0,790\"\n\"3\",\"1,004\"\n\"4\",\"0,950\"\n",
		"a counter":           "400,812\n401,790\n402,1004\n403,950\n",
		"a rate beside":       "812,74\n790,76\n1004,60\n950,63\n",
		"a trailing comma":    "812,\n790,\n1004,\n950,\n",
		"a named column":      "HR\tR-R\tpower\n74\t812\t400\n76\t790\t390\n76\t\t395\n60\t1004\t410\n63\t950\t400\n",
		"Polar":               "[Params]\nInterval=238\n[HRZones]\n180\n[HRData]\n" + invented,
		"gzip":                gzipped(invented),
		"zip":                 zipped(map[string]string{"export/2026-01-02 07-00-00.txt": invented, "__MACOSX/._a.txt": "\x00", "about.txt": "Notes"}),
	} {
		want := []float64{812, 790, 1004, 950}
		if name == "one line" {
			want = slices.Repeat(want, 3)
		}
		if r, err := readText(t, content); err != nil || !slices.Equal(r.Intervals, want) {
			t.Errorf("%s: %v, %v", name, r.Intervals, err)
		}
	}
}

func TestRefusalsNameTheFileAndTheCause(t *testing.T) {
	for _, c := range [][2]string{
		{"", "empty"},
		{"\x89PNG\x00", "not text"},
		{"Dear all,\nwe sold 800 units,\nthen 810,\nthen 790.\n", "not a recording"},
		{"72\n74\n73\n71\n", "heart rates"},
		{"Phone timestamp;HR [bpm];HRV [ms];\n10:00:00;72;1,2\n10:00:01;74;1,3\n10:00:02;73;1,1\n", "heart rates"},
		{"time,AVNN,rMSSD\n1,800,30\n2,790,31\n3,810,29\n", "summary figures"},
		{"item,price\na,800\nb,790\nc,810\nd,805\n", "no column"},
		{"1001\n1002\n1003\n1004\n", "no column"},
		{"800;900\n790;880\n810;910\n", "columns 1 and 2"},
		{"800\n790\n8l0\n805\n800\n790\n", `"8l0" on line 3`},
		{"t;rr\n1;NaN\n2;800\n3;790\n4;805\n", `"NaN" on line 2`},
		{gzipped(invented)[:20], "cannot be read"},
		{gzipped(strings.Repeat("800\n", MaxBytes/4+1)), "more than 16 MiB"},
		{zipped(map[string]string{"a.txt": invented, "b.txt": invented}), "several recordings"},
	} {
		if _, err := readText(t, c[0]); err == nil || !strings.Contains(err.Error(), c[1]) || !strings.Contains(err.Error(), "beats.txt") {
			t.Errorf("%.40q: %v, want %s", c[0], err, c[1])
		}
	}
}
