package source

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
)

// A diskTrial is a source in a scratch folder, with its cursor.
type diskTrial struct {
	testing.TB
	dir    string
	reader Reader
	cursor json.RawMessage
	items  []item.Item // of the last read
	faults []error
}

func newDiskTrial(t testing.TB) *diskTrial { return &diskTrial{TB: t, dir: t.TempDir()} }

func (d *diskTrial) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *diskTrial) path(name string) string { return filepath.Join(d.dir, name) }

func (d *diskTrial) write(name, text string) {
	d.must(os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
	d.must(os.WriteFile(d.path(name), []byte(text), 0o600))
}

func (d *diskTrial) backdate(name string) {
	then := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	d.must(os.Chtimes(d.path(name), then, then))
}

func (d *diskTrial) move(from, to string) { d.must(os.Rename(d.path(from), d.path(to))) }

func (d *diskTrial) open(s Spec) {
	d.Helper()
	s.Location = d.path(s.Location)
	s, err := Settle(s)
	d.must(err)
	d.reader, err = Open(s, Surroundings{Now: time.Now})
	d.must(err)
}

// read stops after the given number of cursors, if that is not 0.
func (d *diskTrial) read(cursors int) error {
	d.items, d.faults = nil, nil
	return d.reader.Read(d.Context(), d.cursor, func(s Step) bool {
		if s.Part != nil {
			r := s.Part.Parse()
			if d.items, d.faults = append(d.items, r.Items...), append(d.faults, r.Warnings...); r.Err != nil {
				d.faults = append(d.faults, r.Err)
			}
		}
		if s.Cursor == nil {
			return true
		}
		d.cursor = s.Cursor
		cursors--
		return cursors != 0
	})
}

func (d *diskTrial) titles() (titles []string) {
	for _, it := range d.items {
		titles = append(titles, it.Title)
	}
	return titles
}

// finds reads, and checks the sorted titles and the number of faults.
func (d *diskTrial) finds(titles string, faults int) {
	d.Helper()
	d.must(d.read(0))
	if got := strings.Join(slices.Sorted(slices.Values(d.titles())), " "); got != titles || len(d.faults) != faults {
		d.Fatalf("read %q with faults %v, want %q with %d", got, d.faults, titles, faults)
	}
}

func (d *diskTrial) fails(err error, want string) {
	d.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		d.Errorf("got %v, want %q", err, want)
	}
}

func diskMail(subject string) string {
	return "From: ann@a.example\nDate: Mon, 7 Dec 2026 09:00:00 +0000\nSubject: " + subject + "\n\nAbout " + subject + ".\n"
}

func mboxOf(subjects ...string) (mbox string) {
	for _, subject := range subjects {
		mbox += "From ann@a.example Mon Dec  7 09:00:00 2026\nX-Mozilla-Status: 0000\n" + diskMail(subject) + "\n"
	}
	return mbox
}

func TestAFolderGivesOnlyWhatChanged(t *testing.T) {
	d := newDiskTrial(t)
	for _, name := range strings.Fields("a.md sub/b.txt keep/top/c.md top/x.md sub/drafts/x.md sub/deep/x.html node_modules/x.md .git/x.md a.md~ #a.md# ~$a.docx x.png") {
		d.write("notes/"+name, "Some words.")
	}
	d.write("notes/bad.eml", "not mail")
	d.write("outside/old.md", "Old words.")
	d.backdate("outside/old.md")
	d.open(Spec{Kind: Folder, Location: "notes", Ignore: []string{"drafts/", "./top", "sub/**/*.html"}})
	d.finds("a b c", 1)
	d.finds("", 0)

	d.move("outside", "notes/moved")
	d.must(os.Remove(d.path("notes/sub/b.txt")))
	d.finds("old", 0)
	before := d.items[0]
	d.write("notes/moved/old.md.tmp", "New words.")
	d.backdate("notes/moved/old.md.tmp")
	d.move("notes/moved/old.md.tmp", "notes/moved/old.md")
	d.finds("old", 0)
	if after := d.items[0]; after.Identity != before.Identity || after.Digest == before.Digest {
		t.Errorf("%+v is not a new version of %+v", after, before)
	}

	d.move("notes", "away")
	d.fails(d.read(0), "mounted")
	d.must(os.Mkdir(d.path("notes"), 0o700))
	d.cursor = append(bytes.TrimSuffix(d.cursor, []byte("}")), `,"device":"other"}`...)
	d.fails(d.read(0), "mount the drive")
}

