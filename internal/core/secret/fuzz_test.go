package secret

import (
	"strings"
	"testing"

	"github.com/mindful-harness/mindful-harness/internal/testkit/fuzztest"
)

func FuzzMask(f *testing.F) {
	f.Add(`password="hunter2" api_key: a1b2c3d4e5f6a7b8c9&x=1 Bearer a1b2c3d4e5f6a7b8c9. https://ann:pw@a.example SG.a1b2c3d4e5f6a7b8c9d0`)
	f.Add("-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY----- https://hooks.slack.com/services/a/b")
	const key = "sk-" + "invented0invented0invented0"
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ReplaceAll(strings.ToValidUTF8(s, "?"), "\x00", "")
		once := Mask(s)
		fuzztest.Storable(t, once)
		if twice := Mask(once); twice != once {
			t.Fatalf("masked once it is %q, and twice %q", once, twice)
		}
		if masked := Mask(s + " " + key); strings.HasSuffix(masked, key[3:]) {
			t.Fatalf("a key after it is left: %q", masked)
		}
	})
}

func TestALongRunOfKeyPrefixesIsNoKey(t *testing.T) {
	if s := strings.Repeat("hvs.", 50_000); Mask(s) != s {
		t.Error("something was masked")
	}
}
