package dialogue

import (
	"fmt"
	"testing"
	"time"
)

func TestAMessageGivesUpTo40TermsFromItsFirst800Bytes(t *testing.T) {
	words := func(n int) (text string) {
		for i := range rune(n) {
			text += fmt.Sprintf("zq%c%cx ", 'a'+i/20, 'a'+i%20)
		}
		return text
	}
	for message, want := range map[string]int{
		words(40): 40, words(41): 40, fmt.Sprintf("%800s", "zebra"): 1, fmt.Sprintf("%805s", "zebra"): 0,
	} {
		if got := (Conversation{}).hash(read(message)); len(got) != want {
			t.Errorf("%q gives %d terms", message, len(got))
		}
	}
}

func TestTheLast12TurnsAreKept(t *testing.T) {
	var c Conversation
	now := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	for turn := 1; turn <= 13; turn++ {
		c.Prompt("Mend the parser.", "", now)
		if c.Reply("It is mended.", now); len(c.Turns) != min(turn, 12) {
			t.Fatalf("of %d turns, %d are kept", turn, len(c.Turns))
		}
	}
}