func TestASecondWriteInOneTickIsSeen(t *testing.T) {
	d := newDiskTrial(t)
	d.write("a.md", "Later words.")
	d.open(Spec{Kind: Folder})
	d.finds("a", 0)
	// The cursor as it would be had the file held other words, with the same size and times.
	var c folderCursor
	d.must(json.Unmarshal(d.cursor, &c))
	for key := range c.Fresh {
		c.Fresh[key] = "other words"
	}
	d.cursor, _ = json.Marshal(c)
	d.finds("a", 0)
	d.finds("", 0)
}

func TestAMaildirResumesAndIgnoresFlags(t *testing.T) {
	d := newDiskTrial(t)
	d.write("cur/0.host", diskMail("first"))
	d.write("tmp/x", diskMail("unfinished"))
	for i := range stepsPerCursor + 49 {
		d.write(fmt.Sprintf("new/%d.host", i+1), diskMail("bulk"))
	}
	d.open(Spec{Kind: Maildir})
	d.must(d.read(1))
	d.finds(strings.TrimSpace(strings.Repeat("bulk ", 50)), 0)
	d.move("new/1.host", "cur/1.host;2,S")
	d.write(".Sent/cur/old.host", diskMail("restored"))
	d.backdate(".Sent/cur/old.host")
	d.finds("restored", 0)
	d.finds("", 0)

	d.cursor = nil
	d.open(Spec{Kind: Maildir, Since: time.Date(2026, 12, 8, 0, 0, 0, 0, time.UTC)})
	d.finds("", 0)
}

func TestAnMboxIsReadFromWhereItLeftOff(t *testing.T) {
	d := newDiskTrial(t)
	settled := func(text string) { d.write("in", text); d.backdate("in") }
	settled("")
	d.open(Spec{Kind: Mbox, Location: "in"})
	d.finds("", 0)
	settled(mboxOf("a", "b"))
	d.finds("a b", 0)
	d.finds("", 0)
	for _, cut := range []int{len(mboxOf("c")) - 2, len(mboxOf("c")) - 20, 30, 4} {
		d.write("in", mboxOf("a", "b")+mboxOf("c")[:len(mboxOf("c"))-cut])
		d.finds("", 1)
	}
	settled(mboxOf("a", "b", "c"))
	d.write("in.lock", "")
	d.finds("", 1)
	d.must(os.Remove(d.path("in.lock")))
	d.finds("c", 0)
	settled(strings.ReplaceAll(mboxOf("a", "b", "c", "d"), "Status: 0000", "Status: 0001"))
	d.finds("d", 0)
	settled(mboxOf("a", "x", "c", "d"))
	d.finds("a c d x", 0)
	settled(mboxOf("e"))
	d.finds("e", 0)

	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, mboxOf("f", "g"))
	d.must(w.Close())
	settled(packed.String())
	d.finds("f g", 0)
}

func TestAWrongPathIsRefusedWhenAdded(t *testing.T) {
	d := newDiskTrial(t)
	d.write("a.md", "Words.")
	for want, s := range map[string]Spec{
		"is not there":   {Kind: Folder, Location: d.path("absent")},
		"not a folder":   {Kind: Folder, Location: d.path("a.md")},
		"not a Maildir":  {Kind: Maildir, Location: d.dir},
		"not an mbox":    {Kind: Mbox, Location: d.path("a.md")},
		"is not a file":  {Kind: Mbox, Location: d.dir},
		"not a pattern":  {Kind: Folder, Location: d.dir, Ignore: []string{"[a"}},
		"git repository": {Kind: Git, Location: d.dir},
	} {
		_, err := Settle(s)
		d.fails(err, want)
	}
}

func BenchmarkRescanOf100000Messages(b *testing.B) {
	d := newDiskTrial(b)
	for i := range 100_000 {
		d.write(fmt.Sprintf("cur/%d.host", i), diskMail("bulk"))
	}
	d.open(Spec{Kind: Maildir})
	d.must(d.read(0))
	for b.Loop() {
		d.finds("", 0)
	}
	b.ReportMetric(float64(len(d.cursor)), "cursor-bytes")
	removed := 0
	for _, n := range []int{100, 1000} {
		for range n {
			d.must(os.Remove(d.path(fmt.Sprintf("cur/%d.host", removed))))
			removed++
		}
		d.must(d.read(0))
		b.ReportMetric(float64(len(d.items)), fmt.Sprintf("reread/%d-deleted", n))
	}
}
