package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestAFormHoldsUpTo256KiB(t *testing.T) {
	r := newReader(t)
	r.tripped("fees")
	form := func(size int) url.Values {
		form := url.Values{"entry": {"fees"}, "do": {"keep"}, "padding": {""}}
		form.Set("padding", strings.Repeat("x", size-len(form.Encode())))
		return form
	}
	r.page(http.MethodPost, "/respond", form(256<<10), http.StatusUnprocessableEntity, "which revision")
	r.page(http.MethodPost, "/respond", form(256<<10+1), http.StatusRequestEntityTooLarge, "256 KiB")
}

func TestATextIsShownWholeUpTo200KiB(t *testing.T) {
	for size, cut := range map[int]bool{200 << 10: false, 200<<10 + 1: true} {
		r := newReader(t)
		r.receive("a" + strings.Repeat(" ", size-2) + "z")
		if strings.Contains(r.open("/item/1"), "only a part") != cut {
			t.Errorf("%d bytes: want cut to be %t", size, cut)
		}
	}
}
