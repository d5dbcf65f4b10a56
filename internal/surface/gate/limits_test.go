package gate

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheLoginFormHoldsUpTo4KiB(t *testing.T) {
	const form = "token=sesame&padding="
	gate := gateWith(t, "sesame", "first")
	for size, want := range map[int]int{4 << 10: http.StatusSeeOther, 4<<10 + 1: http.StatusRequestEntityTooLarge} {
		visit(t, gate, want, endpoint+"/login", form+strings.Repeat("x", size-len(form)))
	}
}

func TestALinkLastsFiveMinutesAndALoginNinetyDays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, key := gateWith(t, "sesame", "first"), LinkKey("first")
		prompt, late := key.Link(endpoint), key.Link(endpoint)
		time.Sleep(5*time.Minute - time.Second)
		cookie, _, _ := strings.Cut(visit(t, gate, 303, prompt, "").Header().Get("Set-Cookie"), ";")
		time.Sleep(2 * time.Second)
		visit(t, gate, 401, late, "")
		time.Sleep(90*24*time.Hour - 3*time.Second)
		visit(t, gate, 200, endpoint+"/", "", "Cookie", cookie)
		time.Sleep(2 * time.Second)
		visit(t, gate, 401, endpoint+"/", "", "Cookie", cookie)
	})
}

func TestATokenMaySpend3000RequestsAtOnce(t *testing.T) {
	r, now, spent := newRates(DefaultRate), time.Now(), 0
	for spent < 4000 && r.spend("busy", now) == 0 {
		spent++
	}
	if spent != 3000 {
		t.Errorf("it spent %d", spent)
	}
}
