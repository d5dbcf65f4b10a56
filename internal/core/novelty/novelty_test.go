package novelty

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mindful-harness/mindful-harness/internal/core/item"
	"github.com/mindful-harness/mindful-harness/internal/input/format"
)

var now = time.Date(2026, 12, 21, 9, 0, 0, 0, time.UTC)

// A reader takes every item for a stray.
type reader struct {
	window     *Window
	last       int64
	categories []*Category
}

func newReader() *reader { return &reader{window: NewWindow(nil)} }

func (r *reader) read(it item.Item) *item.Distinction {
	r.last++
	it.Identity, it.Time = fmt.Sprint(r.last), now
	s := draw(it)
	if s == nil {
		return nil
	}
	c := r.window.Compare(s)
	r.window.Add(s, r.last, true)
	active := slices.DeleteFunc(slices.Clone(r.categories), func(c *Category) bool { return c.State(now) != Active })
	for _, category := range c.Group(active, now) {
		if category.Key == "" {
			category.Key, r.categories = fmt.Sprint("c", r.last), append(r.categories, category)
		}
	}
	return c.Distinction
}

func (r *reader) notes(texts ...string) {
	for _, text := range texts {
		r.read(item.Item{Text: text})
	}
}

// madeUp returns a word that no other number gives.
func madeUp(n int) string {
	return "zq" + strings.Map(func(digit rune) rune { return rune("bcfghjkmpv"[digit-'0']) }, fmt.Sprint(n)) + "x"
}

// about returns three notes that share only words.
func about(words string, seed int) (notes []string) {
	for i := range 3 {
		n := seed*100 + i*10
		notes = append(notes, fmt.Sprint(words, " ", madeUp(n), " ", madeUp(n+1), " ", madeUp(n+2)))
	}
	return notes
}

func TestNewWordsAreAsWrittenAndLeaveOutAddresses(t *testing.T) {
	r := newReader()
	r.notes("The warehouse lease ends in spring.")
	d := r.read(item.Item{Text: "Hi Ana,\nThe warehouse leases need Sprinklers by 2027, see https://rules.example/fire.\n> quoted zebra"})
	if !slices.Equal(d.Nearest, []int64{1}) || !slices.Equal(d.New, []string{"Sprinklers"}) || d.Novel() || d.Repeat() {
		t.Errorf("%+v", d)
	}
}

func TestAStoredWindowGivesTheSameAnswers(t *testing.T) {
	kept, reloaded := newReader(), newReader()
	pages := make([]Page, slots/pageSlots)
	for i := range 2*ringSlots + 50 {
		it := item.Item{Text: madeUp(i%97) + " " + madeUp(100+i%13) + " " + madeUp(1000+i%500)}
		if a, b := kept.read(it), reloaded.read(it); !reflect.DeepEqual(a, b) {
			t.Fatalf("item %d: %+v, but %+v after reloading", i, a, b)
		} else if len(a.Nearest) > 0 && slices.Min(a.Nearest) <= int64(i-ringSlots) {
			t.Fatalf("item %d: %v have left the window", i, a.Nearest)
		}
		for _, p := range reloaded.window.Changes() {
			pages[p.Number] = p
		}
		if i%7 == 0 {
			reloaded.window = NewWindow(pages)
		}
	}
}

func TestBulkMailDoesNotPushStraysOut(t *testing.T) {
	r := newReader()
	notes := about("heat pump subsidy", 1)
	r.notes(notes[:2]...)
	for i := range slots {
		r.window.Add(draw(item.Item{Text: madeUp(5000 + i)}), int64(5000+i), false)
	}
	if r.notes(notes[2]); len(r.categories) != 1 || r.categories[0].Name != "heat pump subsidy" {
		t.Errorf("%+v", r.categories)
	}
}

func TestCategoriesMergeWhenAnItemBridgesThem(t *testing.T) {
	r := newReader()
	r.notes(about("heat pump subsidy", 1)...)
	r.notes(about("boiler replacement grant", 2)...)
	r.notes("The boiler replacement grant is the heat pump subsidy renamed.")
	if len(r.categories) != 2 || r.categories[1].Into != r.categories[0].Key || len(r.categories[0].Members) != 7 {
		t.Fatalf("%+v", r.categories)
	}
	// Members that came by a merge do not vouch for the name.
	if home := r.categories[0]; !home.Forget([]int64{1, 2, 3}) || home.Stands() {
		t.Errorf("%+v", home)
	}
}

func TestOneSendersSignatureIsNoSubject(t *testing.T) {
	r := newReader()
	for i, text := range []string{"The roof leaks.", "Invoices are overdue.", "Lunch is postponed."} {
		r.read(item.Item{Author: "ana@example.com", Title: madeUp(i), Text: text + "\nSenior surveyor, Harbour Estates, Quay Road"})
	}
	if len(r.categories) != 0 {
		t.Errorf("%q", r.categories[0].Name)
	}
}

func TestOnlySoManyCategoriesFormInAWeek(t *testing.T) {
	r := newReader()
	for i := range 20 {
		r.notes(about(madeUp(9000+i)+" "+madeUp(9100+i)+" "+madeUp(9200+i), i)...)
	}
	if len(r.categories) != mostInAWeek {
		t.Errorf("%d categories", len(r.categories))
	}
}

func TestAnyTextCanBeSketched(t *testing.T) {
	var pairs strings.Builder
	for r := rune(0x4e00); r < 0x5e00; r++ {
		pairs.WriteRune(r)
	}
	for _, text := range []string{"", " ", "a", "AB.", ":", "[", "[]", "é", pairs.String(), strings.Repeat("x", 5000), strings.Repeat("AB\n", 5000)} {
		r := newReader()
		it := item.Item{Title: text, Text: text}
		if r.read(it) != nil && !r.read(it).Repeat() {
			t.Errorf("%.20q does not repeat itself", text)
		}
	}
}

func listMail(t testing.TB) (items []item.Item) {
	paths, _ := filepath.Glob("../../../../shared/data/mail/*.mbox*")
	if len(paths) == 0 {
		t.Skip("shared data is absent")
	}
	for _, path := range paths {
		for part := range format.Walk(path, format.Options{Zone: time.UTC}) {
			items = append(items, part.Parse().Items...)
		}
	}
	return items
}

func TestASmallShareOfListMailIsNovel(t *testing.T) {
	r, items, novel := newReader(), listMail(t), 0
	for _, it := range items {
		if r.read(it).Novel() {
			novel++
		}
	}
	if t.Logf("%d of %d", novel, len(items)); novel*50 < len(items) || novel*7 > len(items) {
		t.Error("that is not between a fiftieth and a seventh")
	}
}

func draw(it item.Item) *Sketch { return Draw(it, it.Own()) }

func BenchmarkDraw(b *testing.B) {
	items := listMail(b)
	for i := 0; b.Loop(); i++ {
		draw(items[i%len(items)])
	}
}

func BenchmarkCompareAndAdd(b *testing.B) {
	var sketches []*Sketch
	for _, it := range listMail(b) {
		if s := draw(it); s != nil {
			sketches = append(sketches, s)
		}
	}
	w := NewWindow(nil)
	for i := 0; b.Loop(); i++ {
		s := sketches[i%len(sketches)]
		w.Compare(s)
		w.Add(s, int64(i+1), i%2 == 0)
	}
}
