package format

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/klippa-app/go-pdfium"
)

// An idlePDFium stands for the reader, whose speed a test cannot set.
type (
	idlePDFium struct{ pdfium.Pdfium }
	idlePool   struct{ pdfium.Pool }
)

func (idlePDFium) Kill() error                                    { return nil }
func (idlePool) GetInstance(time.Duration) (pdfium.Pdfium, error) { return idlePDFium{}, nil }

func TestTheTimeLimitsOfAPDF(t *testing.T) {
	const moment = time.Millisecond
	pages := func(last time.Duration) []time.Duration {
		return append(slices.Repeat([]time.Duration{9 * time.Second}, 13), last)
	}
	pdfEngine.mu.Lock() // it guards the reader's memory
	defer pdfEngine.mu.Unlock()
	for _, c := range []struct {
		pages []time.Duration
		want  error
	}{
		{[]time.Duration{time.Second, 10*time.Second - moment}, nil},
		{[]time.Duration{time.Second, 10*time.Second + moment}, errSlowPDF},
		{pages(3*time.Second - moment), nil},
		{pages(3*time.Second + moment), errSlowPDF},
	} {
		synctest.Test(t, func(t *testing.T) {
			e := engine{compiled: idlePool{}}
			err := e.run(func(_ pdfium.Pdfium, nextPage func()) error {
				for _, takes := range c.pages {
					nextPage()
					time.Sleep(takes)
				}
				return nil
			})
			if !errors.Is(err, c.want) {
				t.Errorf("%v: got %v", c.pages, err)
			}
		})
	}
}
