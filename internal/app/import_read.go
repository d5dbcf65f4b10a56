package app

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"

	"github.com/mindful-harness/mindful-harness/internal/core/archive"
	"github.com/mindful-harness/mindful-harness/internal/core/watch"
	"github.com/mindful-harness/mindful-harness/internal/store"
	"github.com/mindful-harness/mindful-harness/internal/system/private"
)

// An importLine is a line of an export, with what the indexes need if it is an item.
type importLine struct {
	archive.Line
	number int
	terms  store.Terms
	layout watch.Layout
}

func (l *importLine) index() {
	if l.Item == nil {
		return
	}
	reading := watch.Read(l.Item.Item)
	defer reading.Release()
	l.terms, l.layout = store.JoinTerms(reading.Terms()...), reading.Layout()
}

// readAhead passes each line of an export to take, in order. Later lines are parsed
// and indexed meanwhile, on other cores, since all other writers wait for take.
func readAhead(ctx context.Context, export io.Reader, take func(importLine) error) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	batches := make(chan []importLine)
	var readErr error
	go func() {
		defer close(batches)
		readErr = readBatches(ctx, export, batches)
	}()
	for batch := range batches {
		for i := 0; err == nil && i < len(batch); i++ {
			err = take(batch[i])
		}
		if err != nil {
			stop()
		}
	}
	return cmp.Or(err, readErr)
}

func readBatches(ctx context.Context, export io.Reader, batches chan<- []importLine) error {
	var batch []importLine
	size := 0
	send := func() error {
		inParallel(len(batch), func(i int) { batch[i].index() })
		batches <- batch
		batch, size = nil, 0
		return ctx.Err()
	}
	err := archive.Read(export, func(number int, line archive.Line) error {
		batch = append(batch, importLine{Line: line, number: number})
		if line.Item != nil {
			for _, v := range versionsOf(*line.Item) {
				size += textSize(&v.Item)
			}
		}
		if len(batch) < itemsPerScan && size < bytesPerScan {
			return nil
		}
		return send()
	})
	return cmp.Or(err, send())
}

// mayStall reports whether r is a pipe or a terminal, which can keep its reader waiting.
func mayStall(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && !info.Mode().IsRegular()
}

// onceWhole calls use when all of an export has arrived, so that a slow sender holds up no writer.
func onceWhole(export io.Reader, use func(io.Reader) error) error {
	return private.Spool(func(file io.Writer) error {
		out := bufio.NewWriter(file)
		err := archive.Read(io.TeeReader(export, out), func(int, archive.Line) error { return nil })
		return cmp.Or(out.Flush(), err) // a full disk is not the export's fault
	}, func(file *io.SectionReader) error { return use(file) })
}
